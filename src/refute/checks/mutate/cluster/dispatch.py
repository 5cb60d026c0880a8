"""Keeping every worker busy until the mutants are judged, whoever comes or goes meanwhile."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from refute.checks.mutate.cluster import parcel
from refute.checks.mutate.cluster.backlog import Backlog, batch_size
from refute.checks.mutate.cluster.connection import Connection, Future
from refute.checks.mutate.cluster.seat import Seat
from refute.checks.mutate.combine import known_as
from refute.checks.mutate.run import MutationRun
from refute.checks.mutate.session import Session
from refute.checks.mutate.wire import run_from_json
from refute.engine.verdict import Fate
from refute.worker.channel import Message

_TICK, _ROLL_CALL_SECONDS, _LEAVING_SECONDS = 0.02, 0.5, 10
_MOST_SEATINGS = 3


@dataclass
class _Worker:
    address: str
    name: str
    seat: Seat
    threads: int
    part: MutationRun | None = None
    """None until its baseline is in."""
    mutants: set[str] = field(default_factory=set)
    batch: list[str] = field(default_factory=list)
    began: float = 0.0
    pace: float | None = None


class Dispatch:
    def __init__(
        self,
        connection: Connection,
        session: Session,
        job: parcel.Job,
        ordered: Sequence[str],
        on_tried: Callable[[str, Fate], None],
    ) -> None:
        self.parts: dict[str, MutationRun] = {}
        """What each worker found in the batches that it finished."""
        self.unfit: dict[str, str] = {}
        """Why a worker was not used, by its address."""
        self.lost: list[str] = []
        """A sentence for each loss."""
        self.served = False
        """Whether any worker was ever fit to take a batch."""
        self.alone = bool(session.campaign.shared)
        """The tests use something outside their copy, so that two workers could clash over it."""
        self.flaky = set(session.run.flaky)
        self._backlog = Backlog(ordered)
        self._connection, self._session, self._job = connection, session, job
        self._on_tried = on_tried
        self._tree = connection.share(parcel.pack(session.workspace.scratch.template))
        self._workers: dict[str, _Worker] = {}
        self._seatings: Counter[str] = Counter()
        self._leaving: list[tuple[str, Future]] = []
        self._until = math.inf

    def run(self, until: float | None) -> None:
        """Returns when the backlog is empty, time is up, or no worker can take what is left."""
        self._until = math.inf if until is None else until
        called = staffed = time.monotonic()
        try:
            while self._busy() or (self._backlog and time.monotonic() < self._until):
                for worker in list(self._workers.values()):
                    if worker.address in self._workers:
                        self._attend(worker)
                if (now := time.monotonic()) > called + _ROLL_CALL_SECONDS or not self._workers:
                    called = now
                    if not self._call_the_roll():
                        return
                if self._workers:
                    staffed = time.monotonic()
                if self._stuck(time.monotonic() - staffed):
                    return
                time.sleep(_TICK)
        finally:
            self._dismiss_all()

    def _busy(self) -> bool:
        return any(worker.batch for worker in self._workers.values())

    def _stuck(self, seconds_unstaffed: float) -> bool:
        if self._workers:
            idle = all(worker.part and not worker.batch for worker in self._workers.values())
            return idle and not any(map(self._hand_out, self._workers.values()))
        # A lost worker is often restarted. One that is unfit stays so.
        all_unfit = bool(self.unfit) and not self.lost
        return all_unfit or seconds_unstaffed > self._connection.patience

    def _call_the_roll(self) -> bool:
        present = self._connection.workers()
        if present is None:
            self.lost.append(f"The scheduler at {self._connection.address} was lost.")
            self._workers.clear()
            return False
        for worker in list(self._workers.values()):
            if worker.address not in present:
                self._lose(worker, "it left the cluster")
        for address, threads in present.items():
            if self.alone and self._workers:
                break
            wanted = address not in self._workers and address not in self.unfit
            if wanted and self._seatings[address] < _MOST_SEATINGS:
                self._seatings[address] += 1
                name = f"worker {address}" + " again" * (self._seatings[address] - 1)
                seat = Seat(self._connection, address, threads, self._job, self._tree)
                self._workers[address] = _Worker(address, name, seat, threads)
        return True

    def _attend(self, worker: _Worker) -> None:
        for message in worker.seat.hear():
            if "tried" in message:
                self._on_tried(message["tried"], Fate(message["fate"]))
            elif "judged" in message:
                self._take_in(worker, run_from_json(message["judged"]))
            elif "lost" in message:
                self._lose(worker, message["lost"])
                return
            elif why := message.get("unfit") or self._difference(message):
                self.unfit[worker.address] = why
                self._dismiss(worker)
                return
            else:
                worker.part = run_from_json(message["ready"])
                worker.mutants, self.served = set(message["mutants"]), True
                if message["shared"]:
                    self.alone = True
                    for other in [each for each in self._workers.values() if each is not worker]:
                        self._dismiss(other)
        if not worker.batch:
            self._hand_out(worker)

    def _difference(self, ready: Message) -> str | None:
        """Why this worker's verdicts could not stand for this machine's."""
        ours = self._session.workspace.project.interpreter.version[:2]
        if tuple(ready["python"]) != ours:
            return "it has Python {}.{}, and this machine {}.{}".format(*ready["python"], *ours)
        here, there = parcel.suite_of(self._session), Counter[str](ready["suite"])
        if fewer := here - there:
            return f"it skips or lacks tests that run here, as {min(fewer)}"
        if more := there - here:
            return f"it runs tests that do not run here, as {min(more)}"
        return None

    def _hand_out(self, worker: _Worker) -> bool:
        left = self._until - time.monotonic()
        if worker.part is None or left <= 0:
            return False
        threads = sum(each.threads for each in self._workers.values())
        share = len(self._backlog) * worker.threads / threads
        size = batch_size(share, worker.part.jobs, worker.pace, left)
        worker.batch, worker.began = self._backlog.take(size, worker.mutants), time.monotonic()
        if worker.batch:
            seconds = None if math.isinf(left) else left
            worker.seat.send({"batch": worker.batch, "flaky": [*self.flaky], "seconds": seconds})
        return bool(worker.batch)

    def _take_in(self, worker: _Worker, news: MutationRun) -> None:
        """Verdicts count only now that the batch's controls and second looks are in."""
        part = worker.part
        assert part is not None
        self.parts[worker.name] = part
        part.verdicts |= news.verdicts
        part.flaky, part.controls = news.flaky, news.controls
        worker.pace = len(worker.batch) / (time.monotonic() - worker.began)
        worker.batch = []
        self.flaky.update(news.flaky)
        for each in self.parts.values() if self.flaky else ():
            doubted = known_as(self.flaky, each.tests)
            again = [key for key, verdict in each.verdicts.items() if verdict.killer in doubted]
            for key in again:
                del each.verdicts[key]
            self._backlog.put_back(again)

    def _lose(self, worker: _Worker, why: str) -> None:
        self.lost.append(f"Lost {worker.name}: {why.rstrip('.')}.")
        self._dismiss(worker)

    def _dismiss(self, worker: _Worker) -> None:
        self._backlog.put_back(worker.batch, lost=True)
        del self._workers[worker.address]
        if (closing := worker.seat.leave()) is not None:
            self._leaving.append((worker.address, closing))

    def _dismiss_all(self) -> None:
        for worker in list(self._workers.values()):
            self._dismiss(worker)
        end = time.monotonic() + _LEAVING_SECONDS
        while time.monotonic() < end and (present := self._connection.workers()):
            if all(closing.done() or address not in present for address, closing in self._leaving):
                break
            time.sleep(_TICK)
