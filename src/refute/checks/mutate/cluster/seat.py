"""The client's side of the conversation with one worker."""

import contextlib
import json
from collections.abc import Generator
from concurrent.futures import CancelledError

import refute
from refute.checks.mutate.cluster import parcel
from refute.checks.mutate.cluster.connection import Connection, Future, awaited
from refute.worker.channel import Message

_HOST = "refute.checks.mutate.cluster.host:serve"


class Seat:
    """Never waits, so that one thread can attend to every worker."""

    def __init__(
        self, connection: Connection, address: str, threads: int, job: parcel.Job, tree: Future
    ) -> None:
        self._connection, self._address = connection, address
        self._outbox: list[Message] = []
        self._host: Future = None
        """Held for as long as the worker is to keep its session."""
        self._pending: Future = None
        greeting = {"format": parcel.FORMAT, "job": vars(job), "threads": threads}
        self._talk = self._converse(greeting, tree)

    def send(self, message: Message) -> None:
        self._outbox.append(message)

    def hear(self) -> list[Message]:
        """The agent's messages since the last call. After `unfit` or `lost` there are no more."""
        try:
            return next(self._talk) or []
        except CancelledError:
            return [{"lost": "its task was cancelled"}]
        except Exception as error:
            # A task can raise anything, and so can Dask on behalf of a worker that died.
            return [{"lost": f"{type(error).__name__}: {error}"}]

    def leave(self) -> Future:
        """Have the worker clean up. If there is anything to do, the future says when it is done."""
        self._talk.close()
        closing = None
        if self._pending is not None:
            with contextlib.suppress(Exception):
                closing = self._call({"close": True}, self._pending)
        self._host = self._pending = None
        return closing

    def _converse(
        self, greeting: Message, tree: Future
    ) -> Generator[list[Message] | None, None, None]:
        connection = self._connection
        try:
            version = yield from awaited(connection.look_up(self._address, "refute:__version__"))
        except (ImportError, AttributeError):
            yield [{"unfit": "refute is not installed there"}]
            return
        if version != refute.__version__:
            yield [{"unfit": f"it has refute {version}, and this is {refute.__version__}"}]
            return
        self._host = connection.look_up(self._address, _HOST)
        self._pending = self._call(greeting, tree)
        while True:
            heard = json.loads((yield from awaited(self._pending)))
            yield heard
            idle = any("ready" in message or "judged" in message for message in heard)
            while idle and not self._outbox:
                yield None
            self._pending = self._call(self._outbox.pop() if idle else {})

    def _call(self, message: Message, *attached: Future) -> Future:
        words = json.dumps(self._host.key), json.dumps(message)
        return self._connection.call(self._address, self._host, *words, *attached)
