"""The worker's running job: one unmutated pytest run, which forks a child for each trial.

The run pauses at the point that a trial names: before pytest is imported, before a source file is
first opened, or before a test. Up to the first moment at which it is reached a mutant changes
nothing, so a child forked there has just the state that a run with the mutant on disk would have.
"""

from .server import load_ahead, main

__all__ = ["load_ahead", "main"]
