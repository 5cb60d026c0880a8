"""Tests that fail beside another worker, and pass when their own runs alone."""

from collections.abc import Container, Iterator, Mapping, Sequence

from refute.checks.suite import arrange
from refute.checks.suite.flaky import Explained
from refute.checks.suite.lab import Lab
from refute.checks.suite.options import Part
from refute.checks.suite.runs import Conditions, Run, Tests, Ties
from refute.checks.suite.telling import Teller, by_function, outcome, some, subject
from refute.worker.suite.job import Status

RULE = "suite-parallel-unsafe"
_MOST_MEETINGS, _MOST_IN_A_MEETING = 4, 8

Users = Mapping[str, Sequence[str]]


def splits(tests: Tests, ties: Ties, users: Users, seed: int) -> Iterator[Conditions]:
    """The whole suite, and before it those tests that share something, which might never meet."""
    known = set(tests)
    groups = (tuple(test for test in group if test in known) for group in users.values())
    meetings = dict.fromkeys(group[:_MOST_IN_A_MEETING] for group in groups if len(group) > 1)
    for group in dict.fromkeys([*list(meetings)[:_MOST_MEETINGS], tests]):
        if len(shares := arrange.shares(group, ties)) > 1:
            yield Conditions(seed, shares=shares)


def in_turns(split: Conditions) -> list[Conditions]:
    return [Conditions(split.seed, share) for share in split.shares]


def explain(
    lab: Lab, teller: Teller, tests: Tests, split: Conditions, users: Users, settled: Container[str]
) -> Explained:
    """A race may have another loser each time, or none, so the side without one is run more."""
    turns = {test: turn for turn in in_turns(split) for test in turn.tests or ()}
    lost: dict[str, list[Run]] = {}
    tries = 0

    def passes_in_turn(test: str, times: int) -> bool:
        runs = (lab.run(turns[test], number) for number in range(times))
        return all(run.status(test) is Status.PASSED for run in runs)

    while tries < 2 * lab.repeats and all(len(runs) < lab.repeats for runs in lost.values()):
        if not any(passes_in_turn(test, tries + 1) for test in tests):
            return
        run, tries = lab.run(split, tries), tries + 1
        for test in turns:
            if run.status(test) is Status.FAILED and test not in settled:
                lost.setdefault(test, []).append(run)
    steady = [t for t in lost if passes_in_turn(t, 2 * lab.repeats) and not lab.unsteady(t)]

    def losses(test: str) -> int:
        """The runs lost by it, or by a test with which it shares something."""
        rivals = {test}.union(*(group for group in users.values() if test in group))
        return len({id(run) for rival in rivals.intersection(steady) for run in lost[rival]})

    shown = [test for test in steady if losses(test) > lab.repeats // 2]
    for cases in by_function(shown):
        test = cases[0]
        message = (
            f"{subject(cases)} {outcome(lost[test][0], test)} in {len(lost[test])} of {tries} runs "
            f"beside another worker, and passes in all {2 * lab.repeats} without one."
        )
        for thing, group in users.items():
            if test in group and len(group) > 1:
                message += f"\nIt shares {thing} with {some([t for t in group if t != test])}."
                break
        yield cases, teller.finding(RULE, test, message, teller.replays.of(Part.PARALLEL))
