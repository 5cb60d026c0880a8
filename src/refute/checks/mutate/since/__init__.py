"""`--since`: the mutants that a change concerns."""


class NothingChanged(Exception):
    """The change holds nothing to try, and no test needs to run."""
