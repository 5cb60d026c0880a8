"""Applying migrations once a run, and copying the result wherever a mutant cannot change it.

Only the migrations are skipped. Tables of apps that have none, and all that `pre_migrate` and
`post_migrate` set off, are made for each trial that sets the database up, with its mutant.
"""

from __future__ import annotations

import contextlib
import hashlib
import importlib
import json
import os
from collections.abc import Iterator
from typing import Any

from ..messages import Record, Stage, Trial
from .database import Database
from .feeds import Feeds


class Migrations:
    def __init__(self, database: Database, note: str, tree: str, trial: Trial | None) -> None:
        """`note` is the file that says what the image rests on. No `trial` is the walk."""
        self._database, self._note, self._tree, self._trial = database, note, tree, trial
        self._so_far = hashlib.sha256()

    @contextlib.contextmanager
    def shared(self) -> Iterator[None]:
        """For as long as Django is creating the test database."""
        kind = importlib.import_module("django.db.migrations.executor").MigrationExecutor
        real, wrapper = kind.migrate, self._database.wrapper

        def migrate(executor: Any, targets: Any, plan: Any = None, **more: Any) -> Any:
            kind.migrate = real
            wrapper.execute_wrappers.remove(self._noting)
            if not plan or executor.connection is not wrapper:
                return real(executor, targets, plan, **more)
            steps = [migration for migration, _ in plan]
            self._so_far.update(ascii([str(step) for step in steps]).encode())
            if self._image_fits():
                self._database.load_image()
                state = executor._create_project_state()
                for step in steps:
                    step.mutate_state(state, preserve=False)
                return state
            if not (self._trial and self._trial.record > Record.NOTHING) or self._faulty():
                return real(executor, targets, plan, **more)
            feeds = Feeds(self._tree, wrapper.alias)
            with feeds.watching():
                state = real(executor, targets, plan, **more)
            self._keep(feeds, steps)
            return state

        kind.migrate = migrate
        wrapper.execute_wrappers.append(self._noting)
        try:
            yield
        finally:
            kind.migrate = real
            with contextlib.suppress(ValueError):
                wrapper.execute_wrappers.remove(self._noting)

    def _noting(self, execute: Any, sql: Any, values: Any, *more: Any) -> Any:
        """The image also holds what was done before the migrations, so that must be the same."""
        self._so_far.update(ascii((str(sql), values)).encode())
        return execute(sql, values, *more)

    def _faulty(self) -> bool:
        return bool(self._trial and (self._trial.edit or self._trial.files))

    def _image_fits(self) -> bool:
        trial = self._trial
        # A fresh interpreter is the last resort, and takes no shortcut.
        if trial and (trial.point.stage is Stage.START or trial.files):
            return False
        try:
            with open(self._note, encoding="ascii") as file:
                before, feeds = json.load(file)
        except (OSError, ValueError):
            return False
        fed = trial and trial.edit and trial.edit.path in feeds
        return before == self._so_far.hexdigest() and not fed

    def _keep(self, feeds: Feeds, steps: list[Any]) -> None:
        if feeds.contained and not os.path.exists(self._note):
            files = feeds.files(steps)
            self._database.save_image()
            with open(self._note, "w", encoding="ascii") as file:
                json.dump([self._so_far.hexdigest(), files], file)
