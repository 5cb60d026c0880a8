"""A pipeline with no configuration: a built-in fault for each tool that it calls."""
