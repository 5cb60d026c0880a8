"""What became of a mutant."""

import enum
from dataclasses import dataclass

from refute.worker.messages import Ending


class Fate(enum.Enum):
    KILLED = "killed"
    TIMEOUT = "timeout"
    SURVIVED = "survived"
    UNTESTED = "untested"
    """No test reaches it."""
    UNDECIDED = "undecided"

    @property
    def caught(self) -> bool:
        return self in (Fate.KILLED, Fate.TIMEOUT)


@dataclass(frozen=True)
class Verdict:
    fate: Fate
    reason: str = ""
    killer: str = ""
    """The id of the test, or of the test file, that caught it."""
    ending: Ending | None = None
    """How the killer failed."""
    covering: int = 0
    """The tests that reach it, as a mask."""
    ran: int = 0
    """The tests that ran in the trial that decided it, as a mask."""
    on_import: bool = False
    """It is reached before the first test."""
    seconds: float = 0.0
