"""`[lint]`."""

from dataclasses import dataclass, field

from refute.core.tables import Table


@dataclass(frozen=True)
class LintConfig(Table):
    checks: list[str] = field(default_factory=list)
    """The project's own checks, each as the words that its command starts with."""
    exclude: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for key, entries in (("checks", self.checks), ("exclude", self.exclude)):
            if not all(entry.strip() for entry in entries):
                raise ValueError(f"`{key}` holds an empty entry")
