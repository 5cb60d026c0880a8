"""Telling which source file, if any, an `open` call is about."""

from __future__ import annotations

import os
from os.path import basename, dirname, join, realpath

from ..messages import Setup


class SourceFiles:
    def __init__(self, setup: Setup) -> None:
        self.filenames = {join(setup.tree, path): path for path in setup.sources}
        self._tree = setup.tree
        self._stems = {basename(path).partition(".")[0] for path in setup.sources}

    def filename(self, path: str) -> str:
        return join(self._tree, path)

    def behind(self, opened: object) -> str | None:
        """The source file that was opened, or whose cached bytecode was."""
        if not isinstance(opened, (str, bytes, os.PathLike)):
            return None
        name = os.fsdecode(opened)
        if not name.endswith((".py", ".pyc")):
            return None
        stem = basename(name).partition(".")[0]
        if stem not in self._stems:
            return None
        if name.endswith(".pyc"):
            name = join(dirname(dirname(name)), stem + ".py")
        return self.filenames.get(name) or self.filenames.get(realpath(name))
