"""An event loop whose waits take no time."""

from __future__ import annotations

import importlib
import selectors
from collections.abc import Callable
from typing import Any

from .terms import Abandoned

_FOR_A_THREAD = 0.05


def quick_loop(sleep: Callable[[float], None]) -> Any:
    """`sleep` is told of each wait that is skipped."""
    asyncio = importlib.import_module("asyncio")
    passed = [0.0]

    class Selector(selectors.DefaultSelector):
        def select(self, timeout: float | None = None) -> Any:
            ready = super().select(_FOR_A_THREAD if timeout is None else 0)
            if not ready and timeout is None:
                raise Abandoned
            if not ready and timeout:
                sleep(timeout)
                passed[0] += timeout
            return ready

    loop = asyncio.SelectorEventLoop(Selector())
    loop.time = lambda: passed[0]
    loop.set_exception_handler(lambda *_: None)
    return loop
