"""Short names for values and for the state of files."""

import hashlib
import os
import stat
from collections.abc import Iterator

from refute.core.clutter import is_cache, is_environment
from refute.core.git import FOLDER

ABSENT = "absent"
_LARGEST_READ = 8 << 20


def digest(*values: object) -> str:
    """Of values whose `repr` is always the same, which a set's is not."""
    return of_bytes(ascii(values).encode())


def of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def fingerprint(path: str) -> str:
    """A file's content, or the names in a folder. Links are followed.

    Content, unlike times, is the same after an environment is made again, as CI does.
    """
    try:
        found = os.stat(path)
        if stat.S_ISDIR(found.st_mode):
            return digest(sorted(name for name in os.listdir(path) if not is_cache(name)))
        if not stat.S_ISREG(found.st_mode):
            return "special"
        if found.st_size > _LARGEST_READ:
            return digest(stamp(found))
        with open(path, "rb", buffering=0) as file:
            return of_bytes(file.read())
    except (OSError, ValueError):
        return ABSENT


def stamp(found: os.stat_result) -> tuple[int, ...]:
    """An edit may keep a file's size and put back its mtime, but cannot put back its ctime."""
    return found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def files_under(top: str) -> Iterator[tuple[str, os.stat_result]]:
    """Caches, repositories and environments below `top` are left out. Links are followed."""
    pending, seen = [top], set()
    while pending:
        path = pending.pop()
        try:
            found = os.stat(path)
            if not stat.S_ISDIR(found.st_mode):
                yield path, found
            elif (found.st_dev, found.st_ino) not in seen:
                seen.add((found.st_dev, found.st_ino))
                if path == top or not is_environment(path):
                    names = sorted(os.listdir(path))
                    pending += [f"{path}/{x}" for x in names if x != FOLDER and not is_cache(x)]
        except OSError:
            continue
