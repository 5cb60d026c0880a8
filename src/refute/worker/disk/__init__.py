"""Putting a folder back as it was, after a mutant has had its way with it."""
