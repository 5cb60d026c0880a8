"""Tests that write into the project's tree."""

from collections.abc import Iterator
from pathlib import Path

from refute.checks.suite.footprints import UNKNOWN, Footprints
from refute.checks.suite.lab import Lab
from refute.checks.suite.options import Part
from refute.checks.suite.stranger import holds
from refute.checks.suite.telling import Teller, by_function, some
from refute.core import git
from refute.core.finding import Finding, Standing

_PASSING = "creates and removes"


def findings(lab: Lab, teller: Teller, footprints: Footprints) -> Iterator[Finding]:
    """A path is laid to the first test that wrote it. What git would not show is a note."""
    root = lab.bench.workspace.project.root
    writers = {name: tests[0] for name, tests in footprints.writers.items()}
    deeds = dict.fromkeys(writers, _PASSING) | footprints.left
    for test, event in footprints.events:
        if event.denied and Path(event.target).is_relative_to(root):
            name = Path(event.target).relative_to(root).as_posix()
            writers[name], deeds[name] = writers.get(name, test), "tries to change your own"
    declared = lab.bench.config.writes
    deeds = {
        name: deed for name, deed in deeds.items() if not any(holds(p, name) for p in declared)
    }
    ignored = git.ignored(root, deeds)
    written: dict[str, list[str]] = {}
    for name in deeds:
        written.setdefault(writers.get(name, UNKNOWN), []).append(name)
    for cases in by_function(written):
        test, names = cases[0], [name for case in cases for name in written[case]]
        shown = [name for name in names if name not in ignored and deeds[name] != _PASSING]
        who = test.partition("::")[2] or (f"Collecting {test}" if test else "A test")
        message = f"{who} {some([f'{deeds[name]} {name}' for name in shown or names])}."
        if shown:
            message += "\nUse `tmp_path`, or declare the path in `writes` under `[suite]`."
        else:
            message += " That is in the project's tree, though git would not show it."
        standing = Standing.REFUTED if shown else Standing.NOTE
        replay = teller.replays.of(Part.WRITES)
        yield teller.finding("suite-writes-tree", test, message, replay, standing)
