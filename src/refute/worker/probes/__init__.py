"""Probes: calls put into compiled code, never into source, that mark what was reached."""
