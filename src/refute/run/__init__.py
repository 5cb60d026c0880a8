"""The registry of checks, and running them into one report."""
