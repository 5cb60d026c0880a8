"""Messages between refute and a worker: one JSON object a line, over a pair of descriptors."""

from __future__ import annotations

import json
import os
import select
from typing import Any

VERSION = 1

Message = dict[str, Any]


class Closed(Exception):
    """The other side has gone."""


class Channel:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self.incoming = incoming
        self.outgoing = outgoing
        self._buffer = bytearray()

    def send(self, message: Message) -> None:
        data = memoryview(json.dumps(message, separators=(",", ":")).encode() + b"\n")
        try:
            while data:
                data = data[os.write(self.outgoing, data) :]
        except OSError as error:
            raise Closed from error

    def receive(self, timeout: float | None = None) -> Message | None:
        """The next message, or None once `timeout` seconds have passed in silence."""
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            if timeout is not None and not _readable(self.incoming, timeout):
                return None
            chunk = os.read(self.incoming, 1 << 16)
            if not chunk:
                raise Closed
            self._buffer += chunk
        message: Message = json.loads(self._buffer[:end])
        del self._buffer[: end + 1]
        return message

    def ready(self) -> bool:
        """Whether there is something to read, or the other side has gone."""
        return _readable(self.incoming, 0)

    def close(self) -> None:
        for fd in {self.incoming, self.outgoing} - {-1}:
            os.close(fd)
        self.incoming = self.outgoing = -1


def _readable(fd: int, timeout: float, poll: Any = select.poll) -> bool:
    # `poll` is bound early because gevent and eventlet replace or remove it.
    poller = poll()
    poller.register(fd, select.POLLIN)
    return bool(poller.poll(timeout * 1000))
