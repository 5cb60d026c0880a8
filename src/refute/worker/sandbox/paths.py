"""Finds the file that a call would really touch."""

import os
import sys
from collections.abc import Container, Iterator

# Bound now, because the audit hook runs in the middle of tests that may have patched `os`.
from os import close, readlink
from os import open as open_fd

if sys.platform == "linux" and os.path.isdir("/proc/self/fd"):

    def _existing(path: str, follow: bool) -> str:
        # The kernel resolves a path several times faster than `os.path.realpath`.
        fd = open_fd(path, os.O_PATH if follow else os.O_PATH | os.O_NOFOLLOW)
        try:
            return readlink(f"/proc/self/fd/{fd}")
        finally:
            close(fd)

else:

    def _existing(path: str, follow: bool) -> str:
        if follow or not os.path.islink(path):
            return os.path.realpath(path, strict=True)
        folder, name = os.path.split(path)
        return os.path.join(os.path.realpath(folder, strict=True), name)


def locate(path: str, *, follow: bool) -> tuple[str, bool] | None:
    """The resolved path, and whether anything is there. `follow` is about the last component.

    None if no file in any folder could be affected: the way there is broken, or it leads to a pipe
    or a deleted file.
    """
    try:
        try:
            real = _existing(path, follow)
        except FileNotFoundError:
            return _missing(path, follow)
    except (OSError, ValueError):
        return None
    if real[0] != "/" or (real.endswith(" (deleted)") and not os.path.lexists(real)):
        return None
    return real, True


def _missing(path: str, follow: bool) -> tuple[str, bool] | None:
    head, slash, name = path.rstrip("/").rpartition("/")
    if not name:
        return None
    folder = _existing(head or slash or ".", True).rstrip("/")
    real = f"{folder}/{name}"
    if follow:
        try:
            target = readlink(real)
        except OSError:
            return real, False
        return locate(target if target[0] == "/" else f"{folder}/{target}", follow=True)
    return real, False


def parent(path: str) -> str:
    return path.rpartition("/")[0] or "/"


def lineage(path: str) -> Iterator[str]:
    """A resolved path, and then each folder above it."""
    while path != "/":
        yield path
        path = parent(path)
    yield path


def is_within(path: str, roots: Container[str]) -> bool:
    return any(step in roots for step in lineage(path))
