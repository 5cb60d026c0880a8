"""Which of the project's files can make a difference to what its migrations do."""

from __future__ import annotations

import ast
import contextlib
import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator
from types import FrameType, FunctionType
from typing import Any

from ..state import objects


class Feeds:
    """Those whose code the migrations run, whose models they use or whose values they name,
    the settings, and all that these import."""

    def __init__(self, tree: str, alias: str) -> None:
        self.contained = True
        """False if they use another database, so that a copy of this one is not all they did."""
        self._tree, self._alias = tree + "/", alias
        self._ran: set[str] = set()
        self._models: set[type] = set()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        modules, ran, models = sys.modules, self._ran, self._models
        configuration = modules["django.apps"].AppConfig
        instance = modules["django.db.models"].Model.__init__.__code__
        query = modules["django.db.models.sql"].Query.__init__.__code__
        cursor = modules["django.db.backends.utils"].CursorWrapper.__init__.__code__
        lookups = configuration.get_model.__code__, configuration.get_models.__code__

        def called(frame: FrameType, *_: object) -> None:
            code = frame.f_code
            ran.add(code.co_filename)
            if code is instance:
                models.add(type(frame.f_locals["self"]))
            elif code is query and frame.f_locals["model"]:
                models.add(frame.f_locals["model"])
            elif (code is lookups[0] or code is lookups[1]) and not _seeks_swappable(frame):
                models.update(frame.f_locals["self"].models.values())
            elif code is cursor and frame.f_locals["db"].alias != self._alias:
                self.contained = False

        before = sys.gettrace()
        sys.settrace(called)
        try:
            yield
        finally:
            sys.settrace(before)

    def files(self, migrations: Iterable[Any]) -> list[str]:
        """Relative to the project."""
        ours = {
            name: objects.namespace(module)["__file__"]
            for name, module in list(sys.modules.items())
            if objects.defined_under(module, self._tree)
        }
        steps = {type(migration).__module__ for migration in migrations} & ours.keys()
        pending = {name for name, file in ours.items() if file in self._ran} - steps
        registry = sys.modules["django.apps"].apps
        for model in self._models:
            if model._meta.apps is registry:  # type: ignore[attr-defined]
                pending.update(base.__module__ for base in model.__mro__)
        if settings := os.environ.get("DJANGO_SETTINGS_MODULE"):
            pending.add(settings)
        else:
            pending.update(name for name, file in ours.items() if file.endswith("/conftest.py"))
        for name in steps:
            tree = _parse(ours[name])
            pending.update(set(_imports(tree, name)) - _lent_functions(tree))
        found: set[str] = set()
        while pending := (pending & ours.keys()) - found:
            found |= pending
            pending = {other for name in pending for other in _imports(_parse(ours[name]), name)}
        return sorted(ours[name].removeprefix(self._tree) for name in found | steps)


def _seeks_swappable(frame: FrameType) -> bool:
    """Each foreign key goes through all real models, only to learn if a setting names its own."""
    asker = frame.f_back and frame.f_back.f_back
    return asker is not None and asker.f_code.co_name == "get_swappable_settings_name"


def _parse(filename: str) -> ast.AST:
    with open(filename, "rb") as file:
        return ast.parse(file.read())


def _imports(tree: ast.AST, importer: str) -> Iterator[str]:
    """Names that may be modules, from every import statement."""
    package = objects.namespace(sys.modules[importer]).get("__package__")
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with contextlib.suppress(ImportError):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def _lent_functions(tree: ast.AST) -> set[str]:
    """The modules of which a migration only names functions, as in `upload_to=shop.models.path`.

    Such a function matters only if it is called, and that is seen.
    """
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    aliases = [node for node in parents if isinstance(node, ast.alias)]
    plain = {a.name for a in aliases if isinstance(parents[a], ast.Import) and not a.asname}
    if any(isinstance(node, ast.ImportFrom) and _may_give(node, plain) for node in parents):
        return set()
    for node in parents:
        if not isinstance(node, ast.Name) or node.id not in {n.partition(".")[0] for n in plain}:
            continue
        outer: ast.AST = node
        while isinstance(parents[outer], ast.Attribute):
            outer = parents[outer]
        module, _, name = ast.unparse(outer).rpartition(".")
        value = objects.namespace(sys.modules[module]).get(name) if module in sys.modules else None
        called = getattr(parents[outer], "func", None) is outer
        if called or not isinstance(value, FunctionType):
            plain = {each for each in plain if each.partition(".")[0] != node.id}
    return plain - {alias.name for alias in aliases if alias.asname}


def _may_give(node: ast.ImportFrom, modules: set[str]) -> bool:
    """Whether it may bind something of one of `modules` to another name."""
    names = {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return bool(node.level) or not modules.isdisjoint(names)
