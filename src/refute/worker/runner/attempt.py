"""One trial, inside its forked child: run the tests, say how it went, and exit."""

from __future__ import annotations

import os
import resource
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NoReturn

from ..channel import Channel, Closed
from ..messages import OPAQUE, UNKNOWN, Ending, Report, Stage, Trial
from . import items, stuck
from .clock import now
from .swap import Swap

if TYPE_CHECKING:
    from .recorder import Recorder
    from .server import Runner

_ECHO_BELOW = 0.05
"""A slower test is repeated in a new child, where its unmutated run can be shared."""
_LARGEST_FILE = 4 << 30
_LONGEST_MESSAGE = 300
_SHUTDOWN = "the end of the test session"

Failure = tuple[Ending, str]


class Attempt:
    def __init__(
        self, runner: Runner, trial: Trial, swap: Swap, out: Channel, recorder: Recorder | None
    ) -> None:
        self.trial = trial
        self.recorder = recorder
        self.failure: Failure | None = None
        """The first failure of the test that is running."""
        self._runner, self._swap, self._out = runner, swap, out
        self._known, self._progress = runner.known, runner.progress
        self._pid = os.getpid()
        self._cause: Failure | None = None
        self._reached_lately = False
        self.wanted = self._wanted()
        if recorder is None:
            _cap(resource.RLIMIT_DATA, runner.setup.memory_mb << 20)
            _cap(resource.RLIMIT_FSIZE, _LARGEST_FILE)
        if trial.edit or trial.files:
            stuck.look_when_asked(runner.setup.tree, lambda why: self.end(Ending.TIMEOUT, why))
        self._use(mutant=True)

    def _wanted(self) -> frozenset[str] | None:
        """The ids of the files, classes and functions to collect, or None for all."""
        if self.trial.collect is None:
            return None
        wanted = set(self.trial.collect)
        for index in self.trial.tests or ():
            parts = items.stem(self._known.ids[index]).split("::")
            wanted.update("::".join(parts[: length + 1]) for length in range(len(parts)))
        return frozenset(wanted)

    def _use(self, mutant: bool) -> None:
        for function, original, mutated in self._swap:
            function.__code__ = mutated if mutant else original

    def run_tests(self, session: Any, by_index: dict[int, Any]) -> None:
        for index, item, following in self._plan(session, by_index):
            if index in self.trial.ignore and not self._known.traces[index]:
                continue
            if self.recorder:
                self.recorder.before(item)
            began = now()
            failure = self._run(index, item, following, is_test=True)
            if self.recorder:
                self.recorder.after(item, now() - began)
            elif failure and index not in self.trial.ignore:
                self._failed(failure, index, item, following, now() - began)
            if session.shouldfail:
                raise session.Failed(session.shouldfail)
            if session.shouldstop:
                raise session.Interrupted(session.shouldstop)
        if not self.trial.finish:
            self.end(Ending.PASSED)
        self.shutting_down()

    def _plan(self, session: Any, by_index: dict[int, Any]) -> Iterator[tuple[int, Any, Any]]:
        """Each test to run, with the one that follows it in the whole suite."""
        trial, count = self.trial, len(self._known.ids)
        if trial.tests is None and not len(by_index) == len(session.items) == count:
            # The edit changed what is collected, or there is no baseline yet.
            index_of = {id(item): index for index, item in by_index.items()}
            for item, following in zip(session.items, [*session.items[1:], None], strict=False):
                yield index_of.get(id(item), UNKNOWN), item, following
            return
        first = trial.point.index if trial.point.stage is Stage.TEST else 0
        order = list(range(first, count) if trial.tests is None else trial.tests)
        if any(index not in by_index for index in order):
            self.end(Ending.UNFIT, "a test of the baseline was not collected")
        watch = self._runner.watch if trial.widen else None
        if watch:
            watch.forked()
        order.reverse()
        while order:
            index = order.pop()
            upcoming = order[-1] if order else count
            following = by_index.get(index + 1 if trial.collect is None else upcoming)
            yield index, by_index[index], following
            expected = self._known.traces[index] if watch else ""
            if watch and (expected or upcoming != index + 1):
                trace, reached, self._reached_lately = watch.trace(), self._reached_lately, False
                if reached and (trace != expected or trace == OPAQUE):
                    order, watch = list(range(count - 1, index, -1)), None

    def _run(self, index: int, item: Any, following: Any, is_test: bool = False) -> Failure | None:
        usual = self._known.seconds[index] if index != UNKNOWN else self._known.startup
        self._progress.step(index, item.nodeid, usual, is_test)
        self.failure = None
        if self.recorder is None:
            # Pytest's account of a failure costs more than most tests do.
            item.repr_failure = item._repr_failure_py = self._note_exception
            self._cause = None
        session, globs = item.session, _doctest_globals(item)
        failed, kept = session.testsfailed, dict(globs)
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if os.getpid() != self._pid:
            os._exit(0)  # The test forked, and its child ran on.
        if self.recorder is None:
            if session.testsfailed > failed:
                self.failed("")
            session.testsfailed = failed
            if self._runner.marks.take():
                self._reached_lately = self._progress.reached = True
        if self.failure:
            globs.update(kept)
        return self.failure

    def _note_exception(self, info: Any, *_: Any, **__: Any) -> str:
        kind = info.type.__name__
        try:
            text = f"{kind}: {info.value}"
        except BaseException:
            text = kind
        if kind == "DocTestFailure":
            example = info.value.example
            text = f"{example.source.strip()} gave {info.value.got.strip()}"
        asserted = issubclass(info.type, AssertionError) or kind in ("Failed", "DocTestFailure")
        self._cause = Ending.ASSERTION if asserted else Ending.EXCEPTION, text[:_LONGEST_MESSAGE]
        return text

    def failed(self, message: str) -> None:
        if self.failure is None and self.recorder is None:
            self.failure = self._cause or (Ending.ASSERTION, message[:_LONGEST_MESSAGE])

    def _failed(self, failure: Failure, index: int, item: Any, following: Any, took: float) -> None:
        report = self._report(*failure)
        if self.trial.echo and self._swap and max(took, self._known.seconds[index]) < _ECHO_BELOW:
            self._send(report, more=True)
            if self._run(index, item, following):
                self._use(mutant=False)
                _forget_failed_subtests(item)
                report = replace(report, echoed=not self._run(index, item, following))
        self._send(report)
        os._exit(0)

    def shutting_down(self) -> None:
        self._progress.step(UNKNOWN, _SHUTDOWN, self._known.startup)

    def exited(self, status: int, message: str) -> NoReturn:
        if status == 0:
            self.end(Ending.PASSED)
        self.end(Ending.CRASH, f"pytest exited with status {status}. {message}".strip())

    def end(self, ending: Ending, message: str = "", where: str | None = None) -> NoReturn:
        report = self._report(ending, message)
        self._send(report if where is None else replace(report, culprit_id=where))
        os._exit(0)

    def _report(self, ending: Ending, message: str) -> Report:
        index, name, _, _ = self._progress.current()
        if ending is Ending.PASSED:
            index, name = UNKNOWN, ""
        record = self.recorder.finish() if self.recorder else None
        tests = self._progress.tests()
        return Report(ending, message, tests, index, name, self._progress.reached, record=record)

    def _send(self, report: Report, more: bool = False) -> None:
        try:
            if os.getpid() == self._pid:
                self._out.send(report.to_wire() | {"more": more})
        except Closed:
            os._exit(1)


def _cap(what: int, most: int) -> None:
    soft, hard = resource.getrlimit(what)
    if soft == resource.RLIM_INFINITY or soft > most:
        try:
            resource.setrlimit(what, (most, hard))
        except (ValueError, OSError):  # macOS refuses some limits.
            return


def _doctest_globals(item: Any) -> dict[str, Any]:
    """A doctest empties these when it ends, and needs them to run again."""
    return getattr(getattr(item, "dtest", None), "globs", None) or {}


def _forget_failed_subtests(item: Any) -> None:
    """Pytest would fail the test once more for the subtests that failed in its earlier runs."""
    key = getattr(sys.modules.get("_pytest.subtests"), "failed_subtests_key", None)
    if key is not None and key in item.config.stash:
        item.config.stash[key].pop(item.nodeid, None)
