"""Sharing jobs among lanes, each of which only moves forward through the suite."""

import bisect
import contextlib
import itertools
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from refute.core import child
from refute.engine.lane import Lane
from refute.worker.messages import START, Point, Stage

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
            self._staff()

    def allow(self, most_lanes: int) -> None:
        with self._changed:
            self._most_lanes = most_lanes
            self._staff()

    def drain(self, timeout: float) -> bool:
        """Wait for every job to be done, and say whether it is. Raises what a job raised."""
        with self._changed:
            self._changed.wait_for(lambda: self._error or not (self._queue or self._busy), timeout)
            if self._error:
                raise self._error
            return not (self._queue or self._busy)

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """No lane takes a job meanwhile, so each chooses among all that are added."""
        with self._changed:
            yield

    def stop(self) -> None:
        """From now on no job starts, and none that is running reports anything."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def close(self) -> None:
        self.stop()
        for thread in list(self._threads):
            while thread.is_alive():
                if self._busy:
                    child.end_all()
                thread.join(0.05)

    def _staff(self) -> None:
        wanted = min(self._jobs + len(self._asleep), len(self._queue) + len(self._busy))
        while len(self._threads) < min(wanted, self._most_lanes) and not self._closed:
            # Lanes that start apart do not all pause at the same points, and a mutant that makes
            # a test wait is found while there is still other work to do.
            start = Point(Stage.TEST) if len(self._threads) % 2 else START
            self._threads.append(threading.Thread(target=self._serve, args=[start], daemon=True))
            self._threads[-1].start()
        self._changed.notify_all()

    def _serve(self, start: Point) -> None:
        lane = None
        try:
            while job := self._take(lane.position if lane else start):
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
            self._staff()
