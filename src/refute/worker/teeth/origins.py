"""Where the value of an expression in a test comes from, as far as its text and names show."""

from __future__ import annotations

import ast
import enum
import functools
import importlib.util
import inspect
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import FunctionType, ModuleType
from typing import Any

from .definitions import Definitions
from .files import DEFS, Files, Function, Role, attributes, last_name
from .shown import is_data

_DEEPEST, _MOST_STEPS = 12, 4000
_NOTHING = object()


@dataclass
class Origin:
    spelt: str = ""
    """The expression, with each name replaced by what it stands for."""
    constants: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    """The project's functions and methods that are called, by name."""
    nodes: set[ast.AST] = field(default_factory=set)
    """All that was read on the way."""
    aliases: set[tuple[str, str]] = field(default_factory=set)
    """Each name of the test's own that holds a constant, after that constant's."""

    def take(self, other: Origin) -> str:
        self.constants |= other.constants
        self.functions |= other.functions
        self.nodes |= other.nodes
        self.aliases |= other.aliases
        return other.spelt


@dataclass(frozen=True, eq=False)
class Scope:
    """A function of test code, and what its parameters are given."""

    live: FunctionType
    function: Function
    given: Mapping[str, list[tuple[ast.expr, Scope]]] = field(default_factory=dict)
    outside: bool = False
    """Names are those of its module, as in a decorator."""


class Origins:
    def __init__(
        self,
        files: Files,
        definitions: Definitions,
        fixtures: Mapping[str, Scope],
        owner: type | None,
    ) -> None:
        """`fixtures` holds set-up methods too."""
        self._files, self._definitions = files, definitions
        self._fixtures, self._owner = fixtures, owner
        self._steps = 0

    @property
    def gave_up(self) -> bool:
        return self._steps > _MOST_STEPS

    def of(self, node: ast.AST, scope: Scope, depth: int = 0) -> Origin:
        origin = Origin(nodes={node})
        self._steps += depth > 0
        if depth > _DEEPEST or self.gave_up:
            origin.spelt = f"?{id(origin)}{self._steps}"
        elif isinstance(node, (ast.Name, ast.Attribute)) and (name := self._constant(node, scope)):
            origin.spelt, origin.constants = name, {name}
            origin.nodes.update(ast.walk(node))
        elif bindings := self._bindings(node, scope):
            parts = [origin.take(self._bound(*each, depth + 1)) for each in bindings]
            origin.spelt = parts[0] if len(parts) == 1 else f"?{id(node)}"
            origin.aliases |= {(name, last_name(node)) for name in origin.constants}
        elif isinstance(node, ast.Call) and (helper := self.helper(node, scope)):
            parts = [origin.take(self.of(x, helper, depth + 1)) for x in _results(helper.function)]
            origin.spelt = parts[0] if len(parts) == 1 else f"?{id(node)}"
        else:
            if isinstance(node, ast.Call) and (name := self._project_function(node.func, scope)):
                origin.functions.add(name)
            parts = []
            for _, value in ast.iter_fields(node):
                for each in value if isinstance(value, list) else [value]:
                    inner = isinstance(each, ast.AST)
                    parts.append(origin.take(self.of(each, scope, depth)) if inner else repr(each))
            origin.spelt = f"{type(node).__name__}({','.join(parts)})"
        return origin

    def helper(self, call: ast.Call, scope: Scope) -> Scope | None:
        """The function of test code that is called, with its arguments."""
        target = call.func
        method = _is_of_self(target)
        if method:
            value = inspect.getattr_static(self._owner, last_name(target), None)
        else:
            value = self._value(target, scope)
        live = self._files.behind(value, Role.TEST)
        if live is None or (function := self._files.function(live.__code__)) is None:
            return None
        names = [each.arg for each in (*function.node.args.posonlyargs, *function.node.args.args)]
        names = names[method and not isinstance(value, staticmethod) :]
        given = {name: [(each, scope)] for name, each in zip(names, call.args, strict=False)}
        given |= {each.arg: [(each.value, scope)] for each in call.keywords if each.arg}
        return Scope(live, function, given)

    def _bound(self, node: ast.expr, scope: Scope, depth: int) -> Origin:
        if isinstance(node, _Key):
            return Origin(f"key of {ast.dump(node.table)}", nodes=set(ast.walk(node.table)))
        return self.of(node, scope, depth)

    def _bindings(self, node: ast.AST, scope: Scope) -> list[tuple[ast.expr, Scope]]:
        if _is_of_self(node):
            name = ast.unparse(node)
            scopes = (scope, *self._fixtures.values())
            return [pair for each in scopes for pair in self._assigned(name, each)]
        if not isinstance(node, ast.Name) or not isinstance(node.ctx, ast.Load):
            return []
        if not scope.outside:
            if found := [*self._assigned(node.id, scope), *scope.given.get(node.id, ())]:
                return found
            if node.id in _parameters(scope.function.node):
                fixture = self._fixtures.get(node.id)
                return [(each, fixture) for each in _results(fixture.function)] if fixture else []
        return self._assigned(node.id, Scope(scope.live, scope.function, outside=True))

    def _assigned(self, name: str, scope: Scope) -> list[tuple[ast.expr, Scope]]:
        root = scope.function.file.tree if scope.outside else scope.function.node
        found = []
        for value, place in _assignments(root).get(name, ()):
            table = value.func.value if _is_call_of(value, "items") and place == 0 else value  # type: ignore[attr-defined]
            keys = place is not None and type(self._value(table, scope)) is dict
            found.append((_Key(table) if keys else value, scope))
        return found

    def _constant(self, node: ast.Name | ast.Attribute, scope: Scope) -> str:
        """Its name in the project, if it is plain data of a module or class there."""
        owner, name = self._owner_of(node, scope)
        if owner is None and name.isupper() and not _is_of_self(node):  # Through an instance.
            return name if self._definitions.of_constant(name) else ""
        if isinstance(owner, type):
            if issubclass(owner, enum.Enum):
                return ""
            module = sys.modules.get(owner.__module__)
        else:
            module = owner if type(owner) is ModuleType else None
        if self._files.role(str(attributes(module).get("__file__"))) is not Role.PROJECT:
            return ""
        value = inspect.getattr_static(owner, name, None)
        return name if value is not None and is_data(value) else ""

    def _project_function(self, node: ast.expr, scope: Scope) -> str:
        value = self._value(node, scope)
        if value is _NOTHING and isinstance(node, ast.Attribute):
            known = node.attr in self._definitions.methods
            return node.attr if known and not is_data(self._value(node.value, scope)) else ""
        live = self._files.behind(value, Role.PROJECT)
        return live.__code__.co_name if live else ""

    def _value(self, node: ast.expr, scope: Scope) -> object:
        """What a dotted name means before the test runs."""
        if not isinstance(node, (ast.Name, ast.Attribute)):
            return _NOTHING
        owner, name = self._owner_of(node, scope)
        if isinstance(owner, dict):
            return owner.get(name, _NOTHING)
        return _NOTHING if owner is None else inspect.getattr_static(owner, name, _NOTHING)

    def _owner_of(self, node: ast.Name | ast.Attribute, scope: Scope) -> tuple[Any, str]:
        if isinstance(node, ast.Attribute):
            owner = self._value(node.value, scope)
            return owner if issubclass(type(owner), (ModuleType, type)) else None, node.attr
        function, names = scope.function, scope.live.__globals__
        roots: list[ast.AST] = [function.file.tree]
        if not scope.outside:
            if node.id in _assignments(function.node) or node.id in _parameters(function.node):
                return None, ""
            roots.insert(0, function.node)
        for root in roots:
            imports = _imports(root, names.get("__package__") or "")
            for module, name in (*imports.get(node.id, ()), *imports.get("*", ())):
                if not name:
                    return sys.modules, module
                name = node.id if name == "*" else name  # noqa: PLW2901
                if name in attributes(sys.modules.get(module)) and node.id not in _assignments(
                    root
                ):
                    return sys.modules[module], name
        return names, node.id


class _Key(ast.expr):
    """A key of a table says nothing of the value that is kept under it."""

    def __init__(self, table: ast.expr) -> None:
        self.table = table


def _is_of_self(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"


def _is_call_of(node: ast.expr, method: str) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "") == method


@functools.cache
def _parameters(function: ast.AST) -> set[str]:
    return {each.arg for each in ast.walk(function) if isinstance(each, ast.arg)}


@functools.cache
def _results(function: Function) -> list[ast.expr]:
    giving = (x for x in _within(function.node) if isinstance(x, (ast.Return, ast.Yield)))
    return [each.value for each in giving if each.value]


def _within(root: ast.AST) -> Iterator[ast.AST]:
    """The nodes of one scope."""
    for child in ast.iter_child_nodes(root):
        yield child
        if not isinstance(child, (*DEFS, ast.ClassDef, ast.Lambda)):
            yield from _within(child)


@functools.cache
def _assignments(root: ast.AST) -> dict[str, list[tuple[ast.expr, int | None]]]:
    """What each name is made from and, if a loop binds it, its place among that loop's names."""
    found: dict[str, list[tuple[ast.expr, int | None]]] = {}

    def bind(target: ast.expr, value: ast.expr, place: int | None = None) -> None:
        if isinstance(target, (ast.Tuple, ast.List)):
            values = getattr(value, "elts", [])
            paired = place is None and len(values) == len(target.elts)
            for index, each in enumerate(target.elts):
                part = ast.Subscript(value, ast.Constant(index), ast.Load())
                if place is None:
                    bind(each, values[index] if paired else part)
                elif rows := column(value, index, len(target.elts)):
                    bind(each, ast.List(rows, ast.Load()), index)
                else:
                    bind(each, part if index else value, index)
        elif isinstance(target, (ast.Name, ast.Attribute)):
            found.setdefault(ast.unparse(target), []).append((value, place))

    for node in _within(root):
        if isinstance(node, ast.Assign):
            for target in node.targets:
                bind(target, node.value)
        elif isinstance(node, (ast.AnnAssign, ast.AugAssign, ast.NamedExpr)) and node.value:
            bind(node.target, node.value)
        elif isinstance(node, (ast.For, ast.AsyncFor, ast.comprehension)):
            bind(node.target, node.iter, 0)
        elif isinstance(node, ast.withitem) and node.optional_vars:
            bind(node.optional_vars, node.context_expr)
    return found


def column(table: ast.expr, index: int, width: int) -> list[ast.expr]:
    """One column of a table that is written out, or nothing."""
    rows = []
    for row in getattr(table, "elts", ()):
        if _is_call_of(row, "param"):
            rows.append(row.args)
        else:
            rows.append([row] if width == 1 else getattr(row, "elts", []))
    return [row[index] for row in rows] if all(len(row) == width for row in rows) else []


@functools.cache
def _imports(root: ast.AST, package: str) -> dict[str, list[tuple[str, str]]]:
    """For each imported name, its module and its name there. A module itself has none."""
    found: dict[str, list[tuple[str, str]]] = {}
    for node in _within(root):
        if isinstance(node, ast.Import):
            for each in node.names:
                module = each.name if each.asname else each.name.partition(".")[0]
                found.setdefault(each.asname or module, []).append((module, ""))
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package and package.split(".")):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            for each in node.names:
                found.setdefault(each.asname or each.name, []).append((module, each.name))
    return found
