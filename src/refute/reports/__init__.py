"""One file a format, each drawn from the one report model."""
