"""Saved verdicts: what each rests on, and the file that holds them."""
