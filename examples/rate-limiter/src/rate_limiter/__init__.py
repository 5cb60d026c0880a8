"""A sliding-window rate limiter."""

import threading
import time
from collections import deque
from collections.abc import Callable


class RateLimiter:
    """Allows each key `limit` requests in any `window` seconds. Threads may share one.

    Keys are compared exactly. A request stops counting once it is `window` seconds old.
    """

    def __init__(
        self, limit: int, window: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        if limit < 1 or window <= 0:
            raise ValueError("limit and window must be positive")
        self._limit = limit
        self._window = window
        self._clock = clock
        self._requests: dict[str, deque[float]] = {}
        self._lock = threading.Lock()

    def allow(self, key: str) -> bool:
        """Whether a request may go ahead now. A refused one is not counted."""
        with self._lock:
            now = self._clock()
            requests = self._requests.setdefault(key, deque())
            while requests and now - requests[0] >= self._window:
                requests.popleft()
            if len(requests) >= self._limit:
                return False
            requests.append(now)
            return True
