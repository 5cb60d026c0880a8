"""All that one run of a scenario did and saw, in order."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from refute.scenarios.internal.reply import Reply, Request

if TYPE_CHECKING:
    from refute.scenarios.internal.burst import Timeline
    from refute.scenarios.internal.command import Ran
    from refute.scenarios.internal.measure import Measure
    from refute.scenarios.internal.routes import Routes

FAILED = "scenario-failed"
DISAGREES = "self-report-disagrees"
INCONCLUSIVE = "scenario-inconclusive"


class Trouble(Exception):
    """Something that keeps the harness from knowing, and says nothing against the product."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


@dataclass
class Exchange:
    request: Request
    reply: Reply | None = None
    failure: str = ""
    """Why there is no reply."""
    burst: int | None = None
    rejection_expected: bool = False
    """The scenario has shown that it counts on a 404 here."""
    lookup: bool = False
    """It was made to find the site's routes."""


@dataclass(frozen=True)
class Problem:
    rule: str
    message: str
    after: int
    """How many steps had been taken."""


@dataclass
class Trail:
    steps: "list[Exchange | Ran]" = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    measures: "list[Measure]" = field(default_factory=list)
    bursts: "list[Timeline]" = field(default_factory=list)
    routes: "list[Routes]" = field(default_factory=list)
    """What the site advertised to each identity that asked."""
    checks: int = 0
    """How many assertions, checks and measurements were made."""

    @property
    def exchanges(self) -> list[Exchange]:
        return [step for step in self.steps if isinstance(step, Exchange)]

    def note(self, rule: str, message: str) -> None:
        self.problems.append(Problem(rule, message, len(self.steps)))

    def trouble(self, rule: str, message: str) -> Trouble:
        """An exception to raise. It is on record first, so that catching it hides nothing."""
        self.note(rule, message)
        return Trouble(rule, message)

    def expect_rejection(self, reply: Reply) -> None:
        for exchange in self.exchanges:
            if exchange.reply is reply:
                exchange.rejection_expected = True
