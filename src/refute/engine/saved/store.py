"""The file of saved verdicts. Nothing that goes wrong with it may stop a run or reach a verdict."""

import contextlib
import fcntl
import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from refute.core import own_folder
from refute.core.errors import CannotCheck
from refute.worker.disk.mirror import remove_tree

FORMAT = 1
NAME = "verdicts.sqlite"
MOST_VERDICTS = 100_000
MOST_GROUNDS = 4
MOST_NOTES = {"run": 4, "setting": 16, "common": 1, "searches": 2}
_PATIENCE = 10.0
_SCHEMA = f"""
BEGIN;
CREATE TABLE verdicts (
    ground TEXT, place TEXT, mutant TEXT, killer TEXT, used REAL, data BLOB,
    PRIMARY KEY (ground, place)
);
CREATE TABLE notes (kind TEXT, key TEXT, used REAL, data BLOB, PRIMARY KEY (kind, key));
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    place: str
    mutant: str
    killer: str
    data: Any


class _Unusable(Exception):
    """The file is to be made again. The message says why."""


class Store:
    """Each call opens the file under a lock, so one run can replace it while another is at work.

    If a call fails it finds nothing, and `notices` says why.
    """

    def __init__(self, root: Path) -> None:
        self.notices: list[str] = []
        self._root, self._path = root, root / own_folder.NAME / NAME
        self._given_up = False

    def note(self, kind: str, key: str) -> Any:
        """What `put_note` was given, or None."""
        query = "SELECT data FROM notes WHERE kind = ? AND key = ?"
        found = self._do(lambda db: [_under(key, x) for (x,) in db.execute(query, (kind, key))])
        return found[0] if found else None

    def put_note(self, kind: str, key: str, value: object) -> None:
        data = _packed([key, value])

        def put(db: sqlite3.Connection) -> None:
            db.execute("REPLACE INTO notes VALUES (?, ?, ?, ?)", (kind, key, time.time(), data))
            db.execute(
                "DELETE FROM notes WHERE rowid IN (SELECT rowid FROM notes WHERE kind = ?"
                " ORDER BY used DESC LIMIT -1 OFFSET ?)",
                (kind, MOST_NOTES[kind]),
            )

        self._do(put)

    def verdicts(self, ground: str) -> dict[str, Any]:
        """The data of each row, by place."""
        query = "SELECT place, data FROM verdicts WHERE ground = ?"
        found = self._do(
            lambda db: {k: _under(ground + k, x) for k, x in db.execute(query, [ground])}
        )
        return found or {}

    def killers(self) -> dict[str, str]:
        """The latest killer of each mutant, by id, whether or not that kill still stands."""
        query = "SELECT mutant, killer FROM verdicts WHERE length(killer) ORDER BY used"
        return self._do(lambda db: {key: _unpacked(x) for key, x in db.execute(query)}) or {}

    def put(self, ground: str, rows: Sequence[Row]) -> None:
        now = time.time()
        values = [
            (
                ground,
                row.place,
                row.mutant,
                row.killer and _packed(row.killer),
                now,
                _packed([ground + row.place, row.data]),
            )
            for row in rows
        ]
        self._do(lambda db: db.executemany("REPLACE INTO verdicts VALUES (?,?,?,?,?,?)", values))

    def discredit(self, killers: Collection[str] = (), ground: str = "") -> None:
        """Remove the kills by these tests, all verdicts on this ground, and every whole run."""

        def remove(db: sqlite3.Connection) -> None:
            db.executemany("DELETE FROM verdicts WHERE killer = ?", [[_packed(x)] for x in killers])
            db.execute("DELETE FROM verdicts WHERE ground = ?", [ground])
            db.execute("DELETE FROM notes WHERE kind = 'run'")

        self._do(remove)

    def prune(self, needed: int) -> None:
        """Remove the verdicts longest unused, keeping room for `needed` whatever the limit."""

        def remove(db: sqlite3.Connection) -> None:
            db.execute(
                "DELETE FROM verdicts WHERE ground NOT IN"
                " (SELECT ground FROM verdicts GROUP BY ground ORDER BY max(used) DESC LIMIT ?)",
                [MOST_GROUNDS],
            )
            db.execute(
                "DELETE FROM verdicts WHERE rowid IN"
                " (SELECT rowid FROM verdicts ORDER BY used DESC LIMIT -1 OFFSET ?)",
                [max(MOST_VERDICTS, needed)],
            )

        self._do(remove)

    def _do(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        if self._given_up:
            return None
        try:
            with self._locked():
                try:
                    return self._transaction(work)
                except _Unusable as why:
                    for suffix in ("", "-journal"):
                        remove_tree(f"{self._path}{suffix}")
                    self.notices.append(f"{own_folder.NAME}/{NAME} {why}, and has been rebuilt.")
                    return self._transaction(work)
        except (CannotCheck, OSError, sqlite3.Error, _Unusable) as error:
            self._given_up = True
            self.notices.append(f"Verdicts were not saved: {str(error).rstrip('.')}.")
            return None

    def _transaction(self, work: Callable[[sqlite3.Connection], T]) -> T:
        if self._path.is_symlink() or (self._path.exists() and not self._path.is_file()):
            raise _Unusable("was not a file")
        try:
            with contextlib.closing(sqlite3.connect(self._path, timeout=_PATIENCE)) as db, db:
                db.text_factory = lambda text: text.decode("ascii", "replace")
                # The journal still covers a killed process. A power cut costs a rebuild.
                db.execute("PRAGMA synchronous = OFF")
                [(version,)] = db.execute("PRAGMA user_version")
                if version == 0:
                    db.executescript(_SCHEMA)
                elif version != FORMAT:
                    raise _Unusable("was written by another version of refute")
                return work(db)
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
                raise
            raise _Unusable("was damaged") from error
        except (sqlite3.DatabaseError, zlib.error, ValueError, TypeError, MemoryError) as error:
            raise _Unusable("was damaged") from error

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        path = own_folder.own_folder(self._root) / "verdicts.lock"
        lock = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        try:
            deadline = time.monotonic() + _PATIENCE
            while not _take(lock):
                if time.monotonic() > deadline:
                    raise TimeoutError("another run holds the store, and may have been suspended")
                time.sleep(0.01)
            yield
        finally:
            # A child that another thread is starting shares the lock until it has started.
            fcntl.flock(lock, fcntl.LOCK_UN)
            os.close(lock)


def _take(lock: int) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _packed(value: object) -> bytes:
    """With zlib's checksum, since SQLite would not notice a changed byte in a value."""
    return zlib.compress(json.dumps(value).encode("ascii"), 1)


def _under(key: str, data: bytes) -> Any:
    """A value is packed with its key, since a damaged index could lead to another's."""
    own, value = _unpacked(data)
    if own != key:
        raise ValueError(key)
    return value


def _unpacked(data: bytes) -> Any:
    return json.loads(zlib.decompress(data))
