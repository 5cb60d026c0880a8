"""Counting verdicts as they come, for the progress display."""

import threading

from refute.core.context import Progress
from refute.engine.survey import Probed
from refute.engine.verdict import Fate, Verdict


class Tally:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._fates: dict[str, Fate] = {}
        self._missed = 0
        self._lock = threading.Lock()

    def count(self, probed: Probed, verdict: Verdict) -> None:
        with self._lock:
            before = self._fates.get(probed.mutant.id, Fate.KILLED)
            self._fates[probed.mutant.id] = verdict.fate
            self._missed += before.caught - verdict.fate.caught
            self._progress.advance(len(self._fates), f"{self._missed} not caught")
