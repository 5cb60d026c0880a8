"""Where the suite reaches each mutant, and so from which points it can be tried."""

import dataclasses
import math
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from refute.engine.baseline import Baseline
from refute.engine.masks import between, first_of, indices_of, mask_of
from refute.engine.survey import Probed, Survey
from refute.worker.messages import START, Edit, Point, Stage
from refute.worker.mutants.source import NEWLINE

_BRIEF = 0.1
_SAMPLE_SECONDS = 0.2
_LITERAL = re.compile(r"""[\d"']""")


@dataclass(frozen=True, eq=False)
class Target:
    """An edit to be judged: a mutant, or a control."""

    edit: Edit
    function: str
    line: int
    text: str
    """What the edit replaces."""
    covering: int
    """The tests in which it may make a difference."""
    reaching: int
    """Those, and the tests that reach it only where it gives the value that the original does."""
    early: bool
    """It may make a difference before the first test, so that any test may depend on it."""
    importers: int
    """The tests of the files whose import reaches it."""
    on_import: bool
    """It is reached before the first test."""
    read: bool
    """Its file is read as well as imported, and no probe shows what such a reader runs."""
    readers: int
    """The tests that read it."""
    stored: bool
    """It is an entry of a constant."""
    unprobed: bool
    """A test may meet it without running it, through its text, a constant or a signature."""
    in_fixture: bool
    """A shared fixture's set-up reaches it."""
    reloaded: bool
    points: tuple[Point, ...]
    """Where to try it from: the cheapest point first, a fresh interpreter last."""


class Targets:
    def __init__(self, baseline: Baseline, survey: Survey, swap: bool, fork: bool) -> None:
        self._baseline, self._loaded = baseline, survey.loaded
        self._fork = fork and baseline.observed
        self._swap = swap and self._fork
        self._opened = {path: rank for rank, (path, _) in enumerate(baseline.opened)}
        self._safe_test: list[int | None] = []
        # What a walk through the suite did outside the copy could not be put back for each trial.
        last = 0 if baseline.allowance.shared() else len(baseline.tests)
        for index, test in enumerate(baseline.tests):
            safe = index <= last and not test.hazard
            self._safe_test.append(index if safe else self._safe_test[-1] if index else None)

    def of(self, probed: Probed, edit: Edit | None = None) -> Target:
        """The mutant as a target or, given `edit`, another edit of the same place."""
        baseline, mutant = self._baseline, probed.mutant
        readers = baseline.reached.get(mutant.path, 0) | baseline.unobserved
        read_early = mutant.path in baseline.early or not baseline.observed
        narrow = self._swap and edit is None
        touches: list[int | str] = [probed.differs if narrow else probed.mark]
        touches += filter(None, [probed.signature])
        if probed.constant is not None:
            touches.append(probed.constant[1])
        early = read_early or not baseline.early.isdisjoint(touches)
        # With other random numbers, the values that the baseline compared would be other ones.
        drawing = baseline.random | baseline.with_examples
        covering = readers | baseline.reached.get(probed.mark, 0) & drawing
        for touch in touches:
            covering |= baseline.reached.get(touch, 0)
        if probed.constant is not None:
            # A test that imports it again may use it at once, and one that keeps it hands it on.
            covering |= baseline.reached.get(probed.mark, 0)
            covering |= baseline.handed_on(probed.constant[0], covering)
        read = bool(readers) or read_early
        reloaded = self._loaded[mutant.path] in baseline.reached
        lost = 0 if edit else _lines(mutant.original) - _lines(mutant.replacement)
        literal = _LITERAL.search(mutant.original + mutant.replacement)
        swaps = self._swap and not (
            early
            or probed.constant
            # Whoever opens the file must find the mutant's own text, with its lines where they are.
            or lost < 0
            or (lost and (readers or reloaded))
            # Hypothesis draws some of its examples from the literals of the code that it finds.
            or (literal and covering & baseline.with_examples)
        )
        own = mutant.path, mutant.start, mutant.end, mutant.replacement, mutant.statement
        first = first_of(covering) if swaps and covering else None
        # Mutants that can make threads wait go first, so that the waiting overlaps other work.
        hurried = covering & baseline.threaded and not self._baseline.tests[0].hazard
        if (
            first
            and hurried
            and baseline.cost(baseline.writers(covering) & between(0, first)) < _BRIEF
        ):
            first = 0
        return Target(
            edit=edit or Edit(*own, padding=" \\\n" * lost),
            function=mutant.function,
            line=mutant.line,
            text=mutant.original,
            covering=covering,
            reaching=covering | baseline.reached.get(probed.mark, 0),
            early=early,
            importers=baseline.importers.get(probed.mark, 0) if early else 0,
            on_import=early or probed.mark in baseline.early,
            read=read,
            readers=readers,
            unprobed=bool(readers or probed.constant or probed.signature in baseline.reached),
            stored=probed.constant is not None,
            in_fixture=not baseline.in_fixtures.isdisjoint(touches),
            reloaded=reloaded,
            points=tuple(self.points(mutant.path, first)),
        )

    def sample(self, target: Target) -> Target:
        """`target` as if only a few quick tests could see it, unless any may read its text."""
        if target.read or not self._swap:
            return target
        baseline = self._baseline
        tests = indices_of(target.covering or between(0, len(baseline.tests)))
        if baseline.cost(mask_of(tests)) < _SAMPLE_SECONDS:
            return target
        usual = statistics.median(map(baseline.seconds_of, tests))
        step = math.ceil(len(tests) * usual / _SAMPLE_SECONDS)
        quick = [test for test in tests if baseline.seconds_of(test) <= 2 * usual]
        return dataclasses.replace(target, covering=mask_of(quick[::step]), early=False)

    def points(self, path: str, first_test: int | None) -> Iterator[Point]:
        if first_test is not None and (index := self._safe_test[first_test]) is not None:
            yield Point(Stage.TEST, index)
        # A child process started during collection may have read the file before we open it.
        if self._fork and not self._baseline.spawned_early:
            opened = self._baseline.opened
            for rank in range(self._opened.get(path, len(opened) - 1), -1, -1):
                if not opened[rank][1]:
                    yield Point(Stage.IMPORT, rank, opened[rank][0])
                    break
        yield START


def _lines(text: str) -> int:
    return len(NEWLINE.findall(text))
