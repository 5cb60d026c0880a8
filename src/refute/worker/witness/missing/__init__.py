"""Faults of omission, which no mutant can show, found from the calls that the tests make."""
