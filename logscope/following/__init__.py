"""Keep reading logs as they grow, for `--follow`."""
