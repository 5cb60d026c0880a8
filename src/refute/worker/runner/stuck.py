"""Showing that a loop will never end, so that nobody has to wait for it.

A loop that asks nothing of the outside world is stuck if it comes round to the same instruction in
the same state, or if it has no way out but its condition and nothing that the condition reads has
moved in all the time that it was watched. Counting iterations would give up sooner, but would call
a slow mutant dead although the suite passes on it.
"""

from __future__ import annotations

import _thread
import ast
import collections
import contextlib
import dis
import signal
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from types import CodeType, FrameType, ModuleType
from typing import Any

from ..sandbox import processes
from ..state import objects
from ..state.digest import Describer, Indescribable
from . import stalled

SIGNAL = signal.SIGURG
"""Ignored by default, so harmless to a process that has replaced our handler with that."""

_MOST_EVENTS = 20_000
_LAPS_A_LOOK = 8
_LOOKS_TO_STALL = 3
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
_SMALL_STATE = 3000


@dataclass
class _Seen:
    """What the looks have shown of one frame."""

    frame: FrameType
    last: int = -1
    laps: int = 0
    lines: set[int] = field(default_factory=set)
    states: set[str] = field(default_factory=set)
    conditions: set[str] = field(default_factory=set)
    looks: set[int] = field(default_factory=set)
    describable: bool = True


class Looks:
    """Each signal makes it trace a few laps of whatever loop the project's code is in."""

    def __init__(
        self,
        tree: str,
        syntax_of: Callable[[str], ast.AST],
        stuck: Callable[[str], None],
        idling: Callable[[], None],
    ) -> None:
        self._tree, self._syntax_of, self._stuck = tree + "/", syntax_of, stuck
        self._idling = idling
        self._threads: list[str] = []
        self._seen: dict[int, _Seen] = {}
        self._codes: dict[CodeType, dict[str, Any]] = {}
        self._resuming: dict[CodeType, set[int | None]] = {}
        self._looks = self._events = 0
        self._looking = self._impure = False
        signal.signal(SIGNAL, self._look)

    def forget(self) -> None:
        """A frame that we hold would keep a finished test's objects alive."""
        self._threads.clear()
        if self._looks:
            self._stop()
            self._seen, self._codes, self._looks, self._impure = {}, {}, 0, False

    def _look(self, _: int, frame: FrameType | None) -> None:
        alone = len(sys._current_frames()) == 1 and not processes.children()
        untimed = not any(signal.getitimer(timer)[0] for timer in range(3))
        if len(sys._current_frames()) > 1:
            self._look_at_threads()
        if not (alone and untimed and sys.gettrace() is None and sys.getprofile() is None):
            return
        before, self._seen = self._seen, {}
        while frame:
            if self._is_ours(frame):
                frame.f_trace = self._line
                seen = self._seen[id(frame)] = before.get(id(frame)) or _Seen(frame)
                seen.last, seen.laps = -1, 0
                seen.states.clear()
            frame = frame.f_back
        self._looks, self._events, self._looking = self._looks + 1, 0, True
        sys.settrace(lambda *_: None)
        sys.setprofile(self._call)

    def _look_at_threads(self) -> None:
        """Another thread cannot be traced, but one whose variables never change can be slowed."""
        frames = dict(sys._current_frames())
        del frames[_thread.get_ident()]
        held = []
        for frame in frames.values():
            held += [
                dict(each.f_locals)
                for each, _ in traceback.walk_stack(frame)
                if self._is_ours(each)
            ]
        with contextlib.suppress(Indescribable, RecursionError, RuntimeError):
            self._threads.append(Describer({}, lambda _: False).describe(held))
            if held and self._threads[-_LOOKS_TO_STALL:] == self._threads[-1:] * _LOOKS_TO_STALL:
                self._idling()

    def _is_ours(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(self._tree)

    def _stop(self) -> None:
        if self._looking:
            self._looking = False
            sys.settrace(None)
            sys.setprofile(None)
            # A frame that never looped is let go, with all that it holds.
            self._seen = {key: seen for key, seen in self._seen.items() if seen.looks}

    def _call(self, frame: FrameType, event: str, function: Any) -> None:
        self._events += 1
        ours = self._is_ours(frame)
        if self._events > _MOST_EVENTS:
            self._stop()
        elif event == "call" and ours:
            self._codes[frame.f_code] = frame.f_globals
        elif event == "call":
            self._impure |= frame.f_globals.get("__name__") not in _PURE_MODULES
        elif event == "c_call":
            self._impure |= not _pure(function)

    def _line(self, frame: FrameType, event: str, _: Any) -> Any:
        self._events += 1
        seen = self._seen.get(id(frame))
        if not self._looking or seen is None:
            return None
        if self._impure or self._events > _MOST_EVENTS or seen.laps > _LAPS_A_LOOK:
            return self._stop()
        if event == "return":
            del self._seen[id(frame)]
        elif event == "line":
            seen.lines.add(frame.f_lineno)
            if frame.f_lineno in self._resumes_at(frame.f_code):
                seen.states.clear()  # An iterator on the stack has a position that we cannot see.
            last, seen.last = seen.last, frame.f_lasti
            if frame.f_lasti <= last:
                self._lap(seen)
        return self._line

    def _resumes_at(self, code: CodeType) -> set[int | None]:
        if code not in self._resuming:
            offsets = [op.offset for op in dis.get_instructions(code) if op.opname in _RESUMES]
            lines = code.co_lines()
            self._resuming[code] = {n for a, b, n in lines if any(a <= o < b for o in offsets)}
        return self._resuming[code]

    def _lap(self, seen: _Seen) -> None:
        frame = seen.frame
        seen.laps += 1
        seen.looks.add(self._looks)
        self._codes[frame.f_code] = frame.f_globals
        place = f"{frame.f_code.co_filename.removeprefix(self._tree)}:{frame.f_lineno}"
        if seen.describable and self._repeats(seen):
            self._stop()
            self._stuck(f"the loop at {place} repeats the same state for ever")
        if seen.laps > 1 and len(seen.conditions) < 2:
            seen.conditions |= self._condition(seen)
            if len(seen.conditions) == 1 and len(seen.looks) >= _LOOKS_TO_STALL:
                self._stop()
                self._stuck(f"the loop at {place} never changes what its condition reads")

    def _repeats(self, seen: _Seen) -> bool:
        used = [space.get(name) for code, space in self._codes.items() for name in code.co_names]
        try:
            state = f"{seen.last} {self._describe([dict(seen.frame.f_locals), used])}"
        except (Indescribable, RecursionError):
            seen.describable = False
            return False
        repeated = state in seen.states
        seen.states.add(state)
        return repeated

    def _condition(self, seen: _Seen) -> set[str]:
        """Its one description, or two different ones where it cannot be told to stand still."""
        frame = seen.frame
        with contextlib.suppress(Indescribable, RecursionError, OSError, SyntaxError):
            if found := stalled.loop_around(self._syntax_of(frame.f_code.co_filename), seen.lines):
                loop, owner = found
                return {
                    f"{loop.lineno} {stalled.condition(loop.test, owner, frame, self._describe)}"
                }
        return {"", "unknown"}

    def _describe(self, value: Any) -> str:
        describer = Describer({}, lambda x: objects.defined_under(x, self._tree), _unseen)
        describer.most = _SMALL_STATE
        return describer.describe(value)


def _pure(function: Any) -> bool:
    owner = getattr(function, "__self__", None)
    if isinstance(owner, ModuleType):
        return owner.__name__ in _PURE_MODULES and function.__name__ not in _IMPURE_BUILTINS
    kind = owner if isinstance(owner, type) else type(owner)
    return issubclass(kind, _PURE_OWNERS)


def _unseen(value: object) -> bool:
    shape = objects.shape_of(value)
    iterates = shape.native and hasattr(type(value), "__next__") and not shape.counts
    return iterates or shape.name.startswith(_UNSEEN)
