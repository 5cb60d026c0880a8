"""Constants and tables at the top level of a module.

An entry is evaluated on import, and yet can change nothing until something reads the name that
holds it. So its mutants need only the tests that do.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

from .marks import HIT
from .sites import Site

WATCHED = "__refute_watched__"

_CONTAINERS = (ast.Dict, ast.List, ast.Set, ast.Tuple)
# With these a module can read its own names unseen, or would notice that it is watched.
_UNSEEN = re.compile(r"\b(globals|vars|locals|eval|exec|__getattr__|__globals__|modules)\b")
_WORD = re.compile(r"\w+")

# The listed libraries go through whole modules, in search of something else.
_WATCH = """
import sys
__name__ = "_refute_worker"
module, kind = sys.modules.get(name), type(sys)
if type(module) is kind and module.__dict__ is space:
    def __getattribute__(self, name, look_up=kind.__getattribute__, frame=sys._getframe):
        if name in marks or name == "__dict__":
            caller = str(frame(1).f_globals.get("__name__")).partition(".")[0]
            if caller not in ("freezegun", "dataclasses", "typing", "_refute_worker"):
                for mark in [marks[name]] if name in marks else marks.values():
                    {hit}(mark, 0)
        return look_up(self, name)

    members = {{"__getattribute__": __getattribute__, {watched!r}: True, "__module__": "builtins"}}
    module.__class__ = type("module", (kind,), members | {{"__slots__": ()}})
else:
    for mark in marks.values():
        {hit}(mark, 0)
"""


class Constants:
    """Made before any probe goes into the tree."""

    def __init__(self, tree: ast.Module) -> None:
        self.reads: dict[str, list[Site]] = {}
        """Where the module itself reads each name."""
        self._unseen: set[str] = set()
        names: set[str] = set()
        for site in _all_sites(tree):
            node = site.node
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self.reads.setdefault(node.id, []).append(site)
            names.update(_names(node))
            no_probe = site.field in ("annotation", "returns", "pattern", "type_params")
            if no_probe or (isinstance(site.parent, ast.AugAssign) and site.field == "target"):
                self._unseen.update(_WORD.findall(ast.unparse(node)))
        self._watchable = not any(map(_UNSEEN.fullmatch, names))

    def entry(self, path: Sequence[Site]) -> tuple[str, ast.expr] | None:
        """The name that `path` leads into, and the entry of its value that holds the edit."""
        statement = path[0].node if path else None
        if not self._watchable or len(path) < 2 or path[1].field != "value":
            return None
        match statement:
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                pass
            case _:
                return None
        if name.startswith("__") or name in self._unseen:
            return None
        for site in path[1:]:
            unpacked = isinstance(site.parent, ast.Dict) and not site.parent.keys[site.index or 0]
            if unpacked or isinstance(site.node, ast.Starred):
                return None
            if not isinstance(site.node, _CONTAINERS):
                return name, site.node
        return None


def watch(marks: Mapping[str, int]) -> str:
    """A statement that makes a module leave a name's mark when that is read from outside."""
    code = _WATCH.format(hit=HIT, watched=WATCHED)
    return f"exec({code!r}, {{'name': __name__, 'space': globals(), 'marks': {dict(marks)!r}}})"


def _all_sites(tree: ast.AST) -> Iterator[Site]:
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent):
            children = enumerate(value) if isinstance(value, list) else [(None, value)]
            for index, child in children:
                if isinstance(child, ast.AST):
                    yield Site(child, parent, field, index)


def _names(node: ast.AST) -> Iterator[str]:
    return (
        name for field in ("id", "attr", "name") if type(name := getattr(node, field, 0)) is str
    )
