"""A proxy in front of a paid model, which stops each account at its ceiling."""
