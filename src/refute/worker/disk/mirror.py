"""Making one folder equal to another, and removing one, whatever a test has left in it."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
from collections.abc import Container


def status(path: str) -> os.stat_result | None:
    """What is at `path`, a link not being followed, or None if nothing can be seen there."""
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None


def open_folder(path: str) -> None:
    """Make `path` a real folder that its owner may list and change."""
    found = status(path)
    if found is None or not stat.S_ISDIR(found.st_mode):
        remove_tree(path)
        os.mkdir(path, 0o700)
    elif found.st_mode & 0o700 != 0o700:
        os.chmod(path, stat.S_IMODE(found.st_mode) | 0o700)


def remove_tree(path: str | os.PathLike[str]) -> None:
    """Remove whatever is at `path`, if anything. A link is removed, never followed."""
    # A runaway mutant can nest folders deeper than Python recurses, so keep a stack.
    pending = [(os.fspath(path), False)]
    top = pending[0][0]
    while pending:
        current, emptied = pending.pop()
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if emptied:
                os.rmdir(current)
                continue
            found = os.lstat(current)
            if not stat.S_ISDIR(found.st_mode):
                os.unlink(current)
                continue
            if found.st_mode & 0o700 != 0o700:
                os.chmod(current, 0o700)
            if len(current) - len(top) > 300:
                # Names past PATH_MAX cannot be used at all, so hoist a deep folder first.
                hoisted = os.path.join(top, os.urandom(8).hex())
                os.rename(current, hoisted)
                current = hoisted
            pending.append((current, True))
            pending.extend((os.path.join(current, name), False) for name in os.listdir(current))


def copy_file(source: str, target: str, like: os.stat_result) -> None:
    """Copy a regular file to a new name, with the mode and times of `like`."""
    shutil.copyfile(source, target)
    stamp(target, like)


def stamp(path: str, like: os.stat_result) -> None:
    """Give `path` the mode and times of `like`, which is of the same kind."""
    if not stat.S_ISLNK(like.st_mode):
        os.chmod(path, stat.S_IMODE(like.st_mode))
    os.utime(path, ns=(like.st_atime_ns, like.st_mtime_ns), follow_symlinks=False)


def looks_same(one: os.stat_result, other: os.stat_result) -> bool:
    """Whether kind, mode, size and time of change agree."""
    return (
        one.st_mtime_ns == other.st_mtime_ns
        and one.st_size == other.st_size
        and one.st_mode == other.st_mode
    )


def mirror(
    source: str | os.PathLike[str], target: str | os.PathLike[str], *, keep: Container[str] = ()
) -> None:
    """Make the folder `target` equal to `source`, copying only what differs.

    Folders named in `keep` stay in `target` although `source` lacks them.
    """
    source, target = os.fspath(source), os.fspath(target)
    open_folder(target)
    wanted = {entry.name: entry for entry in os.scandir(source)}
    present = {entry.name: entry for entry in os.scandir(target)}
    for name, extra in present.items():
        if name not in wanted and not (name in keep and extra.is_dir(follow_symlinks=False)):
            remove_tree(extra.path)
    for name, entry in wanted.items():
        path = os.path.join(target, name)
        like = entry.stat(follow_symlinks=False)
        if stat.S_ISDIR(like.st_mode):
            mirror(entry.path, path, keep=keep)
            continue
        if name in present:
            if looks_same(like, present[name].stat(follow_symlinks=False)) and (
                not entry.is_symlink() or os.readlink(entry.path) == os.readlink(path)
            ):
                continue
            remove_tree(path)
        if stat.S_ISLNK(like.st_mode):
            os.symlink(os.readlink(entry.path), path)
            stamp(path, like)
        elif stat.S_ISREG(like.st_mode):
            copy_file(entry.path, path, like)
    stamp(target, os.stat(source))
