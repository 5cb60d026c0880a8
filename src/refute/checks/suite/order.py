"""Tests whose outcome depends on those that ran before them."""

from collections.abc import Sequence
from dataclasses import replace

from refute.checks.suite.flaky import Explained, worse_first
from refute.checks.suite.lab import Lab
from refute.checks.suite.options import Part
from refute.checks.suite.runs import Conditions, Run, Tests
from refute.checks.suite.shrink import MOST_SEARCHES, shrink
from refute.checks.suite.telling import Teller, by_function, outcome, some, subject

RULE = "suite-order-dependent"
CUT_SHORT = "Shrinking was cut short, so fewer may do."


def explain(lab: Lab, teller: Teller, tests: Tests, run: Run, part: Part) -> Explained:
    """`tests` had another outcome in `run` than in the first run, or than alone."""
    waiting = list(tests)
    for _ in range(MOST_SEARCHES):
        if not waiting:
            return
        victim = waiting.pop(0)
        if not lab.unsteady(victim) and (found := _search(lab, victim, (run, lab.baseline))):
            for cases, finding in _confirm(lab, teller, *found, waiting, part):
                waiting = [test for test in waiting if test not in cases]
                yield cases, finding


def _search(lab: Lab, victim: str, runs: Sequence[Run]) -> tuple[Conditions, Tests, bool] | None:
    """Run it alone, and shrink whichever order gave it another outcome than that."""
    for run in runs:
        alone = Conditions(run.conditions.seed, (victim,))

        def matters(before: Tests, alone: Conditions = alone) -> bool:
            return bool(lab.differing(alone, replace(alone, tests=(*before, victim)), [victim]))

        order = next((order for order in run.orders if victim in order), (victim,))
        before = order[: order.index(victim)]
        if before and lab.run(alone).status(victim) is not run.status(victim) and matters(before):
            # Shrinking is dear, and worth nothing if the test does as it likes.
            lab.run(alone, 1)
            return None if lab.unsteady(victim) else (alone, *shrink(before, matters))
    return None


def _confirm(
    lab: Lab,
    teller: Teller,
    alone: Conditions,
    cause: Tests,
    minimal: bool,
    others: Sequence[str],
    part: Part,
) -> Explained:
    """The other suspects run behind the victim, since one cause often has many."""
    [victim] = alone.tests or ()

    def pair(tests: Tests) -> tuple[Conditions, Conditions]:
        return replace(alone, tests=tests), replace(alone, tests=(*cause, *tests))

    group = (victim, *(test for test in others if test not in cause))
    group = lab.differing(*pair(group), group)
    if victim not in group or victim not in lab.differing(*pair(group), group):
        group = (victim,)
    without, after = pair(group)
    for cases in by_function(lab.confirmed(without, after, group)):
        test = cases[0]
        if test != victim:
            company, proof = "otherwise", f"That was found by shrinking for {victim}."
        elif minimal:
            company, proof = "alone", "This order is 1-minimal: no test can be left out of it."
        else:
            company, proof = "alone", CUT_SHORT
        message = (
            f"{subject(cases)} {outcome(lab.run(after), test)} after {some(cause)}, "
            f"and {outcome(lab.run(without), test)} {company}.\n{proof}"
        )
        worse = min((after, without), key=lambda it: worse_first(lab.run(it), test))
        yield cases, teller.finding(RULE, test, message, teller.replay(worse, test, part))
