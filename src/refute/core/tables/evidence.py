"""`[evidence]`."""

from dataclasses import dataclass, field
from typing import Literal

from refute.core.tables import Table
from refute.core.tables.paths import require_inside


@dataclass(frozen=True)
class NotRun(Table):
    """Something that a reader may expect to have been checked, and that was not."""

    what: str
    why: Literal["not-applicable", "unavailable", "replaced"]
    reason: str
    """For `replaced`, this names the weaker thing that was done instead."""

    def __post_init__(self) -> None:
        if not self.what.strip() or not self.reason.strip():
            raise ValueError("`what` and `reason` cannot be empty")


@dataclass(frozen=True)
class EvidenceConfig(Table):
    checks: list[str] = field(default_factory=list)
    """Checks to run although they have no table."""
    markdown: str = ".refute/evidence.md"
    statement: str = ".refute/evidence.json"
    not_run: list[NotRun] = field(default_factory=list)

    def __post_init__(self) -> None:
        require_inside("markdown", self.markdown)
        require_inside("statement", self.statement)
