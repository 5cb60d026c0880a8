"""What refute and the child that runs scenarios say to each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from refute.scenarios.internal.address import Address
from refute.scenarios.internal.burst import Timeline
from refute.scenarios.internal.client import Client, Limits
from refute.scenarios.internal.command import Launcher
from refute.scenarios.internal.identity import Identity
from refute.scenarios.internal.measure import Measure
from refute.scenarios.internal.trail import Trail
from refute.scenarios.internal.web import Setting

FOLDER = "scenarios"

CRASHED = "scenario-crashed"
IMPORTS_PRODUCT = "scenario-imports-product"
INVENTS_ROUTE = "scenario-invents-route"
NOT_REPLAYED = "scenario-not-replayed"
OVERDUE = "scenario-timeout"
RESET_FAILED = "reset-failed"


@dataclass(frozen=True)
class Program:
    """A command-line product."""

    argv: tuple[str, ...]
    env: Mapping[str, str]
    """Variables that it needs beside the caller's."""
    shown: str
    """As the user wrote it."""


@dataclass(frozen=True)
class Target:
    address: Address | None = None
    program: Program | None = None
    limits: Limits = field(default_factory=Limits)
    identities: Mapping[str, Identity] = field(default_factory=dict)
    route_lists: tuple[str, ...] = ()
    deadline: float = 300
    secret_names: frozenset[str] = frozenset()
    """The variables whose values no report may hold."""

    def setting(self, folder: Path, launch: Launcher | None) -> Setting:
        """For one run, with a trail of its own."""
        trail = Trail()
        client = Client(self.address, self.limits, trail) if self.address else None
        return Setting(
            client, trail, folder, self.limits, launch, self.identities, self.route_lists
        )


@dataclass(frozen=True)
class Product:
    """The top-level names by which the project's own code might be imported."""

    root: Path
    packages: frozenset[str]
    """An installed module of such a name is taken for a copy of the product."""
    names: frozenset[str]
    """Those that are the product only if nothing installed has the name."""


@dataclass(frozen=True)
class Load:
    file: str
    product: Product
    target: Target
    decoy: bool


@dataclass(frozen=True)
class Listed:
    title: str
    line: int
    weakness: bool
    skip_decoy: str | None
    has_reset: bool


@dataclass(frozen=True)
class Attempt:
    number: int
    """Among the scenarios of the file."""
    reset: bool = False
    factor: int = 1
    cap: int = 0

    def scale(self, size: int) -> int:
        return max(size, min(size * self.factor, self.cap))


@dataclass(frozen=True)
class Account:
    """How a run, or the import of a file, went. It holds no secret."""

    problems: Mapping[str, str] = field(default_factory=dict)
    """A message for each rule."""
    line: int | None = None
    """Where the import of a file stopped."""
    log: tuple[str, ...] = ()
    """Every step, and what was printed."""
    steps: int = 0
    checked: bool = True
    """False only if it is known to have made no assertion, check or measurement."""
    seconds: float = 0
    measures: tuple[Measure, ...] = ()
    bursts: tuple[Timeline, ...] = ()
