"""Tries to disprove a green build, and shows each fault with something you can run."""

__version__ = "0.1.0"
