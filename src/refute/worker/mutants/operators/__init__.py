"""The operators. Each is a function that looks at one node and proposes edits."""
