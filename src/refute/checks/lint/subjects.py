"""What rules are given, besides a shell script and a Python file."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field

from refute.checks.lint.verdicts import Verdicts
from refute.core.texts import Texts
from refute.pipeline.follow import Follower
from refute.pipeline.makefile import Makefile
from refute.pipeline.model import Call, Place, Trail


@dataclass(frozen=True)
class Reader:
    texts: Texts
    follower: Follower
    verdicts: Verdicts


@dataclass(frozen=True)
class Document:
    path: str
    text: str
    reader: Reader


@dataclass(frozen=True)
class Make:
    makefile: Makefile
    reader: Reader


@dataclass(frozen=True)
class Task:
    """A target, environment, session or script that can be run by name."""

    place: Place
    name: str
    label: str
    calls: tuple[Call, ...]
    """The checks in it or in a script that it starts, and not those of another task."""


@dataclass
class Facts:
    """What files say that only the rules about the whole project can use."""

    calls: list[Call] = field(default_factory=list)
    """The checks and bundlers, each from the file where it is written."""
    tasks: list[Task] = field(default_factory=list)
    pipelines: dict[str, Trail] = field(default_factory=dict)
    executed: list[tuple[Place, str]] = field(default_factory=list)
    """Files of the project that are started by their path."""
    made_executable: list[str] = field(default_factory=list)
    """Patterns of the names that something hands to chmod."""

    def add(self, other: "Facts") -> None:
        self.calls += other.calls
        self.tasks += other.tasks
        self.pipelines |= other.pipelines
        self.executed += other.executed
        self.made_executable += other.made_executable


@dataclass(frozen=True)
class Project:
    texts: Texts
    verdicts: Verdicts
    modes: Mapping[str, str]
    """In git's index. Empty with no repository."""
    facts: Facts

    def text(self, path: str) -> str:
        return self.texts.read(path) or ""

    def named(self, *starts: str) -> list[str]:
        """The files whose name starts so."""
        return [path for path in self.texts.paths if path.rpartition("/")[2].startswith(starts)]

    @functools.cached_property
    def ci_commands(self) -> list[Call]:
        trails = self.facts.pipelines.values()
        return list(dict.fromkeys(call for trail in trails for call in trail.commands))
