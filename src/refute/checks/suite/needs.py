"""The untracked files and the variables without which tests no longer pass."""

import os
from dataclasses import dataclass, replace

from refute.checks.suite.flaky import Explained
from refute.checks.suite.lab import Lab
from refute.checks.suite.options import Part
from refute.checks.suite.runs import Conditions, Tests
from refute.checks.suite.shrink import MOST_SEARCHES, shrink
from refute.checks.suite.telling import Teller, outcome, some, subject
from refute.core.finding import Finding, Standing
from refute.core.words import counted
from refute.worker.messages import stem
from refute.worker.suite.job import Status


@dataclass(frozen=True)
class _Need:
    name: str
    is_file: bool


_Needs = tuple[_Need, ...]


def explain(lab: Lab, teller: Teller, tests: Tests, bare: Conditions) -> Explained:
    """Each need that is found is given back, since the same test may have another."""
    needs = tuple(_Need(name, True) for name in bare.files)
    needs += tuple(_Need(name, False) for name in bare.variables)
    for scope in (tests, None):
        full = Conditions(bare.seed, scope, confined=True)
        waiting = [test for test in tests if lab.run(full).status(test) is Status.PASSED]
        explained: set[str] = set()
        for _ in range(MOST_SEARCHES):
            if not needs or not waiting:
                break
            waiting = list(lab.differing(full, _without(full, needs), waiting))
            if not waiting:
                break
            victim = waiting[0]
            lab.run(full, 1)
            if lab.unsteady(victim):
                waiting.remove(victim)
                continue
            coarse, cause = _search(lab, full, needs, victim)
            others = set(lab.differing(full, _without(full, coarse), waiting))
            others -= set(lab.differing(full, _without(full, cause), waiting))
            if stem(victim) in map(stem, others):  # It has a case for each file of the folder.
                cause, others = coarse, set()
            lost = lab.confirmed(full, _without(full, cause), waiting)
            if victim not in lost:
                waiting.remove(victim)
                continue
            if others:  # They need other files of the same folder.
                waiting = [test for test in waiting if test not in lost]
            else:
                needs = tuple(need for need in needs if need not in coarse)
            explained.update(lost)
            yield lost, _finding(lab, teller, full, cause, lost)
        # The rest may need the tests before them.
        if not (tests := tuple(t for t in tests if t not in explained and not lab.unsteady(t))):
            return


def _without(full: Conditions, needs: _Needs) -> Conditions:
    return replace(
        full,
        files=tuple(need.name for need in needs if need.is_file),
        variables=tuple(need.name for need in needs if not need.is_file),
    )


def _search(lab: Lab, full: Conditions, needs: _Needs, victim: str) -> tuple[_Needs, _Needs]:
    """Those of `needs` that matter, and the same with a folder narrowed to the file in it."""

    def matters(taken: _Needs) -> bool:
        return bool(lab.differing(full, _without(full, taken), [victim]))

    coarse = cause = shrink(needs, matters)[0]
    template = lab.bench.workspace.scratch.template
    while len(cause) == 1 and cause[0].is_file:
        folder = template / cause[0].name
        names = sorted(os.listdir(folder)) if folder.is_dir() and not folder.is_symlink() else []
        inner = tuple(_Need(f"{cause[0].name}/{name}", True) for name in names)
        if not inner or not matters(inner) or len(inner := shrink(inner, matters)[0]) > 1:
            break
        cause = inner
    return coarse, cause


def _finding(lab: Lab, teller: Teller, full: Conditions, cause: _Needs, lost: Tests) -> Finding:
    test, bare = lost[0], _without(full, cause)
    lacks = [f"{some(bare.files)}, which git does not track"] if bare.files else []
    lacks += [f"the variable {name}" for name in bare.variables]
    message = f"{subject([test])} {outcome(lab.run(bare), test)} without {' or '.join(lacks)}."
    if len(lost) > 1:
        message += f"\nIt is needed by {counted(len(lost) - 1, 'more test')}: {some(lost[1:])}."
    if bare.files:
        rule = "suite-needs-untracked"
        message += "\nCommit it, or declare it under `[suite]`, in `files` or through `prepare`."
    else:
        rule = "suite-needs-environment"
        message += "\nSet it in the test, or declare it under `[suite]`, in `variables`."
    parts = [Part.CHECKOUT] * bool(bare.files) + [Part.ENVIRONMENT] * bool(bare.variables)
    about, alone = (bare.files, bare.variables), replace(bare, tests=(test,))
    if refused := lab.run(bare).refused:
        message += f"\nThe cause may be that refute would not then let it {some(refused)}."
        replay = teller.replays.of(*parts)
        return teller.finding(rule, test, message, replay, Standing.UNVERIFIED, about)
    if full.tests and not bare.files and lab.differing(replace(full, tests=(test,)), alone, [test]):
        bare = alone
    return teller.finding(rule, test, message, teller.replay(bare, test, *parts), about=about)
