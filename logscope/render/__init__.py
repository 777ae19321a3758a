"""Show a report. Nothing here judges a log."""
