"""Importing each module first, in an interpreter where pytest has only set up its plugins."""

from __future__ import annotations

import dis
import importlib
import importlib.util
import os
import signal
import sys
import traceback
import warnings
from types import TracebackType

import pytest

from ..channel import Channel, Message
from .job import Job

SECONDS = 60

Module = tuple[str, str]


class Importer:
    def __init__(self, job: Job, channel: Channel) -> None:
        self._job, self._channel = job, channel

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> bool:
        self._channel.send({"event": "start"})
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self._descend([(folder, name) for folder, name in self._job.modules or ()], 1)
        return True

    def _descend(self, modules: list[Module], depth: int) -> None:
        """Importing `a.b` begins by importing `a`, so a package's modules can fork from there."""
        branches: dict[Module, list[Module]] = {}
        for folder, name in modules:
            prefix = ".".join(name.split(".")[:depth])
            branches.setdefault((folder, prefix), []).append((folder, name))
        for head, members in branches.items():
            if not self._job.fork or head[1] in sys.modules:
                self._branch(head, members, depth)
            elif pid := os.fork():
                os.waitpid(pid, 0)
            else:
                try:
                    self._branch(head, members, depth)
                finally:
                    os._exit(0)

    def _branch(self, head: Module, members: list[Module], depth: int) -> None:
        error = self._import(*head)
        for member in members if error else [head] * (head in members):
            self._channel.send({"event": "module", "module": member, "error": error})
        if not error:
            self._descend([member for member in members if member != head], depth + 1)

    def _import(self, folder: str, name: str) -> Message | None:
        home = os.path.normpath(os.path.join(self._job.tree, folder))
        if home not in sys.path:
            sys.path.append(home)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(SECONDS)
        try:
            if "." not in name and (other := _elsewhere(name, home)):
                return {"kind": "", "words": f"the name `{name}` leads to {other}"}
            importlib.import_module(name)
        except BaseException as error:
            return self._described(error)
        finally:
            signal.alarm(0)
        return None

    def _described(self, error: BaseException) -> Message:
        steps = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            steps.append((error.filename, error.lineno or 1))
        inside = self._job.tree + "/"
        deliberate = _by_a_raise_statement(error.__traceback__)
        # `except ImportError: raise SomeError("Install it")` is about what it caught.
        cause = (error.__cause__ or error.__context__) if deliberate else None
        missing = next((e for e in (cause, error) if isinstance(e, ModuleNotFoundError)), None)
        name = (missing.name or "") if missing else ""
        package = sys.modules.get(name.rpartition(".")[0])
        words = str(error).strip().partition("\n")[0][:300]
        return {
            "kind": type(error).__name__,
            "words": words,
            "steps": [(file[len(inside) :], n) for file, n in steps if file.startswith(inside)],
            "deliberate": deliberate,
            "missing": name,
            "from_package": bool(getattr(package, "__file__", None)),
        }


def _elsewhere(name: str, home: str) -> str:
    try:
        spec = importlib.util.find_spec(name)
    except ValueError:  # It has put an object of its own making in `sys.modules`.
        return ""
    places = [*(spec.submodule_search_locations or [str(spec.origin)])] if spec else []
    found = any(os.path.dirname(os.path.abspath(place)) == home for place in places)
    return "" if found or not places else places[0]


def _by_a_raise_statement(step: TracebackType | None) -> bool:
    while step and step.tb_next:
        step = step.tb_next
    return bool(step and dis.opname[step.tb_frame.f_code.co_code[step.tb_lasti]] == "RAISE_VARARGS")
