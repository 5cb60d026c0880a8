"""Putting probes into a syntax tree. No line or column of the real code moves."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Collection, Iterable
from typing import Any

from . import entries
from .marks import HIT, KIND, QUIET, SAMPLES, preamble
from .sites import Site

_SMALL = 16
_SCOPES = (ast.Lambda, ast.comprehension)


def probe_sites(sites: Iterable[tuple[Site, int, int]], keep: Collection[str] = ()) -> None:
    """Report each site, given with its mark and its number of shadows, until told to be quiet.

    `keep` are names that the probe mentions and never reads, which keeps them in a closure.
    """
    # Later statements go first, so that an insertion moves no site that is still to come.
    for site, mark, shadows in sorted(sites, key=lambda entry: -(entry[0].index or 0)):
        quiet = ast.Subscript(ast.Name(QUIET, ast.Load()), ast.Constant(mark), ast.Load())
        hit = ast.Call(ast.Name(HIT, ast.Load()), [ast.Constant(mark), ast.Constant(shadows)], [])
        kept = [ast.Name(name, ast.Load()) for name in keep]
        _put_before(site, ast.BoolOp(ast.Or(), [quiet, hit, *kept]))


def _put_before(site: Site, probe: ast.expr) -> None:
    """`probe` is always true."""
    if isinstance(site.node, ast.stmt):
        getattr(site.parent, site.field).insert(site.index, _placed(ast.Expr(probe), site.node))
    else:
        both = ast.BoolOp(ast.And(), [_placed(probe, site.node), _get(site)])
        _put(site, ast.copy_location(both, site.node))


def note_kind(site: Site, index: int) -> None:
    """Record the kind of each value that the expression gives."""
    probe = _call(KIND, site.node, ast.Constant(index))
    probe.args.append(_get(site))
    if _is_small(operand := _get(site)):
        # In a hot loop, a few samples are enough.
        left = ast.Subscript(ast.Name(SAMPLES, ast.Load()), ast.Constant(index), ast.Load())
        probe = ast.copy_location(ast.IfExp(_placed(left, site.node), probe, operand), site.node)
    _put(site, probe)


def _is_small(node: ast.AST) -> bool:
    """Whether it can stand twice in the tree, at little cost and with no second scope."""
    parts = list(itertools.islice(ast.walk(node), _SMALL + 1))
    return len(parts) <= _SMALL and not any(isinstance(part, _SCOPES) for part in parts)


def add_preamble(tree: ast.Module, marks_path: str, loaded_mark: int | None = None) -> None:
    """Make the module define the probes, and leave `loaded_mark`, before it does anything else."""
    code = preamble(marks_path)
    if loaded_mark is not None:
        code += f"\n{HIT}({loaded_mark}, 0)"
    put_first(tree, f"exec({code!r}, {{}})")


def note_entries(tree: ast.Module, marks_path: str, first: int) -> None:
    """Make each outermost function, numbered from `first`, record that it was entered."""
    for number, site in enumerate(entries.sites(tree), first):
        byte = ast.Subscript(
            ast.Name(entries.ENTERED, ast.Load()), ast.Constant(number), ast.Store()
        )
        probe = _placed(ast.Assign([byte], ast.Constant(1)), site.node)
        getattr(site.parent, site.field).insert(site.index, probe)
    defined = f"hasattr(__import__('builtins'), {entries.ENTERED!r})"
    put_first(tree, f"{defined} or exec({entries.preamble(marks_path)!r}, {{}})")


def put_first(tree: ast.Module, statement: str) -> None:
    first = 0 if ast.get_docstring(tree, clean=False) is None else 1
    while first < len(tree.body) and getattr(tree.body[first], "module", "") == "__future__":
        first += 1
    top = ast.Pass(lineno=1, col_offset=0, end_lineno=1, end_col_offset=0)
    tree.body.insert(first, _placed(ast.parse(statement).body[0], top))


def _call(name: str, at: ast.AST, *arguments: ast.expr) -> Any:
    return _placed(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), at)


def _placed(new: Any, at: Any) -> Any:
    for node in ast.walk(new):
        if node._attributes:
            node.lineno = node.end_lineno = at.lineno  # type: ignore[attr-defined]
            node.col_offset = node.end_col_offset = at.col_offset  # type: ignore[attr-defined]
    return new


def _get(site: Site) -> Any:
    value = getattr(site.parent, site.field)
    return value if site.index is None else value[site.index]


def _put(site: Site, node: ast.expr) -> None:
    if site.index is None:
        setattr(site.parent, site.field, node)
    else:
        getattr(site.parent, site.field)[site.index] = node
