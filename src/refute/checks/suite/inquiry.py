"""From the outcomes that differ between runs to their causes.

A difference only makes a test a suspect. It is blamed on a cause once two conditions, which differ
in that alone, have each kept their outcome through the repeats.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from refute.checks.suite import collection, flaky, needs, order, parallel
from refute.checks.suite.flaky import Explained
from refute.checks.suite.lab import Lab
from refute.checks.suite.options import Part
from refute.checks.suite.runs import Conditions, Run, Tests
from refute.checks.suite.skips import is_listed
from refute.checks.suite.telling import Teller, by_function, outcome, subject
from refute.core.finding import Finding, Standing, finding_id
from refute.worker.suite.job import Status

_UNEXPLAINED = "suite-unexplained"


class Inquiry:
    def __init__(
        self, lab: Lab, teller: Teller, runs: Sequence[Run], users: parallel.Users
    ) -> None:
        self.findings: list[Finding] = []
        self.explained: set[str] = set()
        self._lab, self._teller, self._runs, self._users = lab, teller, runs, users
        self._suspects = [self._suspects_in(run) for run in runs]

    @property
    def needed(self) -> bool:
        return any(self._suspects)

    def hold(self, with_order: bool) -> None:
        lab, teller = self._lab, self._teller
        alike = [run for run in self._runs if _parts(run)[0] in (Part.REPEAT, Part.ORDER)]
        on_import = {test for run in alike for test in collection.suspects(lab, run)}
        self._take(flaky.changing_ids(lab, teller, alike, aside=on_import))
        red = [test for test, it in lab.baseline.tests.items() if it.status is Status.FAILED]
        self._try_them_alone(red)
        for run, suspects in zip(self._runs, self._suspects, strict=True):
            if self._open(suspects):
                self._find_cause(run, suspects)
        if with_order and (red := list(self._open(red))):
            alone = replace(lab.baseline.conditions, tests=tuple(red))
            polluted = lab.differing(lab.baseline.conditions, alone, red)
            self._take(order.explain(lab, teller, polluted, lab.baseline, Part.ORDER))
        for run, suspects in zip(self._runs, self._suspects, strict=True):
            self._look_for_chance(run, suspects)
        for run, suspects in zip(self._runs, self._suspects, strict=True):
            self._admit(run, suspects)

    def _suspects_in(self, run: Run) -> Tests:
        baseline, conditions = self._lab.baseline, run.conditions
        part = _parts(run)[0]
        asked = [test for share in conditions.shares for test in share] or baseline.tests

        def differs(test: str) -> bool:
            before, now = baseline.status(test), run.status(test)
            if now is None or now is before:
                return False
            may_skip = is_listed(test, self._lab.bench.config.skips)
            if may_skip and Status.FAILED not in (before, now):
                return False
            if part is Part.PARALLEL:  # A test may well skip itself in a worker.
                return before is Status.PASSED and now is Status.FAILED
            return part in (Part.REPEAT, Part.ORDER) or before is Status.PASSED

        return tuple(filter(differs, asked))

    def _try_them_alone(self, red: Sequence[str]) -> None:
        """A first, cheap look for chance, before any search is spent on it."""
        lab = self._lab
        everyone = [test for suspects in self._suspects for test in suspects]
        if not (tests := self._open([*red, *everyone])):
            return
        alone = replace(lab.baseline.conditions, tests=tests)
        lab.run(alone, 1)
        self._take(flaky.by_chance(lab, self._teller, tests))
        for run, suspects in zip(self._runs, self._suspects, strict=True):
            if left := self._open(suspects):
                seed = run.conditions.seed
                if left := lab.differing(alone, replace(alone, seed=seed), left):
                    self._take(flaky.by_seed(lab, self._teller, left, seed, whole=False))
                    self._take(flaky.by_chance(lab, self._teller, self._open(left)))

    def _find_cause(self, run: Run, suspects: Tests) -> None:
        lab, teller, conditions = self._lab, self._teller, run.conditions
        tests, part = self._open(suspects), _parts(run)[0]
        if part is Part.REPEAT:
            for whole in (False, True):
                if tests := self._open(tests):
                    self._take(flaky.by_second_run(lab, teller, tests, conditions.seed, whole))
                    self._take(flaky.by_chance(lab, teller, self._open(tests)))
        elif part is Part.ORDER:
            on_import = self._open(set(collection.suspects(lab, run)) & set(tests))
            self._take(collection.explain(lab, teller, on_import, conditions.seed))
            self._take(order.explain(lab, teller, self._open(tests), run, part))
        elif part is Part.PARALLEL:
            for turn in parallel.in_turns(conditions):
                if own := tuple(test for test in tests if test in (turn.tests or ())):
                    even_so = lab.differing(lab.baseline.conditions, turn, own)
                    self._take(order.explain(lab, teller, even_so, lab.run(turn), part))
            settled = self.explained | {
                test for test, it in lab.baseline.tests.items() if it.status is not Status.PASSED
            }
            tests = self._open(tests)
            self._take(parallel.explain(lab, teller, tests, conditions, self._users, settled))
        else:
            self._take(needs.explain(lab, teller, tests, conditions))
        self._take(flaky.by_chance(lab, teller, self._open(tests)))

    def _look_for_chance(self, run: Run, suspects: Tests) -> None:
        """No cause held up. Repeat them alone, then in the first run's conditions and in these."""
        lab, first = self._lab, self._lab.baseline.conditions
        alone = replace(first, tests=self._open(suspects))
        rounds = [(first, 2), (alone, 4 * lab.repeats), (first, lab.repeats)]
        rounds += [] if run.conditions.shares else [(run.conditions, lab.repeats)]
        for conditions, times in rounds:
            for number in range(times):
                if not (tests := self._open(suspects)):
                    return
                lab.run(conditions, number)
                self._take(flaky.by_chance(lab, self._teller, tests))
        if tests := self._open(suspects):
            self._take(flaky.by_seed(lab, self._teller, tests, run.conditions.seed, whole=True))
            self._take(flaky.by_chance(lab, self._teller, self._open(tests)))

    def _admit(self, run: Run, suspects: Tests) -> None:
        replay = self._teller.replays.of(*_parts(run))
        where = _described(run.conditions)
        for cases in by_function(self._open(suspects)):
            test = cases[0]
            message = (
                f"{subject(cases)} {outcome(self._lab.baseline, test)} in the first run, and "
                f"{outcome(run, test)} {where}. Further runs showed no cause."
            )
            finding = self._teller.finding(_UNEXPLAINED, test, message, replay, Standing.UNVERIFIED)
            self._take(iter([(cases, finding)]))
        if run.cut_short and (run.timed_out or not suspects):
            identity = finding_id("suite", "suite-unfinished", where)
            message = f"Not every test ran {where}: {run.cut_short}."
            finding = Finding(identity, "suite-unfinished", Standing.UNVERIFIED, message)
            self.findings.append(replace(finding, next=replay, acceptable=False))

    def _open(self, tests: Iterable[str]) -> Tests:
        return self._lab.in_order(set(tests) - self.explained)

    def _take(self, explained: Explained) -> None:
        for tests, finding in explained:
            self.explained.update(tests)
            self.findings.append(finding)


def _parts(run: Run) -> list[Part]:
    conditions = run.conditions
    if conditions.second or conditions.shares:
        return [Part.REPEAT if conditions.second else Part.PARALLEL]
    bare = [Part.CHECKOUT] * bool(conditions.files) + [Part.ENVIRONMENT] * bool(
        conditions.variables
    )
    return bare or [Part.ORDER]


def _described(conditions: Conditions) -> str:
    if conditions.second or conditions.shares:
        return "in a repeat" if conditions.second else "with parallel workers"
    bare = conditions.files or conditions.variables
    return "without untracked files or variables" if bare else "in another order"
