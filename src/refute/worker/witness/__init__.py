"""Searches for an input that tells a mutant from the original, and writes the test for it.

The tests' own calls are recorded as small programs, which are varied and run on both versions in
one process. None of that need be faithful: only a test that real pytest has run is ever reported.
"""
