"""Tests whose outcome depends on what other test files do while they are imported."""

from dataclasses import replace

from refute.checks.suite import order
from refute.checks.suite.flaky import Explained, worse_first
from refute.checks.suite.lab import Lab
from refute.checks.suite.options import Part
from refute.checks.suite.runs import Conditions, Run, Tests, file_of
from refute.checks.suite.shrink import MOST_SEARCHES, shrink
from refute.checks.suite.telling import Teller, outcome, some, subject
from refute.core.finding import Finding
from refute.core.words import counted


def suspects(lab: Lab, run: Run) -> Tests:
    """Those that differ in `run`, and do so when nothing but the order of collection changes."""
    baseline = lab.baseline
    tests = tuple(test for test in baseline.tests if run.status(test) is not baseline.status(test))
    if not (tests and run.conditions.backwards and len(baseline.files) > 1):
        return ()
    backwards = replace(run.conditions, tests=tests)
    return lab.differing(replace(backwards, backwards=False), backwards, tests)


def explain(lab: Lab, teller: Teller, tests: Tests, seed: int) -> Explained:
    """The tests of one file make one finding, since a file that cannot be imported loses all."""
    for file in list(dict.fromkeys(map(file_of, tests)))[:MOST_SEARCHES]:
        own = tuple(test for test in tests if file_of(test) == file)
        alone = Conditions(seed, own, collect=(file,))
        for files in (lab.baseline.files[::-1], lab.baseline.files):
            if found := _search(lab, alone, files, own[0]):
                company, minimal = found
                if own[0] in (lost := lab.confirmed(alone, company, own)):
                    yield lost, _finding(lab, teller, alone, company, lost, minimal)
                break


def _search(
    lab: Lab, alone: Conditions, files: Tests, victim: str
) -> tuple[Conditions, bool] | None:
    def with_(others: Tests) -> Conditions:
        kept = {*others, *alone.collect}
        return replace(alone, collect=tuple(file for file in files if file in kept))

    def matters(others: Tests) -> bool:
        return bool(lab.differing(alone, with_(others), [victim]))

    others = tuple(file for file in files if file not in alone.collect)
    if not matters(others):
        return None
    cause, minimal = shrink(others, matters)
    return with_(cause), minimal


def _finding(
    lab: Lab, teller: Teller, alone: Conditions, company: Conditions, lost: Tests, minimal: bool
) -> Finding:
    test = lost[0]
    message = (
        f"{subject([test])} {outcome(lab.run(company), test)} when pytest imports "
        f"{some(company.collect)} in that order, and {outcome(lab.run(alone), test)} "
        "when it imports only the test's own file.\n"
    )
    message += "This is 1-minimal: no file can be left out." if minimal else order.CUT_SHORT
    if len(lost) > 1:
        message += f"\nIt changes {counted(len(lost) - 1, 'more test')}: {some(lost[1:])}."
    worse = min((company, alone), key=lambda it: worse_first(lab.run(it), test))
    return teller.finding(order.RULE, test, message, teller.replay(worse, test, Part.ORDER))
