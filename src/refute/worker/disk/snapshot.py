"""A folder's state, what has changed in it since, and the way back."""

from __future__ import annotations

import contextlib
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping

from .changes import Change, Scanner, Watcher, walk
from .entry import Entry, read
from .mirror import looks_same, open_folder, remove_tree, stamp, status

MAX_BACKUP_BYTES = 256 << 20


class TooLarge(Exception):
    """The files that have no twin on disk are too large to keep in memory."""


class Snapshot:
    """The state of the folder `root`, taken now.

    `originals` maps a subfolder (absolute, or relative to `root`) to a twin that never changes.
    A forked child may use the object that it inherits, and be killed at any moment, as long as
    the parent leaves its own alone meanwhile.
    """

    def __init__(self, root: str, originals: Mapping[str, str]) -> None:
        self._root = os.path.abspath(root)
        self._entries: dict[str, Entry] = {}
        self._children: dict[str, set[str]] = {}
        self._dirty: dict[str, Change] = {}
        twins = {os.path.normpath(os.path.join(self._root, k)): v for k, v in originals.items()}
        self._record({self._root: Change.TREE}, twins)
        self._watcher = watcher(self._root)

    def changed(self) -> set[str]:
        """Paths created, changed or removed since the last `changed`, `restore` or `adopt`.

        It may name a path that is as it was, such as one written with the same bytes.
        """
        paths = set()
        for path, change in self._poll().items():
            entry = self._entries.get(path)
            if change is Change.TOUCHED and entry and entry.looks_like(status(path)):
                continue
            paths.add(path)
            if change is Change.TREE:
                paths.update(self._known_from(path))
                paths.update(other for other in self._dirty if other.startswith(path + "/"))
        return paths

    def restore(self, also: Iterable[str] = ()) -> None:
        """Undo every change since the snapshot, and check the paths in `also` by content."""
        suspects = self._suspects(also)
        if not suspects:
            return
        opened: set[str] = set()
        for path in sorted(suspects):
            self._put_back(path, suspects[path], opened)
        for folder in sorted(opened, reverse=True):
            like = self._entries[folder].status
            if not looks_same(os.lstat(folder), like):
                stamp(folder, like)
        self._settle()

    def adopt(self, also: Iterable[str] = ()) -> None:
        """Make the present state the snapshot. After `TooLarge`, the old one still stands."""
        if suspects := self._suspects(also):
            self._record(suspects, {})
            self._settle()

    def fds(self) -> set[int]:
        return self._watcher.fds()

    def close(self) -> None:
        self._watcher.close()

    def _poll(self) -> dict[str, Change]:
        try:
            changes = self._watcher.poll()
        except OSError:
            self._scan_from_now_on()
            changes = None
        if changes is None:
            changes = self._dirty | self._differences()
        for path, change in changes.items():
            self._dirty[path] = max(change, self._dirty.get(path, change))
        return changes

    def _differences(self) -> dict[str, Change]:
        changes = {path: Change.ITSELF for path, _ in walk(self._root) if path not in self._entries}
        for path, entry in self._entries.items():
            if not entry.is_at(path):
                changes[path] = Change.TREE
            elif entry.is_folder:
                changes[path] = Change.TOUCHED
        return changes

    def _settle(self) -> None:
        self._dirty.clear()
        try:
            self._watcher.forget()
        except OSError:
            self._scan_from_now_on()

    def _scan_from_now_on(self) -> None:
        # The descriptor is left open: if a test closed it, the number may now be another file's.
        self._watcher = Scanner(self._root)

    def _suspects(self, also: Iterable[str]) -> dict[str, Change]:
        """What to look at, each path lifted until its parent is a folder of the snapshot."""
        self._poll()
        for name in also:
            path = os.path.normpath(os.path.join(self._root, name))
            if (path + "/").startswith(self._root + "/"):
                self._dirty[path] = Change.TREE
        suspects: dict[str, Change] = {}
        for dirty, how in self._dirty.items():
            path, change = dirty, how
            while path != self._root and os.path.dirname(path) not in self._children:
                path, change = os.path.dirname(path), Change.TREE
            suspects[path] = max(change, suspects.get(path, change))
            if _is_hard_link(dirty):
                # A write through one name of a file raises no event for its other names.
                return {self._root: Change.TREE}
        return suspects

    def _known_from(self, top: str) -> Iterator[str]:
        if top in self._entries:
            yield top
            for child in self._children.get(top, ()):
                yield from self._known_from(child)

    def _open(self, folder: str, opened: set[str]) -> None:
        """Make the way to `folder` real folders, so that no write below it follows a link."""
        if folder not in opened:
            if folder != self._root:
                self._open(os.path.dirname(folder), opened)
            open_folder(folder)
            opened.add(folder)

    def _put_back(self, path: str, change: Change, opened: set[str]) -> None:
        entry = self._entries.get(path)
        if path != self._root:
            self._open(os.path.dirname(path), opened)
        if entry is None:
            remove_tree(path)
        elif not entry.is_folder:
            entry.put_back(path)
        else:
            # Nothing can be said of what a folder held while it could not be listed.
            whole = change is Change.TREE or not entry.looks_like(status(path))
            self._open(path, opened)
            if whole:
                present = {f"{path}/{name}" for name in os.listdir(path)}
                for child in present | self._children[path]:
                    self._put_back(child, Change.TREE, opened)

    def _record(self, suspects: Mapping[str, Change], twins: Mapping[str, str]) -> None:
        entries = dict(self._entries)
        whole = {
            path
            for path, change in suspects.items()
            if change is Change.TREE or path not in self._children or not _is_folder(path)
        }
        tops = [path for path in whole if whole.isdisjoint(self._above(path))]
        for top in tops:
            for path in self._known_from(top):
                del entries[path]
        room = MAX_BACKUP_BYTES - sum(len(entry.content) for entry in entries.values())
        for top in tops:
            for path, found in _walk_unlocking(top):
                old = self._entries.get(path)
                if old is not None and old.twin is not None and old.is_at(path):
                    entries[path] = Entry(found, twin=old.twin)
                elif twin := _twin(path, found, twins):
                    entries[path] = Entry(found, twin=twin)
                else:
                    room -= found.st_size if stat.S_ISREG(found.st_mode) else 0
                    if room < 0:
                        limit = MAX_BACKUP_BYTES >> 20
                        raise TooLarge(f"over {limit} MB of files were written, {path} among them")
                    entries[path] = Entry(found, read(path, found))
        for path in {*suspects, *map(os.path.dirname, suspects)}:
            if path in entries and entries[path].is_folder and (now := status(path)):
                entries[path] = Entry(now)
        self._entries = entries
        self._children = {path: set() for path, entry in entries.items() if entry.is_folder}
        for path in entries.keys() - {self._root}:
            self._children[path.rpartition("/")[0]].add(path)

    def _above(self, path: str) -> Iterator[str]:
        while path != self._root:
            path = os.path.dirname(path)
            yield path


def watcher(root: str) -> Watcher:
    if sys.platform == "linux" and os.environ.get("REFUTE_DISK") != "scan":
        # Some builds of Python lack ctypes, and a user's share of inotify can be spent.
        with contextlib.suppress(ImportError, AttributeError, OSError):
            from .inotify import Inotify

            return Inotify(root)
    return Scanner(root)


def _walk_unlocking(top: str) -> Iterator[tuple[str, os.stat_result]]:
    with contextlib.ExitStack() as undo:
        for path, found in walk(top):
            if stat.S_ISDIR(found.st_mode) and found.st_mode & 0o500 != 0o500:
                os.chmod(path, 0o700)
                undo.callback(os.chmod, path, stat.S_IMODE(found.st_mode))
            yield path, found


def _twin(path: str, found: os.stat_result, twins: Mapping[str, str]) -> str | None:
    if stat.S_ISREG(found.st_mode):
        for folder, original in twins.items():
            if path.startswith(folder + "/"):
                twin = original + path[len(folder) :]
                other = status(twin)
                if other is not None and looks_same(found, other):
                    return twin
    return None


def _is_folder(path: str) -> bool:
    found = status(path)
    return found is not None and stat.S_ISDIR(found.st_mode)


def _is_hard_link(path: str) -> bool:
    try:
        found = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISREG(found.st_mode) and found.st_nlink > 1
