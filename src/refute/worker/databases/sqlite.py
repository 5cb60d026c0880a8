"""A SQLite test database. A fork copies one in memory, and the disk's snapshot covers a file."""

from __future__ import annotations

import contextlib
import hashlib
import os
from typing import Any

from .database import Contents, in_test_case
from .server import quoted


class Sqlite:
    def __init__(self, wrapper: Any, image: str) -> None:
        self.wrapper, self._image = wrapper, image
        self._connect = wrapper.Database.connect
        self._contents: Contents = {}

    def contents(self) -> Contents | None:
        connection = self.wrapper.connection
        if not self.wrapper.is_in_memory_db() or in_test_case(self.wrapper):
            return self._contents
        try:
            schema = connection.execute("SELECT type, name, sql FROM sqlite_master").fetchall()
            found = {"the schema": _digest(schema)}
            for name in (name for kind, name, _ in schema if kind == "table"):
                found[name] = _digest(connection.execute(_rows_of(connection, name)).fetchall())
        except Exception:
            return None
        self._contents = found
        return found

    def replaceable(self, wrapper: Any) -> bool:
        if wrapper.is_in_memory_db() or not wrapper.autocommit or wrapper.connection.in_transaction:
            return False
        return not wrapper.connection.execute("SELECT 1 FROM sqlite_temp_master").fetchall()

    def held_by(self, wrapper: Any) -> list[os.stat_result]:
        names = [f"{wrapper.settings_dict['NAME']}{ending}" for ending in ("", "-wal", "-shm")]
        return [os.stat(name) for name in names if os.path.exists(name)]

    def save_image(self) -> None:
        with contextlib.closing(self._connect(self._image)) as image:
            self.wrapper.connection.backup(image)

    def load_image(self) -> None:
        with contextlib.closing(self._connect(self._image)) as image:
            image.backup(self.wrapper.connection)


def _rows_of(connection: Any, table: str) -> str:
    """As expressions, columns are spared the converters that Django and the project register."""
    columns = connection.execute(f"PRAGMA table_info({quoted(table)})").fetchall()
    return f"SELECT {', '.join('+' + quoted(column[1]) for column in columns)} FROM {quoted(table)}"


def _digest(rows: list[Any]) -> str:
    return hashlib.sha256(ascii(rows).encode()).hexdigest()[:16]
