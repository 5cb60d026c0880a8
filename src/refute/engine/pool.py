"""Sharing jobs among lanes, each of which only moves forward through the suite."""

import bisect
import itertools
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from refute.core import child
from refute.engine.lane import Lane
from refute.worker.messages import START, Point

Work = Callable[[Lane], None]


@dataclass(order=True)
class _Job:
    point: Point
    number: int
    work: Work = field(compare=False)


class Pool:
    """At most `jobs` lanes compute at once. One whose trial is asleep, waiting out some timeout
    of a test's own, gives up its turn, as long as there are fewer than `most_lanes`."""

    def __init__(self, new_lane: Callable[[], Lane], jobs: int, most_lanes: int) -> None:
        self._new_lane, self._jobs, self._most_lanes = new_lane, jobs, most_lanes
        self._queue: list[_Job] = []
        self._numbers = itertools.count()
        self._changed = threading.Condition()
        self._threads: list[threading.Thread] = []
        self._busy: set[threading.Thread] = set()
        self._asleep: set[threading.Thread] = set()
        self._closed = False
        self._error: BaseException | None = None

    def add(self, point: Point, work: Work) -> None:
        with self._changed:
            bisect.insort(self._queue, _Job(point, next(self._numbers), work))
            self._changed.notify_all()

    def drain(self) -> None:
        """Return once every job, and every job that they add, is done. Raises what a job raised."""
        with self._changed:
            while (self._queue or self._busy) and not self._error:
                self._staff()
                self._changed.wait(0.5)
        if self._error:
            raise self._error

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            while thread.is_alive():
                if self._busy:
                    child.end_all()
                thread.join(0.05)

    def _staff(self) -> None:
        wanted = min(self._jobs + len(self._asleep), len(self._queue) + len(self._busy))
        while len(self._threads) < min(wanted, self._most_lanes):
            self._threads.append(threading.Thread(target=self._serve, daemon=True))
            self._threads[-1].start()

    def _serve(self) -> None:
        lane = None
        try:
            while job := self._take(lane.position if lane else START):
                if lane is None:
                    lane = self._new_lane()
                    lane.on_asleep = self._fell_asleep
                    lane.stopped = lambda: self._closed
                job.work(lane)
        except BaseException as error:
            with self._changed:
                self._error = self._error or error
                self._changed.notify_all()
        finally:
            if lane:
                lane.close()

    def _take(self, position: Point) -> _Job | None:
        me = threading.current_thread()
        with self._changed:
            if self._busy == {me} and not self._queue:
                self._changed.notify_all()
            self._busy.discard(me)
            self._asleep.discard(me)
            while not (self._closed or self._error):
                if self._queue and len(self._busy - self._asleep) < self._jobs:
                    self._busy.add(me)
                    ahead = bisect.bisect_left(self._queue, position, key=lambda job: job.point)
                    return self._queue.pop(ahead if ahead < len(self._queue) else 0)
                self._changed.wait()
            return None

    def _fell_asleep(self) -> None:
        with self._changed:
            self._asleep.add(threading.current_thread())
            self._changed.notify_all()
