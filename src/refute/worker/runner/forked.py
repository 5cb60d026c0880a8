"""A forked child, as the runner holds it."""

from __future__ import annotations

import contextlib
import os
import signal
from dataclasses import dataclass

from ..channel import Channel
from ..messages import Known, Stage, Trial


@dataclass
class Forked:
    """After a trial that left it just as it was, a child may stay to make the next guess.

    That saves the fork and the copying of pages, which cost many times what a quick test does.
    """

    pid: int
    channel: Channel
    index: int
    """The test before which it was forked."""
    stays: bool = False

    def can_take(self, trial: Trial, known: Known) -> bool:
        point = trial.point
        if not trial.reuse or point.stage is not Stage.TEST or point.index < self.index:
            return False
        return not any(known.traces[self.index : point.index])

    def end(self) -> None:
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                kill(self.pid, signal.SIGKILL)
        with contextlib.suppress(ChildProcessError):  # It died while idle, and has been reaped.
            os.waitpid(self.pid, 0)
        self.channel.close()
