"""Telling the tests' code from the project's and from libraries, and finding its syntax."""

from __future__ import annotations

import ast
import enum
import functools
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType

from ..mutants.source import NEWLINE, decode
from ..probes import bytecode

Def = ast.FunctionDef | ast.AsyncFunctionDef
DEFS = (ast.FunctionDef, ast.AsyncFunctionDef)
_MOST_WRAPPERS = 20


class Role(enum.Enum):
    TEST = "test"
    PROJECT = "project"
    LIBRARY = "library"


@dataclass(eq=False)
class File:
    filename: str
    path: str
    text: str
    tree: ast.Module

    @functools.cached_property
    def lines(self) -> list[str]:
        return NEWLINE.split(self.text)

    @functools.cached_property
    def defs(self) -> dict[tuple[int, str], tuple[str, Def]]:
        """By first line and name, as a code object has them: the qualified name and the node."""
        return {(first_line(node), node.name): (name, node) for name, node in _defs(self.tree, "")}

    @functools.cached_property
    def named(self) -> dict[str, list[Def]]:
        found: dict[str, list[Def]] = {}
        for _, node in self.defs.values():
            found.setdefault(node.name, []).append(node)
        return found


@dataclass(frozen=True)
class Function:
    file: File
    name: str
    node: Def


class Files:
    def __init__(self, tree: str, project: Collection[str]) -> None:
        self._tree = tree + os.sep
        self.project = [self._tree + path for path in project]
        self._ours = set(self.project)
        self.file = functools.cache(self._read)

    def role(self, filename: str) -> Role:
        if filename in self._ours:
            return Role.PROJECT
        inside = filename.startswith(self._tree) and "site-packages" not in self.path(filename)
        return Role.TEST if inside else Role.LIBRARY

    def path(self, filename: str) -> str:
        return filename.removeprefix(self._tree)

    def function(self, code: CodeType) -> Function | None:
        file = self.file(code.co_filename)
        found = file.defs.get((code.co_firstlineno, code.co_name)) if file else None
        return Function(file, *found) if file and found else None

    def behind(self, value: object, role: Role) -> FunctionType | None:
        """The innermost function with this role, under any decorators."""
        found = None
        for _ in range(_MOST_WRAPPERS):
            if type(value) is FunctionType and self.role(value.__code__.co_filename) is role:
                found = value
            if (value := _wrapped(value)) is None:
                break
        return found

    def _read(self, filename: str) -> File | None:
        try:
            with open(filename, "rb") as source:
                text = decode(source.read())[1]
            return File(filename, self.path(filename), text, bytecode.parse(text, filename))
        except Exception:  # Whatever the cause, nothing can be said of the tests in it.
            return None


def first_line(node: Def) -> int:
    return min([node.lineno, *(each.lineno for each in node.decorator_list)])


def last_name(node: ast.AST) -> str:
    """`c` of `a.b.c`, or nothing if it is no name."""
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def attributes(value: object) -> dict[str, object]:
    """An object's own attributes, read without asking its class."""
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        return {}


def _wrapped(value: object) -> object:
    if type(value).__name__ in ("method", "staticmethod", "classmethod"):
        return getattr(value, "__func__", None)
    own = attributes(value)
    return attributes(own.get("hypothesis")).get("inner_test") or own.get("__wrapped__")


def _defs(node: ast.AST, prefix: str) -> Iterator[tuple[str, Def]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, DEFS):
            yield prefix + child.name, child
        if isinstance(child, (*DEFS, ast.ClassDef)):
            yield from _defs(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from _defs(child, prefix)
