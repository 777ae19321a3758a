"""Facts about a machine, and the checks on them."""
