"""Two calls on two threads, with the switch between them at a chosen step."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Collection
from types import FrameType
from typing import Any

from .program import Schedule
from .terms import Abandoned

BRIEF, PATIENT = 3, 150
"""For how many naps a thread must stand still before it is taken to wait for a lock."""
_NAP, _LONGEST = 0.0003, 1.0

HELPER = '''\
def interleave(first, second, switch_at):
    """Run `second` on another thread once `first` has taken `switch_at` steps."""
    results, steps = [None, None], itertools.count(1)

    def run(index, call):
        try:
            results[index] = call()
        except Exception as error:
            results[index] = type(error).__name__

    def trace(frame, event, _):
        if frame.f_globals.get("__name__") not in {modules}:
            return None
        {fine}if event == "{event}" and next(steps) == switch_at:
            other.start()
            for _ in range(50):  # If it waits for a lock, let `first` go on in the end.
                other.join(0.005)
        return trace

    other = threading.Thread(target=run, args=(1, second), daemon=True)
    usual = sys.gettrace()
    {prepare}sys.settrace(trace)
    try:
        run(0, first)
    finally:
        sys.settrace(usual)
    if other.ident is None:
        other.start()
    other.join(10)
    return results'''


def helper(modules: Collection[str], fine: bool) -> str:
    """The source of the same, for a test. Only steps in `modules` count."""
    listed = ", ".join(f'"{name}"' for name in sorted(modules))
    return HELPER.format(
        modules=f"[{listed}]",
        event="opcode" if fine else "line",
        fine="frame.f_trace_opcodes = True\n        " * fine,
        prepare="sys._getframe().f_trace_opcodes = True  # Python 3.12 needs this first.\n    "
        * fine,
    )


def together(
    first: Callable[[], Any],
    second: Callable[[], Any],
    schedule: Schedule,
    files: Collection[str],
    patience: int,
) -> tuple[list[Any], list[str]]:
    """Their results, and the module of each step that the first took."""
    results: list[Any] = [None, None]
    wanted, steps = "opcode" if schedule.fine else "line", list[str]()

    def run(index: int, call: Callable[[], Any]) -> None:
        try:
            results[index] = call()
        except Exception as error:
            results[index] = type(error).__name__

    def trace(frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_filename not in files:
            return None
        frame.f_trace_opcodes = schedule.fine
        if event == wanted:
            steps.append(frame.f_globals["__name__"])
            if len(steps) == schedule.switch_at:
                other.start()
                _let_it_run(other, patience)
        return trace

    other = threading.Thread(target=run, args=(1, second), daemon=True)
    if schedule.switch_at < 0:
        other.start()
        _finish(other)
    sys._getframe().f_trace_opcodes = schedule.fine
    sys.settrace(trace)
    try:
        run(0, first)
    finally:
        sys.settrace(None)
    if other.ident is None:
        other.start()
    _finish(other)
    return results, steps


def _let_it_run(thread: threading.Thread, patience: int) -> None:
    place, still = None, 0
    while thread.is_alive() and still < patience:
        thread.join(_NAP)
        frame = sys._current_frames().get(thread.ident or 0)
        now = frame and (id(frame), frame.f_lasti)
        place, still = now, still + 1 if now == place else 0


def _finish(thread: threading.Thread) -> None:
    thread.join(_LONGEST)
    if thread.is_alive():
        raise Abandoned
