"""A stand-in for the product that agrees to everything and does nothing."""

import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from refute.scenarios.internal.address import Address


def serve() -> Address:
    """On loopback, until the process ends."""
    server = _Server(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return Address("http", "127.0.0.1", server.server_address[1])


def do_nothing(*_: object) -> tuple[int, str, str]:
    return 0, "", ""


class _Server(ThreadingHTTPServer):
    request_queue_size = 4096

    def server_bind(self) -> None:
        # The usual one also asks the resolver for this machine's name.
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()


class _Handler(BaseHTTPRequestHandler):
    def __getattr__(self, name: str) -> Callable[[], None]:
        if not name.startswith("do_"):
            raise AttributeError(name)
        return self._agree

    def _agree(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length") or 0))
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass
