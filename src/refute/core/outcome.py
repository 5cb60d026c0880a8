"""What a check can conclude, and the exit status that says so."""

import enum
from collections.abc import Iterable

USAGE_STATUS = 2
INTERRUPTED_STATUS = 130


class Outcome(enum.Enum):
    """In order of rank: a roll-up takes the first that any of its parts has."""

    REFUTED = "refuted"
    UNVERIFIED = "unverified"
    HELD = "held"
    NOT_APPLICABLE = "not-applicable"

    @property
    def status(self) -> int:
        return {Outcome.REFUTED: 1, Outcome.UNVERIFIED: 3}.get(self, 0)


def roll_up(outcomes: Iterable[Outcome]) -> Outcome:
    """Nothing at all is unverified: no check ran, so none held."""
    present = set(outcomes)
    return next((outcome for outcome in Outcome if outcome in present), Outcome.UNVERIFIED)
