"""One request on a connection of its own, under one deadline from start to end.

`http.client` writes and reads the messages. The socket stays in our hands, because a burst has to
part connecting from sending, and to see the first byte of each reply as it comes.
"""

import contextlib
import functools
import http.client
import io
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Iterator
from typing import Any, cast

from refute.scenarios.internal.address import Address, is_loopback
from refute.scenarios.internal.reply import Headers, Reply, Request
from refute.scenarios.internal.trail import Trouble

TOO_LARGE = "reply-too-large"
UNREACHABLE = ("dns-failed", "connection-failed", "tls-failed", "request-timeout")

# What any socket takes without blocking.
_FIRST_BYTES = 8192
Place = tuple[Any, ...]


def resolve(address: Address, timeout: float) -> list[Place]:
    """The resolver takes no deadline, so it is asked from a thread that can be left behind."""
    found: list[list[Place] | OSError] = []

    def ask() -> None:
        try:
            found.append(socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM))
        except OSError as error:
            found.append(error)

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(timeout)
    if found and isinstance(found[0], list):
        return found[0]
    cause = found[0] if found else f"no answer in {timeout:g} s"
    raise Trouble("dns-failed", f"The name {address.host} did not resolve: {cause}.")


def inflate(data: bytes, limit: int) -> bytes:
    """Undo gzip or deflate. Gives more than `limit` bytes, but not many, if there are more."""
    whole = b""
    while data.strip(b"\0") and len(whole) <= limit:
        stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
        whole += stream.decompress(data, limit + 1 - len(whole))
        if not stream.eof and len(whole) <= limit:
            raise zlib.error("the compressed data ends early")
        data = stream.unused_data
    return whole


class Call:
    """`connect`, `release`, `finish`, and always `close`. Each raises Trouble."""

    def __init__(self, address: Address, request: Request, timeout: float, max_body: int) -> None:
        self.request = request
        self.sent = 0.0
        self.answered: float | None = None
        """When the first byte of the reply was seen."""
        self._address, self._timeout, self._max_body = address, timeout, max_body
        self._unsent = _message(address, request)
        self._early = b""
        self._socket: socket.socket | None = None
        self.restart_clock()

    def restart_clock(self, seconds: float | None = None) -> None:
        self._until = time.monotonic() + (seconds or self._timeout)

    def fileno(self) -> int:
        return self._open.fileno()

    def connect(self, places: list[Place]) -> None:
        with self._named_failures():
            for number, place in enumerate(places):
                try:
                    self._dial(place, self._left() / (len(places) - number))
                    break
                except OSError:
                    if place is places[-1]:
                        raise
            self._open.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._address.scheme == "https":
                self._open.settimeout(self._left())
                self._socket = _tls().wrap_socket(self._open, server_hostname=self._address.host)
            self._open.setblocking(False)

    def release(self) -> None:
        """Send the request, or the start of a large one, without waiting."""
        self.sent = time.monotonic()
        # Whatever is wrong with the connection shows again in `finish`.
        with contextlib.suppress(OSError):
            self._unsent = self._unsent[self._open.send(self._unsent[:_FIRST_BYTES]) :]

    def has_answered(self) -> bool:
        """Without waiting. A TLS socket is readable for a session ticket too, so this reads."""
        try:
            self._early = self._open.recv(1)
        except (BlockingIOError, ssl.SSLWantReadError):
            return False
        except OSError:
            pass
        return True

    def finish(self, *, pages_only: bool = False) -> Reply:
        """With `pages_only`, a body that is neither text nor HTML is left unread."""
        with self._named_failures():
            if self._unsent:
                self._open.settimeout(self._left())
                # A server may refuse a large body, and hang up, before it has all been sent.
                with contextlib.suppress(ConnectionError):
                    self._open.sendall(self._unsent)
            response = self._head()
            headers = Headers(response.getheaders())
            kind = headers.get("Content-Type", "text/")
            skip = pages_only and not kind.startswith("text/") and "html" not in kind
            content = b"" if skip else self._body(response, headers)
        url, seconds = self._address.origin + self.request.target, time.monotonic() - self.sent
        return Reply(response.status, headers, content, url, seconds, _request=self.request)

    def close(self) -> None:
        if self._socket:
            self._socket.close()

    def receive(self, size: int) -> bytes:
        data, self._early = self._early, b""
        if not data:
            self._open.settimeout(self._left())
            data = self._open.recv(size)
        self.answered = self.answered or time.monotonic()
        return data

    @property
    def _open(self) -> socket.socket:
        assert self._socket is not None
        return self._socket

    def _left(self) -> float:
        if (left := self._until - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    def _dial(self, place: Place, seconds: float) -> None:
        family, kind, protocol, _, where = place
        until = time.monotonic() + seconds
        # On loopback, a wait means that the listener's queue is full for a moment, and the kernel
        # would not knock again for a second. Nothing has been sent, so this repeats no request.
        step = min(seconds, 0.1) if is_loopback(where[0]) else seconds
        while True:
            self.close()
            self._socket = socket.socket(family, kind, protocol)
            self._socket.settimeout(step)
            try:
                return self._socket.connect(where)
            except TimeoutError:
                if time.monotonic() >= until:
                    raise

    def _head(self) -> http.client.HTTPResponse:
        incoming = _Incoming(self)
        while True:
            response = http.client.HTTPResponse(cast("Any", incoming), method=self.request.method)
            response.begin()
            if response.status not in (102, 103):
                return response
            # The real reply follows on the same stream, which this one must not close.
            cast("Any", response).fp = None

    def _body(self, response: http.client.HTTPResponse, headers: Headers) -> bytes:
        content = response.read(self._max_body + 1)
        if len(content) <= self._max_body:
            if response.length:
                raise http.client.IncompleteRead(content, response.length)
            if headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip", "deflate"):
                content = inflate(content, self._max_body)
        if len(content) > self._max_body:
            limit = f"{self._max_body / (1 << 20):g} MB"
            raise Trouble(TOO_LARGE, f"The reply to {self._name} is over the limit of {limit}.")
        return content

    @property
    def _name(self) -> str:
        return f"{self.request.method} {self._address.origin}{self.request.target}"

    @contextlib.contextmanager
    def _named_failures(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            message = f"{self._name} had no whole reply in {self._timeout:g} s."
            raise Trouble("request-timeout", message) from None
        except ssl.SSLError as error:
            cause = getattr(error, "verify_message", None) or error.reason or error
            raise Trouble("tls-failed", f"TLS failed for {self._name}: {cause}.") from None
        except (OSError, http.client.HTTPException, zlib.error, ValueError) as error:
            cause = getattr(error, "strerror", None) or repr(error)
            raise Trouble("connection-failed", f"{self._name} failed: {cause}.") from None


class _Incoming(io.RawIOBase):
    """The socket as `http.client` reads it, so that a reply that drips in still ends on time."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._buffered: io.BufferedReader | None = None

    def makefile(self, mode: str) -> io.BufferedReader:
        self._buffered = self._buffered or io.BufferedReader(self, 1 << 16)
        return self._buffered

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._call.receive(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class _Draft(http.client.HTTPConnection):
    written = b""

    def send(self, data: Any) -> None:
        self.written += data


def _message(address: Address, request: Request) -> bytes:
    """Raises ValueError for a method or a header that HTTP does not allow."""
    draft = _Draft(address.host)
    given = dict(request.headers)
    usual = {"Host": address.authority, "User-Agent": "refute", "Accept": "*/*"}
    usual["Connection"] = "close"
    named = Headers(request.headers)
    headers = {name: value for name, value in usual.items() if name not in named} | given
    draft.request(request.method, request.target, request.body, headers)
    return draft.written


@functools.cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
