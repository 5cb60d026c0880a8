"""Compiling quietly, and handing compiled code to any interpreter that imports a file."""

from __future__ import annotations

import ast
import contextlib
import importlib.util
import marshal
import os
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Any

_UNCHECKED = 0b01
_CHECKED = 0b11


_given: list[list[warnings.WarningMessage]] = []


@contextlib.contextmanager
def warnings_given() -> Iterator[list[warnings.WarningMessage]]:
    """Collects what `parse` and `build` would have warned of."""
    _given.append([])
    try:
        yield _given[-1]
    finally:
        _given.pop()


def parse(text: str | bytes, filename: str, flags: int = 0) -> ast.Module:
    tree: ast.Module = _compile(text, filename, flags | ast.PyCF_ONLY_AST)
    return tree


def build(code: ast.Module | str, filename: str, flags: int = 0) -> CodeType:
    built: CodeType = _compile(code, filename, flags)
    return built


def _compile(code: ast.Module | str | bytes, filename: str, flags: int) -> Any:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = compile(code, filename, "exec", flags, dont_inherit=True)
    for collected in _given:
        collected.extend(caught)
    return result


def write(path: str, code: CodeType, source: bytes | None = None) -> None:
    """Write the `.pyc` file of the source file at `path`.

    Python validates an ordinary one by size and whole seconds, which two mutants can share. These
    are validated by the hash of `source` or, without it, are taken as they are.
    """
    cached = importlib.util.cache_from_source(path)
    os.makedirs(os.path.dirname(cached), exist_ok=True)
    kind = _UNCHECKED if source is None else _CHECKED
    header = importlib.util.MAGIC_NUMBER + kind.to_bytes(4, "little")
    with open(cached, "wb") as file:
        file.write(header + importlib.util.source_hash(source or b"") + marshal.dumps(code))


def forget(path: str) -> None:
    """Remove all cached bytecode of a source file, pytest's rewritten form included."""
    folder, name = os.path.split(path)
    cache, prefix = os.path.join(folder, "__pycache__"), os.path.splitext(name)[0] + "."
    for entry in os.listdir(cache) if os.path.isdir(cache) else ():
        if entry.startswith(prefix):
            os.unlink(os.path.join(cache, entry))
