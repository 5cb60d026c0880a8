"""The files and folders that an unmutated run reads, by Python's audit events."""

from __future__ import annotations

import contextlib
import os
import sys

# Bound now, because the hook runs in the middle of tests that may have patched `os`.
from os import fsdecode, getcwd
from types import FrameType
from typing import Any

_WORKER = __name__.split(".")[0]
_BY_FIRST_ARGUMENT = frozenset(
    {"open", "os.listdir", "os.scandir", "sqlite3.connect", "ctypes.dlopen"}
)
_COMMANDS = frozenset({"subprocess.Popen", "os.posix_spawn", "os.exec"})
# They open test files as a matter of course, to run them or to show them.
_RUN_TESTS = frozenset({"_pytest", "hypothesis", _WORKER})
_PATH = (str, bytes, os.PathLike)


class Inputs:
    def __init__(self) -> None:
        self.paths: set[str] = set()
        """Absolute. One that was looked for in vain counts too."""
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _BY_FIRST_ARGUMENT:
            if event != "open" or (arguments[2] & os.O_ACCMODE) != os.O_WRONLY:
                self._note(arguments[0], sys._getframe().f_back)
        elif event in _COMMANDS and isinstance(arguments[1], (list, tuple)):
            # What a child reads cannot be seen, but its command line may name it.
            for argument in (arguments[0], *arguments[1]):
                self._note(argument, None)

    def _note(self, name: object, frame: FrameType | None) -> None:
        if not isinstance(name, _PATH):
            return
        with contextlib.suppress(OSError, TypeError, ValueError):
            path = fsdecode(name)
            reader = _reader(frame)
            if reader == _WORKER and frame and _package(frame) == _WORKER:
                return
            path = path if path.startswith("/") else f"{getcwd()}/{path}"
            if not (reader in _RUN_TESTS and path.endswith((".py", ".pyc"))):
                self.paths.add(path)


def _reader(frame: FrameType | None) -> str:
    """The nearest caller outside the standard library."""
    while frame and _package(frame) in sys.stdlib_module_names:
        frame = frame.f_back
    return _package(frame) if frame else ""


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
