"""One lane's PostgreSQL test database: reading its state, and putting that back after a trial."""

from __future__ import annotations

import contextlib
import os
from typing import Any

from .database import Contents, in_test_case
from .server import Server, ask, evict, quoted

_SCHEMA, _SEQUENCE = "the schema", "the sequence "
_FIRST_USER_OID = 16384
_RELATIONS = f"""
    SELECT nspname, relname, relkind = 'S' FROM pg_class c
    JOIN pg_namespace n ON n.oid = relnamespace
    WHERE c.oid >= {_FIRST_USER_OID} AND relpersistence <> 't' AND relispopulated
      AND relkind IN ('r', 'm', 'S')
    ORDER BY 1, 2
"""
# A row of a catalog gets a new xmin whenever it is changed.
_CATALOGS = {
    **dict.fromkeys(("attrdef", "constraint", "enum", "extension", "namespace"), "oid"),
    **dict.fromkeys(("policy", "proc", "rewrite", "trigger", "type"), "oid"),
    "attribute": "attrelid",
    "index": "indexrelid",
    "sequence": "seqrelid",
    "largeobject_metadata": "oid",
}
_SCHEMA_PARTS = [
    *(
        f"SELECT sum(xmin::text::bigint)::text FROM pg_{name} WHERE {key} >= {_FIRST_USER_OID}"
        for name, key in _CATALOGS.items()
    ),
    # Here TRUNCATE changes xmin, and nothing that matters.
    "SELECT string_agg((relname, relacl, relrowsecurity, relispopulated)::text, '' ORDER BY oid) "
    f"FROM pg_class WHERE oid >= {_FIRST_USER_OID}",
    "SELECT string_agg(setconfig::text, '') FROM pg_db_role_setting "
    "JOIN pg_database ON oid = setdatabase WHERE datname = current_database()",
]
_SCHEMA_DIGEST = f"SELECT md5(concat_ws(';', {', '.join(f'({part})' for part in _SCHEMA_PARTS)}))"
# What a new session would lack. Django sets the time zone and the role on each.
_SESSION_STATE = """
    SELECT pg_my_temp_schema() <> 0
        OR EXISTS (SELECT FROM pg_settings WHERE source = 'session' AND name <> 'TimeZone')
        OR EXISTS (SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory')
        OR EXISTS (SELECT FROM pg_listening_channels())
"""


class Postgres:
    def __init__(self, wrapper: Any, server: Server, name: str, spare: str, image: str) -> None:
        """`spare` and `image` name the databases that hold copies of this one."""
        self.wrapper, self.name = wrapper, name
        self._server, self._spare, self._image = server, spare, image
        self._sessions: dict[int, Any] = {}
        """Our own, by process. A child neither uses nor closes its parent's."""
        self._queries: dict[str, str] = {}
        self._adopted: Contents | None = None

    def descriptors(self) -> list[int]:
        return [session.fileno() for session in self._sessions.values()]

    def contents(self) -> Contents | None:
        if self.wrapper.in_atomic_block and not in_test_case(self.wrapper):
            return None
        return self._read()

    def replaceable(self, wrapper: Any) -> bool:
        try:
            idle = wrapper.autocommit and not wrapper.connection.info.transaction_status
            return bool(idle) and not ask(wrapper.connection, _SESSION_STATE)[0][0]
        except Exception:
            return False

    def held_by(self, wrapper: Any) -> list[os.stat_result]:
        return [os.fstat(wrapper.connection.fileno())]

    def save_image(self) -> None:
        self._copy(self.name, self._image)

    def load_image(self) -> None:
        self._copy(self._image, self.name)

    def adopt(self) -> None:
        """Take the present state as the one to put back."""
        now = self._read()
        if now is None:
            raise OSError(f"the test database {self.name} cannot be read")
        if self._adopted is None or _without_sequences(now) != _without_sequences(self._adopted):
            self._copy(self.name, self._spare)
        self._adopted = now

    def restore(self) -> None:
        """Most tests roll back all but the sequences, and then those are all there is to do."""
        adopted = self._adopted
        assert adopted is not None
        now = self._read(alone=True)
        if now is None or _without_sequences(now) != _without_sequences(adopted):
            self._copy(self._spare, self.name)
            now = self._read()
        if now is None:
            raise OSError(f"the test database {self.name} could not be put back")
        for part, state in adopted.items():
            if part.startswith(_SEQUENCE) and now[part] != state:
                values = [part.removeprefix(_SEQUENCE), *state.split()]
                ask(self._session(), "SELECT setval(%s::regclass, %s::bigint, %s::bool)", values)

    def _copy(self, source: str, target: str) -> None:
        self.wrapper.close()
        if close_pool := getattr(self.wrapper, "close_pool", None):
            close_pool()
        self._hang_up()
        self._server.copy(source, target)

    def _read(self, alone: bool = False) -> Contents | None:
        try:
            session = self._session()
            if alone:
                evict(session, self.name)
            [(schema,)] = ask(session, _SCHEMA_DIGEST)
            if schema not in self._queries:
                self._queries = {schema: _query(ask(session, _RELATIONS))}
            return {_SCHEMA: schema, **dict(ask(session, self._queries[schema]))}
        except Exception:
            self._hang_up()
            return None

    def _session(self) -> Any:
        if os.getpid() not in self._sessions:
            session = self._sessions[os.getpid()] = self._server.open(self.name)
            # A class of tests may hold a table locked from one test to the next.
            ask(session, "SET lock_timeout = 500; SET jit = off")
        return self._sessions[os.getpid()]

    def _hang_up(self) -> None:
        with contextlib.suppress(Exception):
            self._sessions.pop(os.getpid()).close()


def _query(relations: list[tuple[str, str, bool]]) -> str:
    parts = ["SELECT '', ''"]
    for schema, relation, is_sequence in relations:
        name = f"{quoted(schema)}.{quoted(relation)}"
        label = (_SEQUENCE if is_sequence else "") + name.replace("'", "''")
        rows = "coalesce(md5(string_agg(ROW(t.*)::text, '')), '')"
        state = "last_value || ' ' || is_called" if is_sequence else rows
        parts.append(f"SELECT '{label}', {state} FROM ONLY {name} t")
    return " UNION ALL ".join(parts)


def _without_sequences(contents: Contents) -> Contents:
    return {part: state for part, state in contents.items() if not part.startswith(_SEQUENCE)}
