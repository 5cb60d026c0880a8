"""Which objects belong to one test file alone, so that no other file's tests can see them."""

from __future__ import annotations

import contextlib
import os
import re
import sys
from collections.abc import Collection
from types import FunctionType, ModuleType
from typing import Any

from . import objects

_IMPORTS = re.compile(rb"^.*(?:import|plugins|sys\.modules).*$", re.MULTILINE)


class Privacy:
    def __init__(self, tree: str, test_files: Collection[str]) -> None:
        self._private = set(test_files)
        self._foreign: set[int] = set()
        modules = [m for m in list(sys.modules.values()) if issubclass(type(m), ModuleType)]
        for module in modules if test_files else ():
            space = objects.namespace(module)
            if not objects.defined_under(module, tree):
                self._foreign.update(map(id, list(space.values())))
                continue
            # An import inside a function leaves no reference until that function runs.
            with contextlib.suppress(OSError), open(space["__file__"], "rb") as file:
                words = set(re.findall(rb"\w+", b" ".join(_IMPORTS.findall(file.read()))))
                self._private -= {
                    other
                    for other in self._private - {space["__file__"]}
                    if os.fsencode(os.path.basename(other).removesuffix(".py")) in words
                }

    def owner_of(self, module: ModuleType) -> str:
        return self.still_private(objects.namespace(module).get("__file__", ""))

    def still_private(self, owner: str) -> str:
        return owner if owner in self._private else ""

    def publish(self, owner: str) -> None:
        self._private.discard(owner)

    def may_claim(self, value: Any, owner: str) -> bool:
        """Whether `value`, found by way of `owner`, is to be watched as that file's."""
        if type(value) is FunctionType and (home := value.__globals__.get("__file__")) != owner:
            self.publish(str(home))  # Through it, others reach the globals of its file.
        if issubclass(type(value), ModuleType) and self.owner_of(value) not in ("", owner):
            return False  # A package holds its test modules, and no test gets at them that way.
        return not owner or id(value) not in self._foreign
