"""Drives the tests of a project: baseline, trials, verdicts."""
