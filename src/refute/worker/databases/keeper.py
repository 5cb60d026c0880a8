"""A runner's hold on the test databases that Django creates."""

from __future__ import annotations

import importlib
import json
import os
import sys
import zlib
from collections.abc import Callable
from typing import Any

from ..messages import OPAQUE, SERVERS, Setup, Trial
from .database import Contents, Database
from .door import Door
from .migrations import Migrations
from .postgres import Postgres
from .server import Server
from .sqlite import Sqlite

_KEPT_OF_A_NAME = 20
"""In bytes. PostgreSQL cuts a name at 63."""


class Keeper:
    def __init__(self, setup: Setup, allow: Callable[[float], None]) -> None:
        """`allow` gives the present step of a trial more seconds."""
        self.trial: Trial | None = None
        self.door = Door(setup, allow)
        self._setup = setup
        self._databases: dict[str, Database] = {}
        self._seen: dict[str, Contents | None] = {}

    @property
    def _served(self) -> list[Postgres]:
        return [each for each in self._databases.values() if isinstance(each, Postgres)]

    @property
    def on_a_server(self) -> bool:
        return bool(self._served)

    def attach(self) -> bool:
        """Take charge, if the tests use Django. True if its settings name a PostgreSQL server."""
        settings = getattr(sys.modules.get("django.conf"), "settings", None)
        if not (self._setup.databases and settings is not None and settings.configured):
            return False
        kind = importlib.import_module("django.db.backends.base.creation").BaseDatabaseCreation
        real = kind.create_test_db
        kind.create_test_db = lambda *arguments, **named: self._create(real, *arguments, **named)
        engines = [str(each.get("ENGINE")) for each in settings.DATABASES.values()]
        if not any("postg" in engine or "psql" in engine for engine in engines):
            return False
        for driver in filter(None, map(sys.modules.get, ("psycopg", "psycopg2"))):
            self.door.guard(driver)
        return True

    def changes(self) -> list[str]:
        """What has changed since the last call."""
        found = []
        for alias, database in self._databases.items():
            before, now = self._seen.get(alias), database.contents()
            self._seen[alias] = now
            if before is None or now is None:
                found.append(OPAQUE)
            else:
                parts = sorted({part for part, _ in before.items() ^ now.items()})
                found += [f"{part} of the database {alias}={now.get(part)}" for part in parts]
        return found

    def harmless(self) -> list[os.stat_result]:
        """What is open but no hazard to a fork: `hang_up` closes it, or children leave it be."""
        found = [os.fstat(fd) for database in self._served for fd in database.descriptors()]
        for database, wrapper in self._idle():
            found += database.held_by(wrapper)
        return found

    def hang_up(self) -> None:
        """Close what Django opens again when it is needed."""
        for _, wrapper in self._idle():
            wrapper.close()

    def adopt(self) -> None:
        for database in self._served:
            database.adopt()

    def restore(self) -> None:
        for database in self._served:
            database.restore()

    def _idle(self) -> list[tuple[Database, Any]]:
        """Several aliases may lead to one database."""
        return [
            (database, wrapper)
            for database in self._databases.values()
            for wrapper in sys.modules["django.db"].connections.all()
            if wrapper.settings_dict["NAME"] == database.wrapper.settings_dict["NAME"]
            and wrapper.connection is not None
            and database.replaceable(wrapper)
        ]

    def _create(self, real: Any, creation: Any, *arguments: Any, **named: Any) -> Any:
        wrapper = creation.connection
        tag = f"{zlib.crc32(wrapper.alias.encode()):08x}"
        stem = os.path.join(self._setup.databases, tag)
        database: Database
        if wrapper.vendor == "sqlite":
            database = Sqlite(wrapper, stem + ".sqlite3")
            # A file that `--reuse-db` has kept is not empty before its migrations.
            if named.get("keepdb") and os.path.exists(creation._get_test_db_name()):
                return real(creation, *arguments, **named)
        elif wrapper.vendor == "postgresql" and self._setup.databases_mark:
            database = self._on_server(creation, tag)
        else:
            return real(creation, *arguments, **named)
        with Migrations(database, stem + ".json", self._setup.tree, self.trial).shared():
            name = real(creation, *arguments, **named)
        self._databases[wrapper.alias] = database
        return name

    def _on_server(self, creation: Any, tag: str) -> Postgres:
        """Have Django create a database of this lane's own, and leave it for refute to drop."""
        wrapper, mark, lane = creation.connection, self._setup.databases_mark, self._setup.identity
        usual = creation._get_test_db_name().strip('"').encode()[:_KEPT_OF_A_NAME]
        name = f"{usual.decode(errors='ignore')}_{mark}_gw{lane}_{tag}"
        wrapper.settings_dict["TEST"]["NAME"] = name
        parameters = {
            key: value
            for key, value in wrapper.get_connection_params().items()
            if isinstance(value, (str, int)) and key not in ("dbname", "database")
        }
        role = wrapper.settings_dict["OPTIONS"].get("assume_role") or ""
        with open(os.path.join(self._setup.databases, SERVERS), "a", encoding="ascii") as notes:
            notes.write(json.dumps([wrapper.Database.__name__, parameters, role]) + "\n")
        server = Server(self.door.guard(wrapper.Database), parameters, role)
        create = type(creation)._create_test_db

        def create_afresh(*arguments: Any, **named: Any) -> Any:
            server.drop(name)
            with self.door.managing():
                return create(creation, *arguments, **named)

        creation._create_test_db = create_afresh
        creation._destroy_test_db = lambda *_, **__: getattr(wrapper, "close_pool", bool)()
        spare, image = f"test_{mark}_copy{lane}_{tag}", f"test_{mark}_migrated_{tag}"
        return Postgres(wrapper, server, name, spare, image)
