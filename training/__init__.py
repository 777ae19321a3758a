"""Fit the judge's weights and the category table from corpus/: `python -m training`."""
