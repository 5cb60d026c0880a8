"""Experiments: runs made one at a time, remembered, and repeated until they show something."""

from collections.abc import Iterable

from refute.checks.suite.bench import Bench
from refute.checks.suite.runs import Conditions, Run, Tests


class Lab:
    def __init__(self, bench: Bench, baseline: Run) -> None:
        self.bench, self.baseline = bench, baseline
        self.repeats = bench.config.repeats
        self._runs = {baseline.conditions: [baseline]}
        self._places = {test: place for place, test in enumerate(baseline.tests)}

    def keep(self, run: Run) -> Run:
        self._runs.setdefault(run.conditions, []).append(run)
        return run

    def run(self, conditions: Conditions, number: int = 0) -> Run:
        """The run with this number, from 0, in these conditions. It is made only once."""
        while len(self._runs.get(conditions, ())) <= number:
            self.keep(self.bench.run(conditions))
        return self._runs[conditions][number]

    def in_order(self, tests: Iterable[str]) -> Tests:
        """Those that the first run had, as it had them."""
        return tuple(sorted(self._places.keys() & set(tests), key=self._places.__getitem__))

    def differing(self, one: Conditions, other: Conditions, tests: Iterable[str]) -> Tests:
        """Those with two outcomes, on one run of each."""
        runs = self.run(one), self.run(other)
        return tuple(test for test in tests if _differ(test, *runs))

    def confirmed(self, one: Conditions, other: Conditions, tests: Iterable[str]) -> Tests:
        """Those that keep one outcome here and another there, through all the repeats."""
        sides, left = (one, other), self.differing(one, other, tests)
        made = [1, 1]
        for turn in range(2, 2 * self.repeats):
            if not left:
                break
            # The Thue-Morse order has no period, so a fault that comes in turns cannot follow it.
            side = turn.bit_count() % 2
            first, latest = self.run(sides[side]), self.run(sides[side], made[side])
            made[side] += 1
            left = tuple(test for test in left if latest.status(test) is first.status(test))
        return tuple(test for test in left if not self.unsteady(test))

    def unsteady(self, test: str) -> list[Run]:
        """Runs in the same conditions that gave it different outcomes. Races are not meant."""
        for conditions, runs in self._runs.items():
            told = [run for run in runs if run.status(test) and not run.refused]
            if not conditions.shares and len({run.status(test) for run in told}) > 1:
                return told
        return []


def _differ(test: str, one: Run, other: Run) -> bool:
    statuses = {one.status(test), other.status(test)}
    return len(statuses) == 2 and None not in statuses
