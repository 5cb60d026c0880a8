"""What became of a mutant."""

import enum
from dataclasses import dataclass
from typing import Any

from refute.worker.messages import Ending

_MASKS = ("covering", "ran", "entered")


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
    entered: int = 0
    """The functions that its trials entered, as a mask, or 0 if that was not observed."""
    swapped: bool = False
    """It was decided by replacing one function in a running process."""

    def to_wire(self) -> dict[str, Any]:
        # In hex, since Python refuses to print or read a very long integer in decimal.
        masks = {key: f"{getattr(self, key):x}" for key in _MASKS}
        ending = self.ending and self.ending.value
        return vars(self) | masks | {"fate": self.fate.value, "ending": ending}

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> "Verdict":
        fields: dict[str, Any] = wire | {key: int(wire[key], 16) for key in _MASKS}
        fields |= {"fate": Fate(wire["fate"]), "ending": wire["ending"] and Ending(wire["ending"])}
        return cls(**fields)
