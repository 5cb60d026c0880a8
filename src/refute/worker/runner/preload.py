"""Importing once what every child would otherwise import for itself."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import sys
import warnings

# Importing these does something, or is best done after the project has patched the world.
_LEFT_ALONE = ("antigravity", "this", "readline", "rlcompleter", "idlelib", "turtle", "tkinter")
_PATCHERS = ("gevent", "eventlet")


def preload(names: list[str]) -> None:
    """`names`, which it empties, are of the standard library, which leaves the project be."""
    pending, names[:] = [name for name in names if name not in sys.modules], []
    if not pending or any(importlib.util.find_spec(name) for name in _PATCHERS):
        return
    with warnings.catch_warnings():
        # One that warns must still do so where the project imports it.
        warnings.simplefilter("error")
        for name in pending:
            if name.partition(".")[0] not in _LEFT_ALONE and not name.endswith("__main__"):
                with contextlib.suppress(Exception):
                    importlib.import_module(name)
