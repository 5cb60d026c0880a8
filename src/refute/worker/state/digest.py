"""A description of an object's content that is equal in two processes when the content is."""

from __future__ import annotations

import re
import types
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import objects

_DEEPEST = 120
_ADDRESS = re.compile(r"0x[0-9a-f]+")
_NAMED = re.compile(r"<([\w.]+)")


class Indescribable(Exception):
    """Too large or too deep to compare."""


class Describer:
    """Objects in `named` are described by name: their changes are reported on their own."""

    most = 50_000

    def __init__(
        self,
        named: Mapping[int, str],
        ours: Callable[[Any], bool],
        refuse: Callable[[Any], bool] = lambda _: False,
    ) -> None:
        self._refuse = refuse
        self._named = named
        self._ours = ours
        self._seen: dict[int, tuple[int, object]] = {}

    def describe(self, value: Any, depth: int = 0) -> str:
        kind = type(value)
        if kind in objects.ATOMS:
            return "object" if kind is object else hex(value) if kind is int else repr(value)
        if name := self._named.get(id(value)):
            return f"<{name}>"
        if id(value) in self._seen:
            return f"<#{self._seen[id(value)][0]}>"
        if depth > _DEEPEST or len(self._seen) > self.most or self._refuse(value):
            raise Indescribable
        if kind is not tuple:
            self._seen[id(value)] = len(self._seen), value
        return self.contents(value, depth + 1)

    def contents(self, value: Any, depth: int = 0) -> str:
        kind, shape = type(value), objects.shape_of(value)
        if issubclass(kind, (type, types.ModuleType)):
            space = objects.namespace(value)
            name = type.__repr__(value) if issubclass(kind, type) else space.get("__name__")
            return f"{name}{self.contents(space, depth) if self._ours(value) else ''}"
        if shape.inert:
            return shape.name
        if kind is dict:
            pairs = [
                f"{self.describe(key, depth)}:{self.describe(held, depth)}"
                for key, held in list(value.items())
                if not (type(key) is str and key in objects.BOOKKEEPING)
            ]
            return "{" + ",".join(pairs) + "}"
        objects.settle(value)
        held = [self.describe(part, depth) for part in objects.parts(value)]
        if issubclass(kind, (set, frozenset)):
            held.sort()
        return f"{shape.name}({_label(value)}{shape.hidden(value)!r};{','.join(held)})"


def names_in(descriptions: Iterable[str]) -> list[str]:
    """Every part of the names by which these descriptions refer to objects."""
    return sorted(
        {part for name in _NAMED.findall("".join(descriptions)) for part in name.split(".")}
    )


def _label(value: Any) -> str:
    """The part of a value that is neither a reference nor hidden state."""
    if type(value) in (types.FunctionType, types.BuiltinFunctionType):
        return str(value.__qualname__)
    for base in type(value).__mro__:
        # Dates, decimals, and subclasses of str or int keep their value in C.
        if base in objects.ATOMS or base.__module__ in ("datetime", "decimal", "zoneinfo"):
            return "" if base is object else _ADDRESS.sub("", base.__repr__(value))  # type: ignore[call-arg]
    if not objects.parts(value) and objects.shape_of(value).native:
        return _ADDRESS.sub("", repr(value))
    return ""
