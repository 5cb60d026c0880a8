"""What each test of the first run writes, and where it listens."""

import contextlib
import os
import stat
import time

from refute.core import git
from refute.core.clutter import is_cache
from refute.core.scratch import Copy
from refute.engine.workspace import journal
from refute.worker.channel import Message
from refute.worker.disk.changes import Change, walk
from refute.worker.disk.mirror import looks_same
from refute.worker.disk.snapshot import watcher
from refute.worker.sandbox.journal import Action, Allowance, Event, Journal

UNKNOWN = ""
"""In place of a test, where nobody looked between one and the next."""
_FREE_SECONDS, _SHARE_OF_THE_TIME = 2.0, 0.25


class Footprints:
    """Told of each message while the worker waits. Paths are relative to the project."""

    def __init__(self, copy: Copy) -> None:
        self.writers: dict[str, list[str]] = {}
        """The tests, or files under collection, that wrote each path of the tree."""
        self.left: dict[str, str] = {}
        """The files that are not as they were when the tests are over, and in what way."""
        self.users: dict[str, list[str]] = {}
        """The tests that used each file or address which parallel workers would share."""
        self.events: list[tuple[str, Event]] = []
        self._touched = False
        self._copy, self._tree = copy, f"{copy.tree}/"
        self._journal, self._watcher = Journal(journal(copy)), watcher(str(copy.home))
        self._before: dict[str, os.stat_result] = {}
        self._began, self._spent, self._missed = time.monotonic(), 0.0, False

    @property
    def shares_something(self) -> bool:
        """Whether runs in different copies could disturb each other."""
        return bool(Allowance.from_events(event for _, event in self.events).shared())

    @property
    def leaves_something(self) -> bool:
        """Whether a second run in the same copy could find anything that the first did not."""
        return self._touched or bool(self.left or self.events)

    def note(self, message: Message) -> None:
        if message["event"] == "start":
            self._pass_over()
            self._before = self._files()
        elif message["event"] == "collecting":
            self._pass_over()
            earlier = {name: self._before[name] for name in self.writers if name in self._before}
            self._before = {
                n: s for n, s in self._files().items() if n not in self.writers
            } | earlier
        elif message["event"] == "end":
            self._credit(UNKNOWN)
            self._compare()
        elif "id" in message:
            now = time.monotonic()
            # Without inotify each look reads the whole tree.
            if self._spent > _FREE_SECONDS + _SHARE_OF_THE_TIME * (now - self._began):
                self._missed = True
                return
            self._credit(UNKNOWN if self._missed else message["id"])
            self._spent, self._missed = self._spent + time.monotonic() - now, False

    def close(self) -> None:
        self._pass_over()
        self._watcher.close()

    def _pass_over(self) -> None:
        """What plugins and hooks write is laid to no test, but a second run will find it."""
        self.events += [(UNKNOWN, event) for event in self._journal.read_new()]
        for path, change in self._changes().items():
            place = path.removeprefix(self._tree).removeprefix(f"{self._copy.tmp}/")
            if change is not Change.TOUCHED and place != path and os.path.lexists(path):
                self._touched |= _counts(place) and place.partition("/")[0] != "pytest"

    def _credit(self, test: str) -> None:
        own_folders = f"{self._copy.tmp}/pytest/"
        for path, change in self._changes().items():
            if change is Change.TOUCHED or f"{path}/".startswith(own_folders):
                continue
            self._touched |= "/__pycache__" not in path
            if path.startswith(f"{self._copy.tmp}/"):
                self._use(f"the file {os.path.relpath(path, self._copy.tmp)} in TMPDIR", test)
            elif path.startswith(self._tree) and _counts(name := path[len(self._tree) :]):
                self._use(f"the file {name}", test)
                if name in self._before or not os.path.isdir(path):
                    self.writers.setdefault(name, []).append(test)
        for event in self._journal.read_new():
            self.events.append((test, event))
            kinds = {Action.BIND: "the address", Action.CONNECT: "the server at"}
            if not event.denied:
                self._use(f"{kinds.get(event.action, 'the file')} {event.target}", test)

    def _use(self, thing: str, test: str) -> None:
        users = self.users.setdefault(thing, [])
        if "::" in test and users[-1:] != [test]:
            users.append(test)

    def _changes(self) -> dict[str, Change]:
        with contextlib.suppress(OSError):
            return self._watcher.poll() or {}
        return {}

    def _compare(self) -> None:
        before, after = self._before, self._files()
        self.left = dict.fromkeys(sorted(before.keys() - after.keys()), "removes")
        for name, found in sorted(after.items()):
            if name not in before:
                self.left[name] = "creates"
            elif not looks_same(found, before[name]):
                self.left[name] = "writes to"
        # To link to a file, or to open it for writing, is not yet to write.
        for name in before.keys() - self.left.keys():
            self.writers.pop(name, None)

    def _files(self) -> dict[str, os.stat_result]:
        found = ((path[len(self._tree) :], status) for path, status in walk(self._tree[:-1]))
        return {n: s for n, s in found if not stat.S_ISDIR(s.st_mode) and _counts(n)}


def _counts(name: str) -> bool:
    parts = name.split("/")
    return not name.endswith(".pyc") and not any(
        is_cache(part) or part == git.FOLDER or part.startswith("pytest-cache-files-")
        for part in parts
    )
