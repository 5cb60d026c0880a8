"""Turns a source file into mutants: exact text edits with stable ids."""
