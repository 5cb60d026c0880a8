"""Python that is newer than refute's own interpreter, parsed by the project's."""

import ast
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from refute.core import child
from refute.core.errors import CannotCheck
from refute.engine.project.interpreter import find_interpreter
from refute.worker import syntax_tree

_DEADLINE = 300.0


def trees(root: Path, python: Path | None, sources: Mapping[str, str]) -> dict[str, ast.Module]:
    """For those that it can parse."""
    try:
        interpreter = find_interpreter(root, python)
    except CannotCheck:
        return {}
    if interpreter.version[:2] <= sys.version_info[:2]:
        return {}
    argv = [str(interpreter.path), "-I", "-S", syntax_tree.__file__]
    done = child.run(argv, cwd=root, deadline=_DEADLINE, input=json.dumps(sources).encode())
    found = json.loads(done.stdout) if done.status == 0 else {}
    return {path: rebuilt(tree) for path, tree in found.items()}


def rebuilt(value: Any) -> Any:
    if isinstance(value, list):
        return [rebuilt(each) for each in value]
    if not isinstance(value, dict):
        return value
    fields = {name: rebuilt(each) for name, each in value.items() if name != "_"}
    kind = getattr(ast, value["_"], None) or type(value["_"], (ast.AST,), {"_fields": (*fields,)})
    node = ast.AST.__new__(kind)
    vars(node).update(fields)
    return node
