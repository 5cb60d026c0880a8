"""The expressions around an edit whose values, before and after it, say whether it mattered."""

from __future__ import annotations

import ast
import enum

from ..mutants.model import Mutant
from ..mutants.source import Source
from ..probes.sites import Site


class Use(enum.IntEnum):
    """What must be alike for the mutant to make no difference here."""

    VALUE = 0
    TRUTH = 1
    NOTHING = 2
    """The value is only stored, so it is enough that working it out does nothing else."""


Region = tuple[str, str, Use]
"""The original text, and the mutant's."""

_OPERATORS = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Await, ast.Starred)
_OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.JoinedStr)
_EFFECTS = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LONGEST = 600


def regions(source: Source, mutant: Mutant, path: list[Site], probe: Site) -> list[Region]:
    """Outermost first. `path` leads down the tree to the edit, by way of the probe's site."""
    nodes = [site.node for site in path]
    scopes = [node for node in nodes if isinstance(node, (*_FUNCTIONS, ast.ClassDef, *_OWN_SCOPE))]
    if not scopes or not isinstance(scopes[-1], _FUNCTIONS) or probe.node is scopes[-1]:
        return []
    if not any(node is probe.node for node in nodes):
        return []
    if mutant.statement:
        return _removed_assignment(source, mutant, probe.node)
    found = []
    for site in path[next(i for i, node in enumerate(nodes) if node is probe.node) :]:
        if isinstance(site.node, (ast.pattern, ast.ExceptHandler)):
            return []
        if isinstance(site.node, ast.expr) and _stands_alone(site, probe):
            start, end = source.span(site.node)
            if end - start < _LONGEST and _comes_first(site.node, probe.node):
                use = Use.TRUTH if _is_condition(site, path) else Use.VALUE
                found.append(_region(source, mutant, site.node, use))
    return found


def entry(source: Source, mutant: Mutant, node: ast.expr) -> Region:
    """For an edit inside one entry of a constant."""
    return _region(source, mutant, node, Use.NOTHING)


def _region(source: Source, mutant: Mutant, node: ast.expr, use: Use) -> Region:
    (start, end), text = source.span(node), source.text
    edited = text[start : mutant.start] + mutant.replacement + text[mutant.end : end]
    return text[start:end], edited, use


def owner(path: list[Site]) -> str:
    return next((s.node.name for s in reversed(path) if isinstance(s.node, ast.ClassDef)), "")


def _removed_assignment(source: Source, mutant: Mutant, node: ast.AST) -> list[Region]:
    """Giving a variable the value that it already has is no different from not doing so."""
    whole = mutant.replacement == "pass" and source.span(node) == (mutant.start, mutant.end)
    if whole and isinstance(node, ast.Assign) and [type(t) for t in node.targets] == [ast.Name]:
        start, end = source.span(node.value)
        return [(source.text[start:end], ast.unparse(node.targets[0]), Use.VALUE)]
    return []


def _stands_alone(site: Site, probe: Site) -> bool:
    """Whether it gives a value, and no edit inside it can change how its neighbours group."""
    if not isinstance(getattr(site.node, "ctx", ast.Load()), ast.Load):
        return False
    if site.field == "func" or isinstance(site.node, (ast.Starred, ast.Slice)):
        return False
    trailing = site.field == "value" and isinstance(site.parent, (ast.Attribute, ast.Subscript))
    return site.node is probe.node or not (trailing or isinstance(site.parent, _OPERATORS))


def _comes_first(region: ast.expr, probed: ast.AST) -> bool:
    """The probe runs before its whole statement, so nothing may act between it and the region."""
    if isinstance(probed, (ast.With, ast.AsyncWith, ast.Match, ast.Try, ast.Delete, ast.ClassDef)):
        return False
    parts = [probed] if isinstance(probed, ast.expr) else list(ast.iter_child_nodes(probed))
    inside = set(map(id, ast.walk(region)))
    if isinstance(probed, ast.Assign) and not any(n is region for n in ast.walk(probed.value)):
        return False  # Targets are evaluated last, and one may rebind what the next one reads.
    for part in parts:
        for node in ast.walk(part) if isinstance(part, ast.expr) else ():
            around = (
                any(inner is region for inner in ast.walk(node))
                if isinstance(node, _EFFECTS)
                else True
            )
            if not around and id(node) not in inside:
                return False
    return True


def _is_condition(site: Site, path: list[Site]) -> bool:
    index = path.index(site)
    while isinstance(site.parent, ast.BoolOp):
        index -= 1
        site = path[index]
    return site.field == "test" or isinstance(getattr(site.parent, "op", None), ast.Not)
