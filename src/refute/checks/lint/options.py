"""What the command line can ask of a run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """All that lint can be told is in `[lint]`."""
