"""One place where a check was told to look away."""

from dataclasses import dataclass

from refute.core.finding import Finding, Standing, finding_id

NAME = "exemptions"


@dataclass(frozen=True)
class Hatch:
    path: str
    line: int
    kind: str
    rules: tuple[str, ...]
    """What it is narrowed to. Empty if it covers everything."""
    reason: str
    anchor: str
    """The code that it is about, by which it is known again after an edit elsewhere."""
    policy: str | None = None
    repeat: int = 0
    """How many before it in the file have the same kind and anchor."""

    @property
    def bare(self) -> bool:
        return not self.rules and not self.reason

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def identity(self) -> tuple[object, ...]:
        return self.path, self.kind, self.policy, self.anchor, self.repeat

    def finding(self, rule: str, outcome: Standing, message: str, next: str) -> Finding:
        """Under a policy it is the reason that gets accepted, so another reason is another id."""
        identity = finding_id(NAME, rule, *self.identity, self.reason if self.policy else "")
        return Finding(identity, rule, outcome, message, self.path, self.line, next)
