"""What the searches found, in a form that can be saved and sent."""

from dataclasses import dataclass, field
from typing import Any

from refute.core.finding import Finding
from refute.core.wire import finding_from_json, finding_to_json
from refute.engine.witnesses.sought import Sought

OUT_OF_TIME = "time ran out"


@dataclass
class Searches:
    made: bool = False
    """False under `--no-witnesses`."""
    sought: dict[str, Sought] = field(default_factory=dict)
    """By the id of each survivor that was searched."""
    missing: list[Finding] = field(default_factory=list)
    audited: list[str] = field(default_factory=list)
    """The files in which all code was searched for what is missing."""
    folder: str = ""
    """Where a test must be saved to run, if not at the top of the project."""
    trouble: str = ""
    """Why there was no search, or no whole one."""
    seconds: float = 0.0
    broke_off: bool = False
    """The search for missing code ran out of time or failed, and was not just skipped."""

    def to_wire(self) -> dict[str, Any]:
        return vars(self) | {
            "sought": {key: vars(each) for key, each in self.sought.items()},
            "missing": list(map(finding_to_json, self.missing)),
        }

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> "Searches":
        fields: dict[str, Any] = wire | {
            "sought": {key: Sought(**each) for key, each in wire["sought"].items()},
            "missing": list(map(finding_from_json, wire["missing"])),
        }
        return cls(**fields)

    @classmethod
    def joined(cls, parts: list["Searches"]) -> "Searches":
        return cls(
            any(part.made for part in parts),
            {key: each for part in parts for key, each in part.sought.items()},
            list({each.id: each for part in parts for each in part.missing}.values()),
            sorted({path for part in parts for path in part.audited}),
            next((part.folder for part in parts if part.folder), ""),
            next((part.trouble for part in parts if part.trouble), ""),
            max(part.seconds for part in parts),
            any(part.broke_off for part in parts),
        )
