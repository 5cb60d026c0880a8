"""Compiling quietly, and handing compiled code to any interpreter that imports a file."""

from __future__ import annotations

import ast
import importlib.util
import marshal
import os
import warnings
from types import CodeType

_UNCHECKED = 0b01
_CHECKED = 0b11


def parse(text: str, filename: str, flags: int = 0) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = compile(text, filename, "exec", flags | ast.PyCF_ONLY_AST, dont_inherit=True)
    assert isinstance(tree, ast.Module)
    return tree


def build(code: ast.Module | str, filename: str, flags: int = 0) -> CodeType:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        built: CodeType = compile(code, filename, "exec", flags, dont_inherit=True)
    return built


def build_counting_warnings(text: str, filename: str, flags: int = 0) -> tuple[CodeType, int]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return compile(text, filename, "exec", flags, dont_inherit=True), len(caught)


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
