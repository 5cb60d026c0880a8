"""Which Python files are modules that the project ships, and under what names."""

import ast
import contextlib
import functools
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from refute.checks.suite.stranger import holds
from refute.engine.project import pytest_config
from refute.engine.project.installs import is_import_root
from refute.engine.workspace import Workspace

_IMPORT = re.compile(rb"(?m)^[ \t]*(?:from|import) +(\w+)")
_WORK = (ast.For, ast.While, ast.With)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMMAND_LINE = frozenset({"argv", "parse_args"})
_FOLDERS_OF_SCRIPTS = frozenset({"scripts", "bin", "examples"})


@dataclass(frozen=True)
class Module:
    path: str
    names: tuple[tuple[str, str], ...]
    """Each a folder to import from and a dotted name, likeliest first."""
    may_be_data: bool
    """It is in a package, but in a folder that has no `__init__.py`."""
    may_be_script: bool
    """It is in no package, defines nothing, and is not imported."""


def shipped(workspace: Workspace, excluded: Sequence[str]) -> list[Module]:
    root = workspace.project.root
    on_path = {os.path.relpath(folder, root) for folder in workspace.imports.python_path}
    on_path |= set(map(os.path.normpath, pytest_config.words(root, "pythonpath")))
    sources, modules = workspace.project.sources, []
    under_src = any(name.startswith("src/") for name in sources.files)
    packaged = under_src or any(name.endswith("/__init__.py") for name in sources.files)
    imported = functools.cache(lambda: _imported(root, [*sources.files, *sources.skipped]))
    for name in sources.files:
        file = Path(name)
        if file.name == "__main__.py" or any(holds(pattern, name) for pattern in excluded):
            continue
        packages = [up for up in file.parents[:-1] if (root / up / "__init__.py").is_file()]
        nearest = packages[-1].parent if packages else file.parent
        known = [
            up
            for up in (nearest, *nearest.parents)
            if up.parts and (str(up) in on_path or is_import_root(root, up))
        ]
        # Beside a package, a loose file that nothing imports may be a sample or a draft.
        loose = not packages and not known and (under_src or (packaged and len(file.parts) > 1))
        if loose and file.parts[0].removesuffix(".py") not in imported():
            continue
        guesses = [nearest, Path()] if packages else [Path(), nearest]
        names = tuple(_names(file, known or guesses))
        astray = bool(packages) and file.parent != packages[0]
        aside = astray and not _FOLDERS_OF_SCRIPTS.isdisjoint(file.parts)
        if not names or aside:
            continue
        source, body = _parsed(root / file)
        used = not packages and (known or len(file.parts) == 1) and file.stem in imported()
        in_package = bool(packages) and not astray
        if file.name == "__init__.py" or not _is_script(source, body, in_package, bool(used)):
            defines = any(isinstance(statement, _DEFINITIONS) for statement in body)
            modules.append(Module(name, names, astray, not (packages or used or defines)))
    return modules


def _imported(root: Path, files: Sequence[str]) -> set[str]:
    names: set[bytes] = set()
    for file in files:
        with contextlib.suppress(OSError):
            names.update(_IMPORT.findall((root / file).read_bytes()))
    return set(map(os.fsdecode, names))


def _names(file: Path, folders: Sequence[Path]) -> Iterator[tuple[str, str]]:
    for folder in dict.fromkeys(folders):
        parts = file.relative_to(folder).with_suffix("").parts
        parts = parts[:-1] if parts[-1] == "__init__" else parts
        if parts and all(part.isidentifier() for part in parts):
            yield str(folder), ".".join(parts)


def _parsed(file: Path) -> tuple[bytes, list[ast.stmt]]:
    source, body = b"", []
    with contextlib.suppress(OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        source = file.read_bytes().removeprefix(b"\xef\xbb\xbf")
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(source).body
    return source, body


def _is_script(source: bytes, body: Sequence[ast.stmt], in_package: bool, imported: bool) -> bool:
    """To import a script is to run it. In a file that nothing uses, any sign of one is enough."""
    guards = [it for it in body if isinstance(it, ast.If) and "__main__" in ast.dump(it.test)]
    unguarded = [statement for statement in body if statement not in guards]
    calls = [it.value for it in body if isinstance(it, ast.Expr) and isinstance(it.value, ast.Call)]
    if any(map(_reads_the_command_line, unguarded)) or any(map(_starts_a_program, calls)):
        return True
    loops = any(isinstance(statement, _WORK) for statement in body)
    works, marked = bool(calls) or loops, source.startswith(b"#!")
    # Such as `logging.basicConfig()` or `app.include_router(router)`.
    only_sets_up = not loops and all(isinstance(call.func, ast.Attribute) for call in calls)
    if in_package or (imported and only_sets_up and not marked):
        return marked and works and not guards
    return marked or works or b"__main__" in source


def _reads_the_command_line(statement: ast.AST) -> bool:
    pending = [statement]
    while pending:
        node = pending.pop()
        if isinstance(node, (*_DEFINITIONS, ast.Lambda)):
            continue
        if getattr(node, "attr", None) in _COMMAND_LINE:
            return True
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "input":
            return True
        pending += ast.iter_child_nodes(node)
    return False


def _starts_a_program(call: ast.Call) -> bool:
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
    return name in ("main", "exit", "run", "serve_forever", "mainloop")
