class UsageError(ValueError):
    """The request cannot be carried out as given; the message says how to change it."""
