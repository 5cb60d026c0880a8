"""Waiting for a forked trial: its report, its crash, or the end of its time."""

from __future__ import annotations

import dataclasses
import os
import signal

from ..channel import Channel, Closed
from ..messages import ASLEEP, Ending, Report, Trial
from ..probes.marks import Marks
from . import stuck
from .clock import nap, now
from .forked import Forked
from .progress import Progress
from .vitals import Vitals

USUAL_TIMES = 4
"""A step is overdue once it has taken this many times its usual duration, and a little more."""
_LITTLE_MORE = 0.02
_ASLEEP_AFTER = 0.04
_ECHO_GRACE = 0.2
_LONGEST_TICK = 0.25
_HELD_BACK = 0.2
_HEARTBEAT = 5.0
# In a long suite, one test need not be given the time of the whole.
_STEP_LIMIT, _STEP_TIMES = 30.0, 50


def supervise(
    child: Forked, trial: Trial, progress: Progress, marks: Marks, engine: Channel
) -> Report:
    """Sets `child.stays` if it is waiting for another trial. Otherwise the caller must end it."""
    began, child.stays = now(), False
    report = _Wait(child, trial, progress, engine).report()
    reached = bool(marks.take()) or report.reached or progress.was_reached()
    return dataclasses.replace(report, reached=reached, seconds=now() - began)


class _Wait:
    def __init__(self, child: Forked, trial: Trial, progress: Progress, engine: Channel) -> None:
        self._forked, self._engine = child, engine
        self._pid, self._child = child.pid, child.channel
        self._trial, self._progress = trial, progress
        self._provisional: Report | None = None
        self._vitals = Vitals(child.pid)
        self._spent = self._step_from = self._step_began = self._next_look = 0.0
        self._beat = now()
        self._told_asleep = False

    def report(self) -> Report:
        tick, open_ = 0.01, True
        while True:
            before = now()
            try:
                message = self._child.receive(tick) if open_ else nap(0.001)
            except Closed:
                message, open_ = None, False
            if message is not None:
                more, self._forked.stays = message.pop("more"), message.pop("stays")
                self._provisional = Report.from_wire(message)
                if not more:
                    return self._provisional
            elif (death := self._death()) is not None:
                # Its report may have come since the last look.
                if open_ and self._child.ready():
                    continue
                return self._provisional or self._here(Ending.CRASH, death)
            elif verdict := self._overdue(min(now() - before, _LONGEST_TICK)):
                return self._provisional or verdict
            brief = self._spent - self._step_from < 0.5 or self._progress.is_idling()
            tick = 0.01 if brief else 0.05

    def _death(self) -> str | None:
        """How the child ended, if it has. It stays a zombie, so that its id is not reused."""
        ended = os.waitid(os.P_PID, self._pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        if ended is None:
            self._reap_orphans()
            return None
        if ended.si_code == os.CLD_EXITED:
            return f"the process exited with status {ended.si_status} before the tests ended"
        return f"the process was ended by signal {ended.si_status}"

    def _reap_orphans(self) -> None:
        """We adopt them, and a test may be waiting for one to be gone."""
        while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if ended.si_pid == self._pid:
                return
            os.waitpid(ended.si_pid, 0)

    def _overdue(self, elapsed: float) -> Report | None:
        # Time in the queue for a processor does not count, so a busy machine makes no timeouts.
        self._spent += elapsed - self._vitals.queued_since_last_call()
        _, _, began, usual = self._progress.current()
        if began != self._step_began:
            self._step_began, self._step_from, self._next_look = began, self._spent, _LITTLE_MORE
        if now() - self._beat > _HEARTBEAT:
            self._beat = now()
            self._engine.send({})

        taken = self._spent - self._step_from
        over = taken - USUAL_TIMES * usual
        if self._spent > self._trial.limit:
            return self._here(Ending.TIMEOUT, f"still running after {self._spent:.0f} s")
        if self._trial.record:
            return None
        if taken > _STEP_LIMIT + _STEP_TIMES * usual:
            return self._here(Ending.TIMEOUT, f"still running after {taken:.0f} s")
        if over > self._next_look and (self._trial.edit or self._trial.files):
            self._next_look = 2.5 * over
            if self._vitals.deadlocked():
                return self._here(Ending.TIMEOUT, "every thread waits for a lock, for ever")
            if self._vitals.running():
                os.kill(self._pid, stuck.SIGNAL)
                return None
        grace = _ECHO_GRACE if self._provisional else self._trial.grace
        if grace is not None and over > grace:
            return self._here(Ending.SLOW, "")
        idling = self._progress.is_idling()
        if idling and grace is None:
            self._hold_back()
        if over > _ASLEEP_AFTER and not self._told_asleep and (idling or self._vitals.asleep()):
            if grace is not None:
                return self._here(Ending.SLOW, ASLEEP)
            self._told_asleep = True
            self._engine.send({"asleep": True})
        return None

    def _hold_back(self) -> None:
        """The test's own timeout runs out just as soon, and other trials get the processor."""
        os.kill(self._pid, signal.SIGSTOP)
        nap(_HELD_BACK)
        os.kill(self._pid, signal.SIGCONT)
        self._spent += _HELD_BACK

    def _here(self, ending: Ending, message: str) -> Report:
        index, name, _, _ = self._progress.current()
        return Report(ending, message, self._progress.tests(), index, name)
