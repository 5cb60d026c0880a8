"""One Python file as the rules see it."""

import ast
import functools
from collections.abc import Iterator
from dataclasses import dataclass

from refute.pipeline.model import Place

Def = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class PythonFile:
    path: str
    text: str
    tree: ast.Module
    holds_tests: bool
    is_library: bool
    """It lies in a package, and in no folder of tests."""

    def place(self, node: ast.stmt | ast.expr) -> Place:
        return Place(self.path, node.lineno)

    @functools.cached_property
    def tests(self) -> list[tuple[Def, ast.ClassDef | None]]:
        return list(_tests(self.tree.body, None)) if self.holds_tests else []

    @functools.cached_property
    def functions(self) -> dict[str, list[Def]]:
        """Those of the module and of its classes, by name."""
        found: dict[str, list[Def]] = {}
        for top in self.tree.body:
            for each in top.body if isinstance(top, ast.ClassDef) else [top]:
                if isinstance(each, Def):
                    found.setdefault(each.name, []).append(each)
        return found


def _tests(
    body: list[ast.stmt], owner: ast.ClassDef | None
) -> Iterator[tuple[Def, ast.ClassDef | None]]:
    for node in body:
        if isinstance(node, ast.ClassDef) and (node.bases or "Test" in node.name):
            yield from _tests(node.body, node)
        elif (
            isinstance(node, Def)
            and node.name.startswith("test")
            and not any("fixture" in dotted(each) for each in node.decorator_list)
        ):
            yield node, owner


def dotted(node: ast.AST) -> str:
    """`a.b.c` for a name, an attribute or a call of one. A part that is neither is empty."""
    match node:
        case ast.Name():
            return node.id
        case ast.Attribute():
            return f"{dotted(node.value)}.{node.attr}"
        case ast.Call():
            return dotted(node.func)
    return ""


def last_name(node: ast.AST) -> str:
    return dotted(node).rpartition(".")[2]
