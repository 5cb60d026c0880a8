"""Tests whose outcome changes although nothing else has: by chance, by seed, or by a second run."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace

from refute.checks.suite.lab import Lab
from refute.checks.suite.options import Part
from refute.checks.suite.runs import Conditions, Run, Tests
from refute.checks.suite.telling import Teller, by_function, outcome, subject
from refute.core.finding import Finding
from refute.worker.messages import stem
from refute.worker.suite.job import Status

RULE = "suite-flaky"
_LOOPS = 30

Explained = Iterator[tuple[Sequence[str], Finding]]
"""Findings, each with the tests that it accounts for."""


def changing_ids(lab: Lab, teller: Teller, runs: Iterable[Run], aside: Container[str]) -> Explained:
    """`runs` had the files and variables of the first, so they should have collected the same."""
    baseline = lab.baseline
    gone: dict[str, Run] = {}
    for run in runs:
        if run.orders:
            changed = [test for test in baseline.tests if test not in run.collected]
            changed += [test for test in run.tests if test not in baseline.collected]
            gone = dict.fromkeys(changed, run) | gone
    for cases in _by_fate((test for test in gone if test not in aside), gone.__getitem__):
        test, run = cases[0], gone[cases[0]]
        family = [each for each in baseline.tests if stem(each) == stem(test)]
        new = [each for each in run.collected - baseline.collected if stem(each) == stem(test)]
        message = f"The ids differ from run to run. One collected {test}, and another did not"
        message += f": it had {min(new)}." if new and test in family else "."
        message += f"\n{words}" if test not in run.tests and (words := run.words(test)) else ""
        listings = [
            teller.plain(Conditions(each.conditions.seed), "--collect-only", "-q")
            for each in (baseline, run)
        ]
        replay = teller.replays.of(Part.REPEAT) if run.conditions.second else "; ".join(listings)
        yield [*family, *cases], teller.finding(RULE, (family or cases)[0], message, replay)


def by_chance(lab: Lab, teller: Teller, tests: Iterable[str]) -> Explained:
    """From the runs made so far."""
    for cases in by_function(test for test in tests if lab.unsteady(test)):
        test = cases[0]
        runs = lab.unsteady(test)
        counts = Counter(run.status(test) for run in runs)
        examples = {run.status(test): run for run in runs}
        told = " and ".join(
            f"{outcome(examples[status], test)} in {count}" for status, count in counts.items()
        )
        message = f"Of {len(runs)} runs with nothing changed, {subject(cases)} {told}."
        conditions = runs[0].conditions
        command = teller.plain(conditions) or teller.plain(Conditions(conditions.seed))
        loop = f"(for n in $(seq {_LOOPS}); do {command} || exit; done)"
        yield cases, teller.finding(RULE, test, message, loop)


def by_seed(lab: Lab, teller: Teller, tests: Tests, seed: int, whole: bool) -> Explained:
    first = replace(lab.baseline.conditions, tests=None if whole else tests)
    other = replace(first, seed=seed)
    for cases in by_function(lab.confirmed(first, other, tests)):
        test = cases[0]
        good, bad = sorted((first, other), key=lambda it: worse_first(lab.run(it), test))[::-1]
        message = (
            f"{subject(cases)} {outcome(lab.run(good), test)} with the seed {good.seed} and "
            f"{outcome(lab.run(bad), test)} with {bad.seed}. The seed decides the order of sets, "
            "and what a plugin draws at random. Plain pytest takes a new one each time."
        )
        yield cases, teller.finding(RULE, test, message, teller.replay(bad, test, Part.REPEAT))


def by_second_run(lab: Lab, teller: Teller, tests: Tests, seed: int, whole: bool) -> Explained:
    first = Conditions(seed, None if whole else tests)
    second = replace(first, second=True)
    for cases in _by_fate(lab.confirmed(first, second, tests), lambda _: lab.run(second)):
        test = cases[0]
        message = (
            f"{subject(cases)} {outcome(lab.run(first), test)} in a first run, and "
            f"{outcome(lab.run(second), test)} in a second, on what the first left behind."
        )
        yield cases, teller.finding(RULE, test, message, teller.replays.of(Part.REPEAT))


def _by_fate(tests: Iterable[str], run_of: Callable[[str], Run]) -> list[list[str]]:
    """All the tests that one error kept from being collected make one finding."""
    groups: dict[str, list[str]] = {}
    for test in tests:
        error = run_of(test).words(test) if test not in run_of(test).tests else ""
        groups.setdefault(error or stem(test), []).append(test)
    return list(groups.values())


def worse_first(run: Run, test: str) -> tuple[bool, bool]:
    return run.status(test) is not Status.FAILED, run.status(test) is Status.PASSED
