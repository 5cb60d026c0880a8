"""What a pipeline is made of: scripts, the calls in them, and what could not be followed."""

import enum
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field

ROOT = "/refute-project-root"
"""Stands for the project's folder in words, so that nothing depends on where it lies."""


class Kind(enum.Enum):
    TEST = "test"
    COVERAGE = "coverage"
    LINT = "lint"
    FORMAT = "format"
    TYPES = "types"
    SECRETS = "secrets"
    SECURITY = "security"


class Origin(enum.Enum):
    SHELL = "shell"
    MAKE = "make"
    GITHUB = "github"
    GITLAB = "gitlab"
    TOX = "tox"
    NOX = "nox"
    PRE_COMMIT = "pre-commit"
    PACKAGE = "package"


@dataclass(frozen=True, order=True)
class Place:
    path: str
    """Empty for the command that was asked about, which is in no file."""
    line: int


@dataclass(frozen=True)
class Gap:
    """Something that may call tools, and could not be followed."""

    place: Place
    why: str
    text: str | None = field(default=None, compare=False)
    """What it runs, where that is at hand in a language that is not read."""


class Unreadable(Exception):
    def __init__(self, path: str, line: int, why: str) -> None:
        super().__init__(f"{path}:{line}: {why}")
        self.gap = Gap(Place(path, line), why)


@dataclass(frozen=True)
class Waiver:
    """A setting outside a script by which its failure counts for nothing."""

    place: Place
    setting: str


@dataclass(frozen=True)
class Script:
    """Shell text, and how it is run. Every format is read into these."""

    origin: Origin
    path: str
    text: str
    places: tuple[Place, ...] = ()
    """Where each line of the text was written. Empty if the text is the whole file."""
    name: str = ""
    """The target, job, environment, session, hook or package script that it belongs to."""
    folder: str | None = "."
    errexit: bool = False
    pipefail: bool = False
    variables: Mapping[str, str] = field(default_factory=dict)
    arguments: tuple[str, ...] | None = None
    """None if they are not known."""
    conditional: bool = False
    waiver: Waiver | None = None

    def place(self, row: int) -> Place:
        """`row` counts from 0."""
        if self.places:
            return self.places[min(row, len(self.places) - 1)]
        return Place(self.path, row + 1)


@dataclass(frozen=True)
class Call:
    """One program that the pipeline starts."""

    tool: str
    """Its usual name, without folder or wrappers: `pytest` for `uv run python -m pytest`."""
    kinds: frozenset[Kind]
    """Empty unless it is recognised as a check."""
    arguments: tuple[str, ...]
    """All that follows the name. A part that is not known is left as `${NAME}`."""
    folder: str | None
    """Relative to the project. None if it is not known, or lies outside."""
    place: Place
    launcher: tuple[str, ...] = ()
    """The words that start it, as `("uv", "run", "pytest")`: with `arguments`, the command."""
    variables: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Those that the pipeline sets in its environment."""
    writes: bool = False
    """It mends what it finds, as `black .` and `ruff check --fix` do."""
    origin: Origin = Origin.SHELL
    via: tuple[Place, ...] = field(default=(), compare=False)
    """The calls that lead to it, outermost first."""
    conditional: bool = False
    """It lies in a branch that may not be taken."""
    within: str = field(default="", compare=False)
    """The name of the script that holds it."""


@dataclass(frozen=True)
class Trail:
    commands: tuple[Call, ...] = ()
    """Every program met, in order, apart from those that were followed further."""
    gaps: tuple[Gap, ...] = ()
    reached: frozenset[tuple[str, str]] = frozenset()
    """The path and name of each script entered."""

    @property
    def calls(self) -> tuple[Call, ...]:
        """The commands that are recognised as checks."""
        return tuple(call for call in self.commands if call.kinds)


def is_known(word: str) -> bool:
    return "$" not in word


def resolve(folder: str | None, word: str) -> str | None:
    """The path in the project that `word` names when read in `folder`, if it names one."""
    if not is_known(word) or word.startswith("~") or (folder is None and word[:1] != "/"):
        return None
    path = posixpath.normpath(posixpath.join(ROOT, folder or ".", word))
    if path == ROOT:
        return "."
    return path.removeprefix(ROOT + "/") if path.startswith(ROOT + "/") else None


def absolute(path: str) -> str:
    return posixpath.normpath(f"{ROOT}/{path}")


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."
