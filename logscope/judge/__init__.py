"""Score the lines that could be the cause, fold the rest under them, and set the confidence."""
