"""Deciding one mutant, so that the verdict is the one that plain pytest would give.

A kill needs a failure that repeats, with the mutant reached, in a state that the whole suite would
be in, where the same tests pass unmutated. A survivor needs every test that could notice it to
pass, in order. All else here is a way to get there sooner, or to fall back when it cannot.
"""

import dataclasses
import time
from dataclasses import dataclass

from refute.engine.baseline import Baseline, limit_for
from refute.engine.lane import Lane, Run
from refute.engine.masks import between, indices_of, mask_of
from refute.engine.ranking import Ranking
from refute.engine.steadiness import Steadiness, Unmutated
from refute.engine.targets import Target
from refute.engine.verdict import Fate, Verdict
from refute.worker.messages import (
    ASLEEP,
    ORDER_MATTERS,
    UNKNOWN,
    Ending,
    Point,
    Report,
    Stage,
    Trial,
)

_GUESS_GRACE, _ORDERED_GRACE = 0.06, 0.5
_MOST_STALLS = 2
_MOST_ROUNDS = 25
_NOT_WORTH_GUESSING = 0.004
_NOT_WORTH_SKIPPING = 0.01
_LONG = 1.0
_MOST_THROWS, _THROWING_SECONDS = 10, 0.5
SOME_RUNS = "fails with it only on some runs"
BY_CHANCE = "the tests draw random numbers, and fail with it only on some runs"


class Unsuitable(Exception):
    """The mutant cannot be decided from this point, and needs an earlier one."""


class Waits(Exception):
    """The mutant makes a test wait, perhaps for long, and is better decided in a spare lane."""

    def __init__(self, stalls: list[int]) -> None:
        self.stalls = stalls


@dataclass(frozen=True)
class Court:
    """What all judges of one run share."""

    baseline: Baseline
    steadiness: Steadiness
    ranking: Ranking
    whole_suite: bool


class Judge:
    def __init__(self, court: Court, lane: Lane, target: Target, point: Point) -> None:
        self._baseline, self._steadiness = court.baseline, court.steadiness
        self._ranking, self._lane = court.ranking, lane
        self._target, self._point = target, point
        self._swapping = point.stage is Stage.TEST
        self._first = point.index if self._swapping else 0
        self._shortcuts = not court.whole_suite and court.baseline.observed
        self._whole = not self._shortcuts or target.early
        self._limit = court.baseline.limit
        self._doubts: dict[int, str] = {}
        """Tests that fail with this mutant in a way that proves nothing, and why."""
        self._stalls: list[int] = []
        self._may_hand_over = self._asleep = False
        self._began = time.monotonic()
        lane.entered = 0

    def decide(self, may_hand_over: bool) -> Verdict:
        """Raises Unsuitable, or Waits if `may_hand_over`."""
        self._may_hand_over = may_hand_over
        if not self._shortcuts:
            return self._in_order(patient=True)
        return self._guess() or self._slow_tests_last() or self._in_order(patient=False)

    def wait_out(self, stalls: list[int]) -> Verdict:
        """Take over from a judge that raised Waits."""
        self._stalls = stalls
        return self._in_order(patient=True)

    def _guess(self) -> Verdict | None:
        """Try the likeliest killers alone. Only a kill counts."""
        target, steadiness = self._target, self._steadiness
        cheap = not target.early and self._baseline.cost(target.covering) < _NOT_WORTH_GUESSING
        if cheap and not self._reusing(self._alone([])).reuse:
            return None
        unusable = steadiness.flaky | steadiness.dependent | between(0, self._first)
        for guesses in self._ranking.rounds(target, unusable, self._first):
            while guesses and len(self._stalls) < _MOST_STALLS:
                trial = dataclasses.replace(self._reusing(self._alone(guesses)), grace=_GUESS_GRACE)
                run = self._lane.run(trial)
                report = run.report
                if report.ending is Ending.UNFIT and self._swapping:
                    raise Unsuitable(report.message)
                if report.ending in (Ending.PASSED, Ending.UNFIT):
                    break
                if report.ending is not Ending.SLOW:
                    return self._confirm(trial, run, ordered=False)
                self._stalls.append(report.culprit)
                self._asleep = report.message == ASLEEP
                del guesses[: len(report.tests) or None]
        return None

    def _slow_tests_last(self) -> Verdict | None:
        """Where a few tests take most of the time, give the others the first chance."""
        baseline, trial = self._baseline, self._ordered(passing_over=[])
        if self._stalls or self._doubts or not trial.widen:
            return None
        needed = mask_of(trial.tests or ())
        last = [
            test
            for test in indices_of(needed & baseline.slow)
            # Moved, it could miss what another test left in a fixture that is then torn down.
            if not baseline.writers(1 << test)
        ]
        tests = (*indices_of(needed & ~mask_of(last)), *sorted(last, key=baseline.seconds_of))
        if tests == trial.tests or baseline.cost(mask_of(last)) < baseline.cost(needed) / 2:
            return None
        trial = dataclasses.replace(trial, tests=tests, grace=_ORDERED_GRACE)
        run = self._lane.run(trial)
        if run.report.ending is Ending.PASSED:
            return self._survived(run.report)
        if run.report.ending is Ending.SLOW and run.report.message != ORDER_MATTERS:
            self._stalls.append(run.report.culprit)
            self._asleep = run.report.message == ASLEEP
        if run.report.ending in (Ending.SLOW, Ending.UNFIT) or run.report.culprit == UNKNOWN:
            return None
        return self._confirm(trial, run, ordered=False)

    def _in_order(self, patient: bool) -> Verdict:
        """Run every test that could notice, in the suite's order.

        A test that stalls is passed over at first, since another may well fail at once.
        """
        for _ in range(_MOST_ROUNDS):
            patient |= len(self._stalls) > _MOST_STALLS or UNKNOWN in self._stalls
            # A test whose thread is stuck usually waits for it until some timeout of its own.
            waits = self._asleep or mask_of(self._stalls) & self._baseline.threaded
            if patient and waits and self._may_hand_over:
                raise Waits(self._stalls)
            trial = self._ordered(passing_over=[] if patient else self._stalls)
            run = self._lane.run(
                trial if patient else dataclasses.replace(trial, grace=_ORDERED_GRACE)
            )
            report = run.report
            if report.ending is Ending.UNFIT:
                raise Unsuitable(report.message)
            if report.ending is Ending.SLOW:
                # Waiting costs no processor, so there is little to gain by looking further.
                self._asleep = report.message == ASLEEP
                patient = self._asleep or report.culprit in self._stalls
                self._stalls.append(report.culprit)
            elif report.ending is Ending.PASSED:
                if patient or not self._stalls:
                    return self._survived(report)
                patient = True
            elif (
                report.culprit in self._doubts or mask_of([report.culprit]) & self._steadiness.flaky
            ):
                if report.culprit in trial.ignore or report.culprit == UNKNOWN:
                    why = self._doubts.get(report.culprit, f"{report.culprit_id} is flaky")
                    return self._verdict(Fate.UNDECIDED, why)
            elif verdict := self._confirm(trial, run, ordered=patient or not self._stalls):
                return verdict
            elif self._stalls:
                patient = True
        return self._verdict(Fate.UNDECIDED, "too many tests fail with it for other reasons")

    def _survived(self, report: Report) -> Verdict:
        if not self._doubts and not self._every_throw(report, caught=False):
            return self._verdict(Fate.UNDECIDED, BY_CHANCE)
        if self._doubts:
            return self._verdict(Fate.UNDECIDED, next(iter(self._doubts.values())))
        steady = self._target.covering & ~self._steadiness.flaky
        if self._swapping and steady & ~self._target.readers and not report.reached:
            raise Unsuitable("the swapped code never ran")
        reason = "Only flaky tests run this." if not (steady or self._target.early) else ""
        return self._verdict(Fate.SURVIVED, reason, ran=mask_of(report.tests))

    def _confirm(self, trial: Trial, run: Run, ordered: bool) -> Verdict | None:
        """A kill, if the failure stands up. Otherwise note what was learnt, and return None."""
        failure = run.report
        culprit = failure.culprit
        if denied := self._steadiness.denials(run):
            self._steadiness.control(self._lane, self._up_to(trial, failure, ordered))
            self._doubts[culprit] = f"the sandbox did not let it {denied[0]}"
            return None
        if mask_of([culprit]) & self._baseline.random and not self._every_throw(
            failure, caught=True
        ):
            self._doubts |= dict.fromkeys(indices_of(self._chancy(failure)), BY_CHANCE)
            return None
        writers = self._baseline.writers(mask_of([culprit]))
        history = between(self._first, max(culprit, 0))
        if failure.spilt and self._target.covering & history & ~mask_of(failure.tests):
            return None  # The earlier tests that reach it would have left such state too.
        before = (
            history & self._baseline.with_writers(mask_of([culprit]) | writers & history)
            if writers & history
            else 0
        )
        faithful = ordered or not (before or writers & mask_of(failure.tests[:-1]))
        if faithful and self._echo_suffices(trial, failure):
            return self._killed(failure)

        same = self._up_to(trial, failure, ordered)
        if failure.seconds > _LONG and ordered and culprit in self._stalls:
            # It has stalled there before, and that is repetition enough for so long a wait.
            return self._if_control_passes(same, failure, ordered, afresh=True)
        if self._shortcuts and culprit != UNKNOWN and not self._steadiness.dependent >> culprit & 1:
            short = self._alone([*indices_of(before), culprit])
            grace = None if ordered else _ORDERED_GRACE
            second = self._lane.run(dataclasses.replace(short, grace=grace))
            again = second.report
            if _alike(again, failure) and (ordered or not again.spilt):
                if self._echo_suffices(short, again):
                    return self._killed(again)
                if (verdict := self._if_control_passes(short, again, ordered=False)) or not ordered:
                    return verdict
            elif not ordered:
                if again.ending.failed and UNKNOWN < again.culprit < culprit:
                    return self._confirm(short, second, ordered=False)
                if faithful and len(failure.tests) == 1 and again.ending is Ending.PASSED:
                    self._steadiness.unsteady(self._lane, short)
                return None
        elif not ordered and culprit != UNKNOWN:
            return None

        # A failure that needs its whole history is the easier to mistake for a flaky test's.
        times = 2 if self._shortcuts and failure.tests and failure.seconds < _LONG else 1
        if all(_alike(self._lane.run(same).report, failure) for _ in range(times)):
            return self._if_control_passes(same, failure, ordered, times)
        if self._steadiness.unsteady(self._lane, same) is not Unmutated.FLAKY and ordered:
            self._doubts[culprit] = f"{_name(failure)} {SOME_RUNS}"
        return None

    def _chancy(self, report: Report) -> int:
        tests = (self._target.covering | mask_of([report.culprit])) & self._baseline.random
        return tests & ~self._steadiness.flaky & ~between(0, self._first)

    def _every_throw(self, report: Report, caught: bool) -> bool:
        """Whether the tests that draw random numbers, taken together, end so time after time."""
        if not (chancy := self._chancy(report)):
            return True
        culprit = mask_of([report.culprit])
        sure = caught and culprit != chancy and self._throws(culprit, caught)
        return sure or self._throws(chancy, caught)

    def _throws(self, chancy: int, caught: bool) -> bool:
        tests = self._baseline.with_writers(chancy) & ~between(0, self._first)
        trial = self._reusing(self._alone(list(indices_of(tests))))
        # A throw that stalls has not passed, and that is all that a kill asks of it.
        trial = dataclasses.replace(trial, grace=_GUESS_GRACE if caught else None)
        throws = min(int(_THROWING_SECONDS / (self._baseline.cost(tests) + 0.01)) + 2, _MOST_THROWS)
        runs = (self._lane.run(trial).report.ending for _ in range(throws))
        return all(
            ending is Ending.UNFIT or (ending is not Ending.PASSED) == caught for ending in runs
        )

    def _reusing(self, trial: Trial) -> Trial:
        reuse = self._swapping and not (trial.on_disk or self._target.in_fixture)
        return dataclasses.replace(trial, reuse=reuse)

    def _echo_suffices(self, trial: Trial, failure: Report) -> bool:
        """Whether the runs made inside the trial's own process confirm the failure."""
        if not (failure.echoed and failure.reached):
            return False
        if self._swapping:
            return True
        # An imported mutant cannot be taken out again, so its control is another process.
        if trial.collect is None or sorted(failure.tests) != list(failure.tests):
            return False
        ran = dataclasses.replace(trial, tests=failure.tests)
        unmutated, control = self._steadiness.control(self._lane, ran)
        return unmutated is Unmutated.PASSES and control.echoed

    def _if_control_passes(
        self, trial: Trial, failure: Report, ordered: bool, times: int = 1, afresh: bool = False
    ) -> Verdict | None:
        unmutated, control = self._steadiness.control(self._lane, trial, times, afresh)
        if unmutated is Unmutated.FAILS and ordered:
            if trial.tests is None:
                raise Unsuitable(f"{_name(control)} fails with no mutant: {control.message}")
            self._whole = True
        if unmutated is not Unmutated.PASSES:
            return None
        waited_out = failure.ending is Ending.TIMEOUT and failure.seconds > self._limit
        if waited_out and limit_for(control.seconds) > 1.5 * self._limit:
            # The machine has become slower than it was for the baseline.
            self._limit = limit_for(control.seconds)
            return None
        by_reader = mask_of(failure.tests) & self._target.readers
        if failure.reached or (by_reader if self._swapping else self._target.read):
            return self._killed(failure)
        if self._swapping:
            raise Unsuitable("a test failed before the swapped code ran")
        if not ordered:
            return None
        # With the file on disk, a failure that repeats is the suite's answer however it came about,
        # if the mutant could not even be compiled.
        if "SyntaxError" in failure.message or "SyntaxWarning" in failure.message:
            return self._killed(failure)
        self._doubts[failure.culprit] = f"{_name(failure)} fails although the mutant never ran"
        return None

    def _alone(self, tests: list[int]) -> Trial:
        collect = None if self._swapping else self._baseline.setting_up
        on_disk = bool(mask_of(tests) & (self._baseline.spawning | self._target.readers))
        return self._trial(tuple(tests), collect=collect, on_disk=on_disk)

    def _ordered(self, passing_over: list[int]) -> Trial:
        target, steadiness = self._target, self._steadiness
        ignore = steadiness.flaky | mask_of([*self._doubts, *passing_over])
        needed = self._baseline.with_writers(target.covering)
        needed &= between(self._first, len(self._baseline.tests))
        rest = between(self._first, len(self._baseline.tests)) & ~needed
        whole = self._whole or needed & steadiness.dependent
        if whole or self._baseline.cost(rest) < _NOT_WORTH_SKIPPING:
            return self._trial(None, ignore=indices_of(ignore), finish=True)
        return self._trial(indices_of(needed), ignore=indices_of(ignore), widen=True, finish=True)

    def _up_to(self, trial: Trial, failure: Report, ordered: bool) -> Trial:
        """The trial that runs just what ran before `failure`."""
        if trial.tests is None:
            return trial
        # No test is needed to fail at collection, but the files that hold them are.
        tests = failure.tests or trial.tests
        finish = ordered and failure.culprit == UNKNOWN
        return dataclasses.replace(
            trial, tests=tests, widen=False, finish=finish, grace=None, reuse=False
        )

    def _trial(self, tests: tuple[int, ...] | None, **more: object) -> Trial:
        target = self._target
        edit = target.edit if self._swapping else dataclasses.replace(target.edit, padding="")
        trial = Trial(self._point, edit, tests=tests, echo=True, limit=self._limit)
        more["unprobed"] = target.unprobed
        more["on_disk"] = more.get("on_disk", True) or target.reloaded
        return dataclasses.replace(trial, reloaded=target.reloaded, **more)  # type: ignore[arg-type]

    def _killed(self, failure: Report) -> Verdict:
        if failure.culprit != UNKNOWN:
            self._ranking.killed(self._target, failure.culprit)
        fate = Fate.TIMEOUT if failure.ending is Ending.TIMEOUT else Fate.KILLED
        verdict = self._verdict(fate, failure.message, ran=mask_of(failure.tests))
        known = failure.culprit != UNKNOWN
        killer = self._baseline.tests[failure.culprit].id if known else _name(failure)
        return dataclasses.replace(verdict, killer=killer, ending=failure.ending)

    def _verdict(self, fate: Fate, reason: str = "", ran: int = 0) -> Verdict:
        target, seconds = self._target, time.monotonic() - self._began
        return Verdict(
            fate,
            reason,
            covering=target.reaching,
            ran=ran,
            on_import=target.on_import,
            seconds=seconds,
            entered=self._lane.entered,
            swapped=self._swapping,
        )


def _alike(report: Report, failure: Report) -> bool:
    caught = report.ending.failed or report.ending is Ending.TIMEOUT
    return caught and report.culprit == failure.culprit


def _name(report: Report) -> str:
    return report.culprit_id or "collection"
