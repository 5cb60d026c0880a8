"""Stopping a Hypothesis test at its first failing example. Shrinking that changes no result."""

from __future__ import annotations

import sys
import traceback
from typing import Any

from ..state import objects


def stop_at_first_failure(tree: str) -> None:
    engine = sys.modules.get("hypothesis.internal.conjecture.engine")
    runner: Any = getattr(engine, "ConjectureRunner", None)
    if runner is None or objects.defined_under(engine, tree):
        return
    for name in ("should_generate_more", "shrink_interesting_test_cases"):
        if hasattr(runner, name):
            setattr(runner, name, _unless_failed(getattr(runner, name), tree + "/"))


def _unless_failed(method: Any, tree: str) -> Any:
    def cut_short(runner: Any) -> Any:
        failed = getattr(runner, "interesting_test_cases", None)
        return False if failed and not _started_by(tree) else method(runner)

    return cut_short


def _started_by(tree: str) -> bool:
    """Code that calls `find`, or an inner test, may well look at the smallest example."""
    stack = traceback.walk_stack(sys._getframe())
    return any(frame.f_code.co_filename.startswith(tree) for frame, _ in stack)
