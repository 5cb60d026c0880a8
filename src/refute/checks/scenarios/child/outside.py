"""What a scenario does without `site`: it counts as asking, and a replay must not repeat it."""

import sys
from typing import Any

from refute.scenarios.internal.address import Address, is_loopback

_STARTS = ("subprocess.Popen", "os.system", "os.posix_spawn")


class Outside:
    def __init__(self, real: Address | None, *, decoy: bool) -> None:
        self.contacts = 0
        self.refused: list[str] = []
        self._decoy = decoy
        self._real_port = real and real.port
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _STARTS or event == "socket.connect":
            self.contacts += 1
        if not self._decoy:
            return
        if event == "socket.getaddrinfo" and arguments[0]:
            host, port = arguments[:2]
        elif event == "socket.connect" and isinstance(arguments[1], tuple):
            host, port = arguments[1][:2]
        else:
            return
        host = host.decode() if isinstance(host, bytes) else host
        if not is_loopback(host) or port == self._real_port:
            self.refused.append(f"{host}:{port}")
            raise ConnectionRefusedError(f"a replay may not reach {host}:{port}")
