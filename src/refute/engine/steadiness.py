"""Unmutated runs: whether the tests that failed with a mutant pass without it, every time."""

import dataclasses
import enum
import threading
from collections.abc import Iterable

from refute.core.errors import CannotCheck
from refute.engine.baseline import Baseline
from refute.engine.lane import Lane, Run
from refute.engine.masks import between, mask_of
from refute.worker.messages import START, UNKNOWN, Ending, Report, Stage, Trial

_REPEATS = 6


class Unmutated(enum.Enum):
    PASSES = "passes"
    FLAKY = "flaky"
    """A test failed, and has been set aside."""
    FAILS = "fails"
    """It fails every time in these conditions, so they are not the suite's own."""


class Steadiness:
    def __init__(self, baseline: Baseline, remember: bool) -> None:
        """`remember` lets one passing run stand for later ones in just the same conditions."""
        self.flaky = mask_of(baseline.flaky)
        self.dependent = 0
        """Tests that fail unless all the tests before them run."""
        self._baseline, self._remember = baseline, remember
        self._passed: dict[tuple[object, ...], Report] = {}
        self._lock = threading.Lock()

    def set_aside(self, tests: Iterable[int]) -> None:
        with self._lock:
            self.flaky |= mask_of(tests)

    def denials(self, run: Run) -> list[str]:
        unusual = {event for event in run.events if event.denied} - self._baseline.usual_denials
        return sorted(event.describe() for event in unusual)

    def control(
        self, lane: Lane, trial: Trial, times: int = 1, afresh: bool = False
    ) -> tuple[Unmutated, Report]:
        """Run `trial` without its fault. Afresh or repeatedly, it is never remembered."""
        plain = dataclasses.replace(
            trial,
            edit=None,
            files={},
            widen=False,
            grace=None,
            reuse=False,
            echo=trial.collect is not None,
        )
        key = self._state_at(plain), plain.tests, plain.collect, plain.ignore, plain.finish
        if times == 1 and not afresh and key in self._passed:
            return Unmutated.PASSES, self._passed[key]
        for done in range(times):
            report = self._run(lane, plain)
            if report.ending is not Ending.PASSED:
                return self._look_into(lane, plain, report, passed_before=done > 0), report
        if self._remember:
            self._passed[key] = dataclasses.replace(report, tests=())
        return Unmutated.PASSES, report

    def _state_at(self, trial: Trial) -> object:
        """Points between which no test leaves anything that these tests could see are alike."""
        if trial.point.stage is not Stage.TEST or trial.tests is None:
            return trial.point
        return self._baseline.writers(mask_of(trial.tests)) & between(0, trial.point.index)

    def unsteady(self, lane: Lane, trial: Trial) -> Unmutated:
        """Look harder, since a failure did not repeat."""
        return self.control(lane, trial, _REPEATS)[0]

    def _look_into(
        self, lane: Lane, plain: Trial, failure: Report, passed_before: bool
    ) -> Unmutated:
        if failure.ending is Ending.UNFIT or failure.culprit == UNKNOWN:
            return Unmutated.FAILS
        # The baseline passed from a fresh interpreter with every test before this one.
        like_baseline = plain.point == START and plain.tests is None
        repeats = 1 if failure.ending is Ending.TIMEOUT else 3
        varies = (self._run(lane, plain).culprit != failure.culprit for _ in range(repeats))
        if passed_before or like_baseline or any(varies):
            self.set_aside([failure.culprit])
            return Unmutated.FLAKY
        with self._lock:
            self.dependent |= 1 << failure.culprit
        return Unmutated.FAILS

    def _run(self, lane: Lane, plain: Trial) -> Report:
        run = lane.run(plain)
        if run.report.ending is not Ending.PASSED and (denied := self.denials(run)):
            raise CannotCheck(
                "control-denied",
                f"With no mutant, {run.report.culprit_id or 'the suite'} fails in the sandbox, "
                f"which did not let it {', '.join(denied[:3])}. Mutants may write and connect "
                "only where the first run did, and never in a folder above the project.",
                next="Use pytest's tmp_path, or list the place under `writable` in refute.toml.",
            )
        return run.report
