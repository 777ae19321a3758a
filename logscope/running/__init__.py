"""Stand between a command and its output, and explain the command if it fails."""
