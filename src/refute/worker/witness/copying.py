"""Copying a small helper out of a test file, with all that it needs, so that a witness has it."""

from __future__ import annotations

import ast
import builtins
import functools
import sys
import tokenize
from types import FunctionType
from typing import Any

from . import literals
from .held import namespace
from .names import Names
from .program import Kind, Node

_MOST_LINES = 30
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda


class _TooMuch(Exception):
    pass


def copied(thing: Any, names: Names) -> Node | None:
    """A function, lambda or class of the tests, unless it needs what cannot be copied."""
    blocks: dict[str, str] = {}
    try:
        expression = _copy(thing, names, blocks)
    except (_TooMuch, OSError, SyntaxError, ValueError):
        return None
    return Node(Kind.COPY, (expression, "\n".join(filter(None, blocks.values()))))


def _copy(thing: Any, names: Names, blocks: dict[str, str]) -> str:
    definition = _definition(thing)
    scope = _scope(thing)
    name = getattr(definition, "name", "")
    if name.lower().startswith("test"):
        raise _TooMuch
    blocks[name] = ""
    for needed in _free_names(definition):
        if needed in scope and needed not in blocks:
            blocks[needed] = ""
            _bind(needed, scope[needed], names, blocks)
        elif needed not in blocks and not hasattr(builtins, needed):
            raise _TooMuch
    text = ast.unparse(definition)
    del blocks[name]  # It goes after all that it needs.
    if name:
        blocks[name] = text
    if sum(block.count("\n") + 1 for block in blocks.values()) > _MOST_LINES:
        raise _TooMuch
    return name or text


def _bind(name: str, thing: Any, names: Names, blocks: dict[str, str]) -> None:
    if (found := names.of(thing)) and "." not in found.data[1]:
        module, path = found.data
        if not names.is_public(found):
            raise _TooMuch
        block = f"from {module} import {path}" if path else f"import {module}"
        blocks[name] = block + (f" as {name}" if name != (path or module) else "")
    elif isinstance(thing, FunctionType | type) and names.in_tests(thing):
        del blocks[name]
        if (expression := _copy(thing, names, blocks)) != name:
            blocks[name] = f"{name} = {expression}"
    elif type(thing) in (list, dict, set):
        # Nearly always a place for the helper to note its calls, which starts empty.
        blocks[name] = f"{name} = {type(thing)()!r}"
    elif type(thing) in (type(None), bool, int, float, str, bytes):
        blocks[name] = f"{name} = {literals.source(thing)}"
    else:
        raise _TooMuch


def _definition(thing: Any) -> _Definition:
    if isinstance(thing, FunctionType):
        code = thing.__code__
        found = [
            each
            for each in _definitions(code.co_filename)
            if getattr(each, "name", "<lambda>") == code.co_name
            and code.co_firstlineno == min(x.lineno for x in [each, *_decorators(each)])
        ]
        if "__wrapped__" in vars(thing):
            raise _TooMuch
    else:
        file = namespace(sys.modules.get(thing.__module__)).get("__file__", "")
        lines = [f.__code__.co_firstlineno for f in vars(thing).values() if _is_in(f, file)]
        found = [
            each
            for each in _definitions(file)
            if isinstance(each, ast.ClassDef)
            and each.name == thing.__name__
            and all(each.lineno <= line <= (each.end_lineno or 0) for line in lines)
        ]
    if not found:
        raise _TooMuch
    # Decorators of a function have not been applied yet, since this is the function itself.
    return _bare(found[0], undecorated=isinstance(thing, FunctionType))


def _is_in(function: object, file: str) -> bool:
    return isinstance(function, FunctionType) and function.__code__.co_filename == file


def _decorators(definition: _Definition) -> list[ast.expr]:
    return getattr(definition, "decorator_list", [])


@functools.lru_cache(16)
def _definitions(file: str) -> list[_Definition]:
    with tokenize.open(file) as text:
        return [node for node in ast.walk(ast.parse(text.read())) if isinstance(node, _Definition)]


def _bare(definition: _Definition, undecorated: bool) -> _Definition:
    """A copy without the annotations of its functions, which would only need more imports."""
    statement = ast.parse(ast.unparse(definition)).body[0]
    copy = statement.value if isinstance(statement, ast.Expr) else statement
    assert isinstance(copy, _Definition)
    for node in ast.walk(copy):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.returns = None
        elif isinstance(node, ast.Nonlocal) and undecorated:
            raise _TooMuch
    if undecorated:
        _decorators(copy).clear()
    return copy


def _scope(thing: Any) -> dict[str, Any]:
    scope = dict(namespace(sys.modules.get(thing.__module__)))
    inner = [thing] if isinstance(thing, FunctionType) else vars(thing).values()
    for function in inner:
        if isinstance(function, FunctionType):
            cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
            scope.update((name, cell.cell_contents) for name, cell in cells)
    return scope


def _free_names(definition: _Definition) -> list[str]:
    bound, used = {"__class__"}, []
    for node in ast.walk(definition):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            used.append(node.id)
        elif isinstance(node, ast.Name | ast.arg):
            bound.add(node.id if isinstance(node, ast.Name) else node.arg)
        elif isinstance(name := getattr(node, "asname", None) or getattr(node, "name", None), str):
            bound.add(name)
    return [name for name in dict.fromkeys(used) if name not in bound]
