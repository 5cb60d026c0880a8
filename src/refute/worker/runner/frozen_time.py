"""Making freezegun cheap, without changing what it does.

At each freeze it lists the names of every module, which is most of the time of a quick test.
"""

from __future__ import annotations

import contextlib
import sys
from types import ModuleType
from typing import Any

from ..state import objects


def quicken(tree: str) -> None:
    api: Any = sys.modules.get("freezegun.api")
    slow = getattr(api, "_get_module_attributes_hash", None)
    if slow is None or objects.defined_under(api, tree):
        return

    last: dict[int, tuple[list[str], str]] = {}

    def quick(module: Any) -> object:
        """The same digest, worked out only when the names have changed."""
        if type(module) is not ModuleType or "__dir__" in (names := module.__dict__):
            return slow(module)
        listed, known = list(names), last.get(id(module))
        if known is None or known[0] != listed:
            known = last[id(module)] = listed, f"{id(module)}-{hash(frozenset(names))}"
        return known[1]

    with contextlib.suppress(Exception):  # Another version may take or give something else.
        if quick(contextlib) == slow(contextlib):
            api._get_module_attributes_hash = quick


def index_modules(tree: str) -> None:
    """Its first freeze also reads every attribute, which each forked child would do again."""
    index = getattr(sys.modules.get("freezegun.api"), "_get_cached_module_attributes", None)
    if index is None or objects.defined_under(sys.modules["freezegun.api"], tree):
        return
    for module in list(sys.modules.values()):
        # Reading a lazy module would import things.
        plain = type(module) is ModuleType and "__getattr__" not in vars(module)
        if plain and not objects.defined_under(module, tree):
            with contextlib.suppress(Exception):
                index(module)
