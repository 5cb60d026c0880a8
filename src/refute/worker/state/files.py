"""Files in the scratch copy that a test leaves changed."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection

from ..disk.snapshot import Snapshot
from ..messages import Setup

_CACHES = ("/__pycache__", "/.pytest_cache", "/.hypothesis")
_ABSENT = "absent"


class Files:
    def __init__(self, setup: Setup, disk: Snapshot) -> None:
        self._setup = setup
        self._disk = disk
        self._known: dict[str, str] = {}
        self._private: list[str] = []
        self.base = os.path.join(setup.tmp, "pytest")

    def disregard(self, folder: str) -> None:
        """No later test is given this folder."""
        self._private.append(folder + "/")

    def changes(self, expected: Collection[str] = ()) -> list[str]:
        private, self._private = tuple(self._private), []
        found = []
        for path in sorted(self._disk.changed()):
            if (path + "/").startswith(private) or any(cache in path for cache in _CACHES):
                continue
            if path in expected or self._is_pytests(path):
                continue
            before = self._known.get(path) or self._original(path)
            now = self._known[path] = _content(path)
            if now != before:
                found.append(f"{path}={now}")
        return found

    def _is_pytests(self, path: str) -> bool:
        return self.base in (path, os.path.dirname(path))

    def _original(self, path: str) -> str:
        tree = self._setup.tree
        if path in (self._setup.home, self._setup.tmp):
            return "folder"
        inside = path == tree or path.startswith(tree + "/")
        return _content(self._setup.template + path[len(tree) :]) if inside else _ABSENT


def _content(path: str) -> str:
    try:
        if os.path.islink(path):
            return "link to " + os.readlink(path)
        if os.path.isdir(path):
            return "folder"
        if not os.path.isfile(path):
            return "special" if os.path.exists(path) else _ABSENT
        digest = hashlib.sha256(b"%o" % os.stat(path).st_mode)
        with open(path, "rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
        return digest.hexdigest()
    except OSError as error:
        return type(error).__name__
