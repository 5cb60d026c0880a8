"""Follows CI, Make, tox and shell to the tools that they call. It reads, and runs nothing."""
