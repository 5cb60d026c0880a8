"""What a command may touch."""

import json
from dataclasses import asdict, dataclass

from .journal import Allowance

__all__ = ["Allowance", "Policy", "Terms"]


@dataclass(frozen=True)
class Policy:
    """Where paths nest, the innermost decides; at the same path, `protected` does."""

    #: The user's tree. Never written, whatever the allowance says.
    protected: tuple[str, ...]
    #: The scratch copy and the private TMPDIR. Always writable, never journalled.
    free: tuple[str, ...]
    #: None to observe: all else is let through and journalled.
    allowance: Allowance | None = None
    #: Writable because the user says so. Journalled.
    writable: tuple[str, ...] = ()

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Policy":
        fields = json.loads(text)
        allowance = fields.pop("allowance")
        if allowance is not None:
            allowance = Allowance(**{name: tuple(items) for name, items in allowance.items()})
        return cls(allowance=allowance, **{name: tuple(paths) for name, paths in fields.items()})


@dataclass(frozen=True)
class Terms:
    """A policy as it applies to one command: all that a front end needs to know."""

    #: With every path resolved.
    policy: Policy
    journal: str | None
    #: Writes are confined to these paths, as Landlock sees it. None if they are not confined.
    grants: tuple[str, ...] | None

    def to_json(self) -> str:
        return json.dumps([self.policy.to_json(), self.journal, self.grants])

    @classmethod
    def from_json(cls, text: str) -> "Terms":
        policy, journal, grants = json.loads(text)
        return cls(Policy.from_json(policy), journal, None if grants is None else tuple(grants))
