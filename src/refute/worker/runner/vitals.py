"""What the kernel says a trial is doing. Without `/proc`, each answer is the cautious one."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable

from .clock import nap

_FUTEX = {"x86_64": "202", "aarch64": "98"}.get(os.uname().machine)
_WAITS = (0, 9)  # FUTEX_WAIT and FUTEX_WAIT_BITSET.
_TIMER_SIGNALS = sum(1 << (number - 1) for number in (signal.SIGALRM, signal.SIGVTALRM))


class Vitals:
    def __init__(self, pid: int) -> None:
        self._folder = f"/proc/{pid}"
        self._queued: float | None = None

    def queued_since_last_call(self) -> float:
        fields = self._read("schedstat").split()
        before, self._queued = self._queued, int(fields[1]) / 1e9 if fields else 0.0
        return max(self._queued - before, 0.0) if before is not None else 0.0

    def running(self) -> bool:
        """Whether it is computing, with the main thread where a signal would not disturb it."""
        if self._state(".") == "R":
            return True
        on_a_lock = self._read("syscall").partition(" ")[0] == _FUTEX
        return on_a_lock and any(self._state(task) == "R" for task in self._tasks())

    def _state(self, task: str) -> str:
        return self._read(f"{task}/stat").rpartition(") ")[2][:1]

    def _tasks(self) -> list[str]:
        try:
            return [f"task/{name}" for name in os.listdir(f"{self._folder}/task")]
        except OSError:
            return []

    def asleep(self) -> bool:
        return self._still(lambda task: self._state(task) == "S")

    def deadlocked(self) -> bool:
        """Whether every thread waits on a lock with no timeout, and nothing else could wake one."""
        caught = self._read("status").partition("SigCgt:")[2].split()[:1]
        if not caught or int(caught[0], 16) & _TIMER_SIGNALS:
            return False
        return self._still(self._waits_for_ever)

    def _waits_for_ever(self, task: str) -> bool:
        call = self._read(f"{task}/syscall").split()
        if len(call) < 5 or call[0] != _FUTEX:
            return False
        return int(call[2], 16) & 0x7F in _WAITS and int(call[4], 16) == 0

    def _still(self, holds: Callable[[str], bool]) -> bool:
        """Whether `holds` of every thread, twice, with none having run between and no child."""
        looks = []
        for _ in range(2):
            tasks = self._tasks()
            if not all(map(holds, tasks)) or any(self._read(f"{t}/children") for t in tasks):
                return False
            looks.append([self._read(f"{task}/schedstat") for task in tasks])
            nap(0.005)
        return looks[0] == looks[1] and all(looks[0]) and bool(looks[0])

    def _read(self, name: str) -> str:
        try:
            fd = os.open(f"{self._folder}/{name}", os.O_RDONLY)
        except OSError:
            return ""
        try:
            return os.read(fd, 8192).decode("ascii", "replace")
        except OSError:
            return ""
        finally:
            os.close(fd)
