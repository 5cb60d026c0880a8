"""`[mutate]`."""

from dataclasses import dataclass, field

from refute.core.fault import Fault
from refute.core.tables import POSITIVE, Table


@dataclass(frozen=True)
class FaultConfig(Fault):
    name: str = ""
    tests: list[str] = field(default_factory=list)
    """Those expected to catch it. Empty means the suite."""

    @property
    def identity(self) -> tuple[object, ...]:
        change = self.file, self.find, self.replace, self.append, *self.tests
        return (self.name,) if self.name else change


@dataclass(frozen=True)
class LayerConfig(Table):
    paths: list[str] = field(default_factory=list)
    marker: str = ""
    """An expression, as for pytest's `-m`."""

    def __post_init__(self) -> None:
        if not self.paths and not self.marker.strip():
            raise ValueError("give `paths`, `marker` or both")


@dataclass(frozen=True)
class MutateConfig(Table):
    paths: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    operators: list[str] = field(default_factory=list)
    """Empty means all of them."""
    skip_operators: list[str] = field(default_factory=list)
    pytest_args: list[str] = field(default_factory=list)
    jobs: int | None = field(default=None, metadata=POSITIVE)
    whole_suite: bool | None = None
    fork: bool = True
    memory_mb: int | None = field(default=None, metadata=POSITIVE)
    min_score: float | None = field(default=None, metadata={"ge": 0, "le": 100})
    witness_effort: float = field(default=1.0, metadata={"gt": 0, "le": 10})
    """How long to search for each witness, against the usual."""
    thread_safe: list[str] = field(default_factory=list)
    """Classes to search for races although they hold no lock."""
    faults: list[FaultConfig] = field(default_factory=list)
    layers: dict[str, LayerConfig] = field(default_factory=dict)
