"""What every check stands on: outcomes, configuration, scratch copies, child processes."""
