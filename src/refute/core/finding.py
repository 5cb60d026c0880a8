"""One thing that a check has to say about one place."""

import enum
import hashlib
from dataclasses import dataclass, replace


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
    test: str = ""
    """A pytest module that shows it, and that has been run."""
    also: tuple["Finding", ...] = ()
    """Others that the same test shows. They are reported with it, and accepted one by one."""

    @property
    def members(self) -> tuple["Finding", ...]:
        return replace(self, also=()), *self.also

    def as_a_note(self, accepted: str | None = None) -> "Finding":
        also = tuple(each.as_a_note(accepted) for each in self.also)
        return replace(self, outcome=Standing.NOTE, accepted=accepted, also=also)


def finding_id(*identity: object) -> str:
    """An id made of what the finding is about, and never of its line, so that it survives edits."""
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:8]
