"""Proving that a loop will never end, so that nobody has to wait for it.

A loop that comes round to the same instruction in the same state, having asked nothing of the
outside world, will do so for ever. Counting iterations would be quicker to give up, but would call
a slow mutant dead although the suite passes on it.
"""

from __future__ import annotations

import collections
import dis
import signal
import sys
from collections.abc import Callable
from types import CodeType, FrameType, ModuleType
from typing import Any

from ..probes.marks import MARK
from ..sandbox import processes
from ..state import objects
from ..state.digest import Describer, Indescribable

SIGNAL = signal.SIGURG
"""Ignored by default, so harmless to a process that has replaced our handler with that."""

_MOST_EVENTS = 20_000
_MOST_LAPS = 12
_PURE_MODULES = frozenset(
    {"builtins", "math", "_operator", "_heapq", "_bisect", "_functools", "_struct", "_abc"}
    | {"collections", "_collections_abc", "collections.abc", "heapq", "bisect", "contextlib", "abc"}
)
_IMPURE_BUILTINS = frozenset({"input", "open", "print", "id", "exec", "eval", "__import__"})
_PURE_OWNERS = (
    *(int, float, str, bytes, bytearray, tuple, list, dict, set, frozenset),
    collections.deque,
)
# Through these a loop can depend on something that no description shows.
_UNSEEN = ("functools.partial", "mmap.", "ctypes.", "_ctypes.", "builtins.memoryview", "weakref.")
_RESUMES = frozenset({"FOR_ITER", "SEND", "YIELD_VALUE", "YIELD_FROM", "GET_ANEXT"})


def look_when_asked(tree: str, proven: Callable[[str], None]) -> None:
    def look(_: int, frame: FrameType | None) -> None:
        alone = len(sys._current_frames()) == 1 and not processes.children()
        untimed = not any(signal.getitimer(timer)[0] for timer in range(3))
        if alone and untimed and sys.gettrace() is None and sys.getprofile() is None:
            _Look(tree + "/", proven).start(frame)

    signal.signal(SIGNAL, look)


class _Look:
    def __init__(self, tree: str, proven: Callable[[str], None]) -> None:
        self._tree, self._proven = tree, proven
        self._frames: list[FrameType] = []
        self._last: dict[int, int] = {}
        self._states: set[str] = set()
        self._codes: dict[CodeType, dict[str, Any]] = {}
        self._resuming: dict[CodeType, set[int | None]] = {}
        self._events = self._laps = 0

    def start(self, frame: FrameType | None) -> None:
        while frame:
            if frame.f_code.co_filename.startswith(self._tree):
                frame.f_trace = self._line
                self._frames.append(frame)
            frame = frame.f_back
        sys.settrace(lambda *_: None)
        sys.setprofile(self._call)

    def _stop(self) -> None:
        sys.settrace(None)
        sys.setprofile(None)
        for frame in self._frames:
            frame.f_trace = None
        self._frames = []

    def _call(self, frame: FrameType, event: str, function: Any) -> None:
        self._events += 1
        if self._events > _MOST_EVENTS:
            self._stop()
        elif event == "call" and frame.f_code.co_filename.startswith(self._tree):
            self._codes[frame.f_code] = frame.f_globals
        elif event == "call":
            if frame.f_globals.get("__name__") not in _PURE_MODULES:
                self._states.clear()
        elif event == "c_call" and not _pure(function):
            self._states.clear()

    def _line(self, frame: FrameType, event: str, _: Any) -> Any:
        self._events += 1
        if not self._frames or self._events > _MOST_EVENTS or self._laps > _MOST_LAPS:
            return self._stop()
        if event == "return" or frame.f_lineno in self._resumes_at(frame.f_code):
            # An iterator on the frame's stack has a position that we cannot see.
            self._states.clear()
        elif event == "line":
            last, self._last[id(frame)] = self._last.get(id(frame), -1), frame.f_lasti
            if frame.f_lasti <= last:
                self._lap(frame)
        return self._line

    def _resumes_at(self, code: CodeType) -> set[int | None]:
        if code not in self._resuming:
            offsets = [op.offset for op in dis.get_instructions(code) if op.opname in _RESUMES]
            self._resuming[code] = {
                line
                for start, end, line in code.co_lines()
                if any(start <= o < end for o in offsets)
            }
        return self._resuming[code]

    def _lap(self, frame: FrameType) -> None:
        self._laps += 1
        self._codes[frame.f_code] = frame.f_globals
        used = [space.get(name) for code, space in self._codes.items() for name in code.co_names]
        try:
            state = Describer({}, self._ours, _unseen).describe([dict(frame.f_locals), used])
        except (Indescribable, RecursionError):
            return self._stop()
        state = f"{id(frame)} {frame.f_lasti} {state}"
        if state in self._states:
            self._stop()
            place = f"{frame.f_code.co_filename.removeprefix(self._tree)}:{frame.f_lineno}"
            self._proven(f"the loop at {place} repeats the same state for ever")
        self._states.add(state)
        return None

    def _ours(self, holder: Any) -> bool:
        return objects.defined_under(holder, self._tree)


def _pure(function: Any) -> bool:
    owner = getattr(function, "__self__", None)
    if isinstance(owner, ModuleType):
        return owner.__name__ in _PURE_MODULES and function.__name__ not in _IMPURE_BUILTINS
    return isinstance(owner, _PURE_OWNERS) or function is getattr(sys.modules["builtins"], MARK)


def _unseen(value: object) -> bool:
    shape = objects.shape_of(value)
    iterates = shape.native and hasattr(type(value), "__next__") and not shape.counts
    return iterates or shape.name.startswith(_UNSEEN)
