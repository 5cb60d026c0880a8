"""One thing that a check has to say about one place."""

import enum
import hashlib
from dataclasses import dataclass


class Standing(enum.Enum):
    """How far a finding has been shown. A note changes no outcome."""

    REFUTED = "refuted"
    UNVERIFIED = "unverified"
    NOTE = "note"


@dataclass(frozen=True)
class Finding:
    id: str
    rule: str
    outcome: Standing
    message: str
    path: str | None = None
    line: int | None = None
    next: str = ""
    """The one step to take now: a command, or a sentence."""
    group: str = ""
    """Findings of one file with the same group, such as a function's name, are shown together."""
    diff: tuple[str, ...] = ()
    """Lines that start with `-` or `+`."""
    acceptable: bool = True
    """False if no entry may excuse it, as for a missed threshold or work that was not done."""
    accepted: str | None = None
    """The user's reason for letting it stay, which has made it a note. No check sets this."""


def finding_id(*identity: object) -> str:
    """An id made of what the finding is about, and never of its line, so that it survives edits."""
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:8]
