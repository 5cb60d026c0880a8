"""Many requests released together, and an honest count of how many overlapped."""

import selectors
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from refute.scenarios.internal.reply import Reply
from refute.scenarios.internal.trail import Trouble
from refute.scenarios.internal.transport import Call, Place

NO_OVERLAP = "burst-no-overlap"
_OPENING_SECONDS = 15.0


class Burst(list[Reply]):
    """The replies to a burst, in the order of its requests."""

    in_flight: int = 0
    """The most requests that were, at one moment, sent and not yet answered."""


@dataclass(frozen=True)
class Flight:
    sent_ms: float
    """From the release of the first request."""
    answered_ms: float | None
    status: int | None


@dataclass(frozen=True)
class Timeline:
    method: str
    path: str
    size: int
    in_flight: int
    requests: tuple[Flight, ...]


def fire(calls: Sequence[Call], places: list[Place], timeout: float) -> list[Reply | Trouble]:
    """Open every connection, then send every request. Sends none unless all could be opened."""
    results: dict[int, Reply | Trouble] = {}
    unopened: list[Trouble] = []
    opened, released, cancelled = threading.Semaphore(0), threading.Event(), threading.Event()

    def attend(number: int, call: Call) -> None:
        try:
            call.restart_clock(min(timeout, _OPENING_SECONDS))
            call.connect(places)
        except Trouble as trouble:
            unopened.append(trouble)
        finally:
            opened.release()
        released.wait()
        try:
            if not cancelled.is_set():
                call.restart_clock()
                results[number] = call.finish()
        except Trouble as trouble:
            results[number] = trouble
        finally:
            call.close()

    threads = [threading.Thread(target=attend, args=each, daemon=True) for each in enumerate(calls)]
    try:
        for thread in threads:
            thread.start()
        for _ in threads:
            opened.acquire()
        if unopened:
            raise _unopened(unopened, len(calls))
        _release(calls)
    except BaseException:
        cancelled.set()
        raise
    finally:
        released.set()
    for thread in threads:
        thread.join()
    return [results[number] for number in range(len(calls))]


def _unopened(troubles: Sequence[Trouble], size: int) -> Trouble:
    if len(troubles) == size or troubles[0].rule != "request-timeout":
        return troubles[0]
    return Trouble(
        NO_OVERLAP,
        f"The site took only {size - len(troubles):,} of the burst's {size:,} connections at once, "
        "so no request was sent.",
    )


def _release(calls: Sequence[Call]) -> None:
    """One thread sends while all others sleep, and looks for replies before each request.

    A client that read only after it had sent everything would always count them all in flight.
    """
    with selectors.DefaultSelector() as selector:
        for call in calls:
            for key, _ in selector.select(0):
                if key.data.has_answered():
                    key.data.answered = time.monotonic()
                    selector.unregister(key.data)
            call.release()
            selector.register(call, selectors.EVENT_READ, call)


def most_at_once(spans: Iterable[tuple[float, float]]) -> int:
    """Of spans from a start to an end. Two that only touch do not overlap."""
    events = sorted(
        event for start, end in spans if end > start for event in ((start, 1), (end, -1))
    )
    most, now = 1, 0
    for _, change in events:
        now += change
        most = max(most, now)
    return most


def timeline(calls: Sequence[Call], results: Sequence[Reply | Trouble], path: str) -> Timeline:
    began = calls[0].sent

    def since(moment: float) -> float:
        return round((moment - began) * 1000, 3)

    flights = tuple(
        Flight(since(call.sent), since(call.answered), result.status_code)
        if isinstance(result, Reply) and call.answered
        else Flight(since(call.sent), None, None)
        for call, result in zip(calls, results, strict=True)
    )
    most = most_at_once((call.sent, call.answered or float("inf")) for call in calls)
    return Timeline(calls[0].request.method, path, len(calls), most, flights)
