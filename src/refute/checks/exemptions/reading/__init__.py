"""Finding the hatches in one file."""
