"""What one run of the check is asked to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    since: str | None = None
    cost: bool = False
    everything: bool = False
    """List every hatch, and date every one however long git takes."""
