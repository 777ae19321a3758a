"""Put the judge's choices into words."""
