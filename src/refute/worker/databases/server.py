"""A PostgreSQL server, as far as it takes to copy and drop the databases of one run.

This file is also a program, which outlives refute to drop them all. So it imports no neighbour.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import sys
from collections.abc import Callable, Iterator
from time import sleep
from typing import Any

_MAINTENANCE = ("postgres", "template1")
_SESSIONS = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE usename = session_user AND pid <> pg_backend_pid()
      AND (strpos(datname, %(name)s) > 0 OR strpos(query, %(name)s) > 0 AND state = 'active')
"""
_SETTINGS = """
    SELECT unnest(setconfig) FROM pg_db_role_setting JOIN pg_database ON oid = setdatabase
    WHERE datname = %s AND setrole = 0
"""
_MOST_WAITS = 6000


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def ask(connection: Any, sql: str, values: Any = None) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall()) if cursor.description else []


def evict(connection: Any, name: str) -> None:
    """End the sessions in or about each database with `name` in its name, and so their locks.

    A session outlives a killed client for as long as its statement runs.
    """
    for _ in range(_MOST_WAITS):
        if not ask(connection, _SESSIONS, {"name": name}):
            return
        sleep(0.005)
    raise TimeoutError(f"a session of the database {name} does not end")


class Server:
    def __init__(self, connect: Callable[..., Any], parameters: dict[str, Any], role: str) -> None:
        self._connect, self._parameters, self._role = connect, parameters, role

    def open(self, database: str) -> Any:
        connection = self._connect(**self._parameters, dbname=database)
        connection.autocommit = True
        if self._role:
            ask(connection, f"SET ROLE {quoted(self._role)}")
        return connection

    def drop(self, name: str) -> None:
        with self._maintenance() as connection:
            _drop(connection, name)

    def copy(self, source: str, target: str) -> None:
        """`target` is replaced. Nobody may be connected to `source`."""
        with self._maintenance() as connection:
            _drop(connection, target)
            ask(connection, f"CREATE DATABASE {quoted(target)} TEMPLATE {quoted(source)}")
            # A template does not hand on what `ALTER DATABASE` has set.
            for (setting,) in ask(connection, _SETTINGS, [source]):
                key, _, value = setting.partition("=")
                ask(connection, "SELECT set_config(%s, %s, false)", [key, value])
                ask(connection, f"ALTER DATABASE {quoted(target)} SET {quoted(key)} FROM CURRENT")

    def drop_all(self, mark: str) -> None:
        """Drop every database with `mark` in its name."""
        listing = "SELECT datname FROM pg_database WHERE strpos(datname, %s) > 0"
        with self._maintenance() as connection:
            evict(connection, mark)
            for (name,) in ask(connection, listing, [mark]):
                _drop(connection, name)

    @contextlib.contextmanager
    def _maintenance(self) -> Iterator[Any]:
        try:
            connection = self.open(_MAINTENANCE[0])
        except Exception:
            connection = self.open(_MAINTENANCE[1])
        with contextlib.closing(connection):
            yield connection


def _drop(connection: Any, name: str) -> None:
    evict(connection, name)
    ask(connection, f"DROP DATABASE IF EXISTS {quoted(name)}")


def _sweep(mark: str, notes: int) -> None:
    """Wait for refute to end, in any way. Each line of `notes` then says how to reach a server."""
    if not sys.stdin.read():
        sleep(1)  # It was killed, and its workers take a moment to follow.
    with open(notes, encoding="ascii") as file:
        lines = set(file)
    for driver, parameters, role in map(json.loads, lines):
        try:
            Server(importlib.import_module(driver).connect, parameters, role).drop_all(mark)
        except Exception as error:
            print(str(error).strip().partition("\n")[0])


if __name__ == "__main__":
    _sweep(sys.argv[1], int(sys.argv[2]))
