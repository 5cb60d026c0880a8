"""What the examination of the tests found, in a form that can be saved and sent."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from refute.core.finding import Finding
from refute.core.wire import finding_from_json, finding_to_json


@dataclass(frozen=True)
class Circle:
    """An assertion that may be circular. Whether it is depends on verdicts, perhaps of a shard."""

    moves: dict[str, Finding]
    """By the id of each mutant that moves both its sides, what to say if that one survives."""
    strict: bool
    """The value counts as pinned if another test's assertion catches any one of them."""


@dataclass
class Teeth:
    findings: list[Finding] = field(default_factory=list)
    circles: list[Circle] = field(default_factory=list)
    rates: list[Finding] = field(default_factory=list)
    """The notes of kills by chance. Unlike the rest, each shard has its own."""
    whole: bool = False
    """Every test was examined, with every mutant at hand."""
    unfinished: str = ""
    """Why the examination broke off, if it did."""

    def with_rates_of(self, parts: Iterable["Teeth"]) -> "Teeth":
        return dataclasses.replace(self, rates=[rate for part in parts for rate in part.rates])

    def to_wire(self) -> dict[str, Any]:
        return vars(self) | {
            "findings": list(map(finding_to_json, self.findings)),
            "rates": list(map(finding_to_json, self.rates)),
            "circles": [
                [
                    [[key, finding_to_json(each)] for key, each in circle.moves.items()],
                    circle.strict,
                ]
                for circle in self.circles
            ],
        }

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> "Teeth":
        fields: dict[str, Any] = wire | {
            "findings": list(map(finding_from_json, wire["findings"])),
            "rates": list(map(finding_from_json, wire["rates"])),
            "circles": [
                Circle({key: finding_from_json(each) for key, each in moves}, strict)
                for moves, strict in wire["circles"]
            ],
        }
        return cls(**fields)
