"""Witnesses of survivors, and the missing code that no mutant can show."""
