"""One trace for all that a test leaves changed: in memory, in the process, on disk, or running."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Collection

from ..databases.keeper import Keeper
from ..disk.snapshot import Snapshot
from ..messages import LOCAL, OPAQUE, Setup
from ..sandbox import processes
from .files import Files
from .memory import Memory
from .process import Process, Seeding


class Watch:
    def __init__(
        self,
        setup: Setup,
        disk: Snapshot,
        seeding: Seeding,
        databases: Keeper,
        test_files: Collection[str],
    ) -> None:
        self._setup, self._databases = setup, databases
        self._sources = frozenset(os.path.join(setup.tree, path) for path in setup.sources)
        self.memory = Memory(setup.tree, test_files)
        self.files = Files(setup, disk)
        self._process = Process(seeding)
        self._threads: Collection[int] = set(sys._current_frames())
        self._journal = self._journal_size()
        self.why: list[str] = []
        self.trace()

    def forked(self) -> None:
        """Earlier trials wrote to the journal too."""
        self._journal = self._journal_size()

    def trace(self, test_file: str = "", imports: bool = True) -> str:
        """A digest of what changed since the last call: empty for nothing, OPAQUE if unknowable."""
        in_memory = self.memory.changes(imports)
        beyond = self._process.changes() + self._elsewhere() + self.files.changes(self._sources)
        beyond += self._databases.changes()
        self.why = [description for description, _ in in_memory] + beyond
        if not self.why:
            return ""
        if OPAQUE in self.why:
            return OPAQUE
        local = test_file and not beyond and all(owner == test_file for _, owner in in_memory)
        text = "\n".join(self.why).replace(self._setup.home, "")
        digest = hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()[:16]
        return LOCAL + digest if local else digest

    def _elsewhere(self) -> list[str]:
        """A new thread, a live child and all outside the copy hold state that we cannot read."""
        threads, self._threads = self._threads, set(sys._current_frames())
        journal, self._journal = self._journal, self._journal_size()
        started = any(thread not in threads for thread in self._threads)
        return [OPAQUE] if started or journal != self._journal or processes.children() else []

    def _journal_size(self) -> int:
        try:
            return os.stat(self._setup.journal).st_size - self._databases.door.excused
        except OSError:
            return 0
