"""Finding the project: its interpreter, its sources, and how its tests come to import them."""
