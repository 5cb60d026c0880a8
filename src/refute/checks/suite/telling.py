"""Findings about tests: their place, their wording, and the command that replays each."""

import contextlib
import re
import shlex
import tokenize
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from refute.checks.suite.bench import HASH_SEED, hash_seed
from refute.checks.suite.lab import Lab
from refute.checks.suite.options import Part
from refute.checks.suite.runs import Conditions, Run, file_of
from refute.core.finding import Finding, Standing, finding_id
from refute.engine import pytest_args
from refute.worker.messages import stem
from refute.worker.suite.job import SCRATCH

_MOST_NAMED = 5
_LONGEST_COMMAND = 2000
_SEED = re.compile(r"-seed=\d+")
_DEF = re.compile(r"\s*(async\s+)?def\s")


class Replays:
    """`refute suite` again, which with the same seed makes the same runs."""

    def __init__(self, seed: int, python: Path | None, arguments: Sequence[str]) -> None:
        self._before = ["refute", "suite", f"--seed={seed}"]
        self._after = [f"--python={python}"] if python else []
        self._after += ["--", *arguments] if arguments else []

    def of(self, *parts: Part) -> str:
        return shlex.join([*self._before, *(f"--only={part}" for part in parts), *self._after])


class Teller:
    def __init__(self, lab: Lab, replays: Replays) -> None:
        self.replays = replays
        self._lab = lab
        self._project = lab.bench.workspace.project

    def finding(
        self,
        rule: str,
        test: str,
        message: str,
        replay: str,
        standing: Standing = Standing.REFUTED,
        about: object = None,
    ) -> Finding:
        """Its id is made of `about`, or else of the test without its parameters."""
        identity = finding_id("suite", rule, stem(test) if about is None else about)
        return Finding(identity, rule, standing, message, *self._place(test), next=replay)

    def replay(self, conditions: Conditions, test: str, *parts: Part) -> str:
        """Plain pytest, if that gives the test the outcome that it had in `conditions`."""
        lab = self._lab
        if command := self.plain(conditions):
            named = replace(conditions, named=conditions.tests is not None)
            if lab.run(named).status(test) is lab.run(conditions).status(test):
                return command
        return self.replays.of(*parts)

    def plain(self, conditions: Conditions, *flags: str) -> str:
        """For a shell in the project's root. Empty if pytest's arguments cannot say it."""
        bench, tests, places = self._lab.bench, conditions.tests, conditions.places()
        if conditions.files or conditions.shares or conditions.second or conditions.backwards:
            return ""
        if any(SCRATCH in test or "[again " in test or test[0] in "-@" for test in places):
            return ""
        arguments = self._project.pytest_args if tests is None else [*bench.options, *places]
        own = [_SEED.sub(f"-seed={conditions.seed}", flag) for flag in self._lab.baseline.flags]
        words = [word for name in conditions.variables for word in ("-u", name)]
        command = "".join(
            [
                *(f"({command}) && " for command in bench.config.prepare),
                f"env {shlex.join(words)} " if words else "",
                f"{HASH_SEED}={hash_seed(conditions)} ",
                pytest_args.command(self._project, [*arguments, *own, *flags]),
            ]
        )
        return command if tests is None or len(command) <= _LONGEST_COMMAND else ""

    def _place(self, test: str) -> tuple[str | None, int | None]:
        baseline = self._lab.baseline
        record = baseline.tests.get(test) or baseline.uncollected.get(test)
        path, line = (record.path, record.line) if record else (file_of(test), None)
        if path.startswith("../") or path in ("", "."):
            return None, None
        if line and test in baseline.tests:
            line = _def_line(self._project.root / path, line)
        return path, line


def by_function(tests: Iterable[str]) -> list[list[str]]:
    """The cases of one parametrised test make one finding."""
    groups: dict[str, list[str]] = {}
    for test in tests:
        groups.setdefault(stem(test), []).append(test)
    return list(groups.values())


def subject(cases: Sequence[str]) -> str:
    name = cases[0].partition("::")[2] or cases[0]
    rest = "of its cases" if len(by_function(cases)) == 1 else "in the suite"
    return name if len(cases) == 1 else f"{name}, like {len(cases) - 1:,} more {rest},"


def outcome(run: Run, test: str) -> str:
    """As in "fails (assert 1 == 2)"."""
    status, words = run.status(test), run.words(test)
    return f"{status.value if status else 'has no outcome'}{f' ({words})' if words else ''}"


def some(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def _def_line(file: Path, line: int) -> int:
    """Pytest gives the line of the first decorator."""
    with contextlib.suppress(OSError, SyntaxError, ValueError), tokenize.open(file) as text:
        lines = text.readlines()[line - 1 :]
        if lines and lines[0].lstrip().startswith("@"):
            return next((at for at, each in enumerate(lines, line) if _DEF.match(each)), line)
    return line
