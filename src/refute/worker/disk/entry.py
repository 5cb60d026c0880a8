"""One path as a snapshot remembers it."""

from __future__ import annotations

import contextlib
import os
import stat
from dataclasses import dataclass

from .mirror import looks_same, remove_tree, stamp, status


@dataclass(frozen=True, slots=True)
class Entry:
    """A file's bytes are in `content`, or else in the file `twin`. A link's are its target."""

    status: os.stat_result
    content: bytes = b""
    twin: str | None = None

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.status.st_mode)

    def looks_like(self, found: os.stat_result | None) -> bool:
        """Whether `found` is the same, short of reading it. A folder's time does not count."""
        if found is None:
            return False
        if self.is_folder:
            return found.st_mode == self.status.st_mode
        return looks_same(found, self.status)

    def is_at(self, path: str) -> bool:
        """Whether `path` is the same, content included."""
        found = status(path)
        return found is not None and self.looks_like(found) and read(path, found) == self._bytes()

    def put_back(self, path: str) -> None:
        """Recreate this entry, which is no folder, at `path`."""
        if self.is_at(path):
            return
        mode = self.status.st_mode
        found = status(path)
        if stat.S_ISREG(mode):
            # Open descriptors must see the old content again, so keep the file. But a hard link
            # put in its place would carry the write to some other file.
            if found is None or not stat.S_ISREG(found.st_mode) or self._is_foreign(found):
                remove_tree(path)
            elif not found.st_mode & stat.S_IWUSR:
                os.chmod(path, 0o600)
            # Truncating to nothing first would make ext4 flush the file when it is closed.
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600), "wb") as file:
                file.write(self._bytes())
                file.truncate()
        elif stat.S_ISLNK(mode):
            remove_tree(path)
            os.symlink(self.content, os.fsencode(path))
        elif found is None or stat.S_IFMT(found.st_mode) != stat.S_IFMT(mode):
            remove_tree(path)
            if not stat.S_ISFIFO(mode):
                return
            os.mkfifo(path)
        stamp(path, self.status)

    def _is_foreign(self, found: os.stat_result) -> bool:
        return found.st_nlink > 1 and found.st_ino != self.status.st_ino

    def _bytes(self) -> bytes:
        if self.twin is None:
            return self.content
        with open(self.twin, "rb") as file:
            return file.read()


def read(path: str, found: os.stat_result) -> bytes:
    """A file's bytes whatever its mode, a link's target, or nothing."""
    if stat.S_ISLNK(found.st_mode):
        return os.fsencode(os.readlink(path))
    if not stat.S_ISREG(found.st_mode):
        return b""
    with contextlib.ExitStack() as undo:
        if not found.st_mode & stat.S_IRUSR:
            os.chmod(path, 0o400)
            undo.callback(os.chmod, path, stat.S_IMODE(found.st_mode))
        with open(path, "rb") as file:
            return file.read()
