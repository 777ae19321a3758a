"""Mine the vendor's public source for the messages that it can print."""
