"""Pytest's arguments for a part of the suite."""

import posixpath
import shlex
from collections.abc import Collection, Sequence

from refute.engine.baseline import Baseline
from refute.engine.project import pytest_config
from refute.engine.workspace import Project

# Options whose value, given as a word of its own, can look like a place that holds tests.
_TAKE_A_PLACE = frozenset(
    {"-k", "-m", "-p", "-c", "--rootdir", "--confcutdir", "--cov", "--deselect", "--ignore"}
    | {"--ignore-glob"}
)


def names(place: str, test_id: str) -> bool:
    """Whether a folder, file, class, function or id, as pytest takes them, holds the test."""
    path, separator, rest = place.partition("::")
    place = posixpath.normpath(path.replace("\\", "/")) + separator + rest
    return place in (".", test_id) or test_id.startswith((f"{place}/", f"{place}::", f"{place}["))


def places_given(project: Project, ids: Collection[str]) -> list[int]:
    """Which of the user's arguments say where the tests are."""
    arguments = project.pytest_args
    return [
        index
        for index, argument in enumerate(arguments)
        if not argument.startswith("-")
        and not (index and arguments[index - 1] in _TAKE_A_PLACE)
        and any(names(_relative(project, argument), each) for each in ids)
    ]


def limited_to(
    project: Project, baseline: Baseline, places: Sequence[str] = (), marker: str = ""
) -> list[str]:
    """The user's arguments, with `places` for theirs and with `marker` on top of theirs."""
    dropped = places_given(project, [test.id for test in baseline.tests]) if places else []
    arguments = [word for index, word in enumerate(project.pytest_args) if index not in dropped]
    if marker:
        # Only the last -m counts.
        theirs = _last_marker([*pytest_config.added_options(project.root), *arguments])
        arguments += ["-m", f"({theirs}) and ({marker})" if theirs else marker]
    return [*arguments, *(f"./{place}" if place[:1] in "-@" else place for place in places)]


def command(project: Project, arguments: Sequence[str]) -> str:
    python = project.interpreter.path
    inside = python.is_relative_to(project.root)
    shown = f"./{python.relative_to(project.root)}" if inside else str(python)
    return shlex.join([shown, "-m", "pytest", *arguments])


def _relative(project: Project, argument: str) -> str:
    return argument.removeprefix(f"{project.root}/")


def _last_marker(words: Sequence[str]) -> str:
    marker = ""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.startswith("-m"):
            marker = word[2:].removeprefix("=") or following
    return marker
