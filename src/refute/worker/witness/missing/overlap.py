"""Telling a race from a class that turns a caller away, on purpose, while another is inside."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from ..races import Race


class Overlap:
    def __init__(self, definitions: Sequence[ast.AST]) -> None:
        """Those of a class and of its bases."""
        nodes = [node for each in definitions for node in ast.walk(each)]
        self._tries = any(map(_tries_a_lock, nodes))
        self._marks = any(map(_marks_its_stay, nodes))

    def is_meant(self, race: Race) -> bool:
        """The first call gives what it gives alone, and the second finds the object busy."""
        first, second = race.seen[:2]
        refused = all(second != order[1] for order in race.serial)
        return first == race.serial[0][0] and (self._tries or (self._marks and refused))


def _tries_a_lock(node: ast.AST) -> bool:
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
        return False
    name = node.func.attr
    return name == "locked" or (name == "acquire" and bool(node.args or node.keywords))


def _marks_its_stay(node: ast.AST) -> bool:
    """It undoes something in a `finally`, or raises a flag and lowers it again."""
    if isinstance(node, ast.Try):
        return any(not ast.unparse(each).endswith(".release()") for each in node.finalbody)
    if not isinstance(node, ast.FunctionDef):
        return False
    lines = {ast.unparse(each) for each in ast.walk(node) if isinstance(each, ast.Assign)}
    return any("." in x and x.endswith(" = True") and f"{x[:-4]}False" in lines for x in lines)
