"""What a caller can do with an object."""

from __future__ import annotations

import contextlib
import enum
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from types import FunctionType
from typing import Any, NamedTuple

from . import program, signatures
from .program import Node
from .writing import OPERATORS

_MOST_LOOKS = 12
_NOT_MADE_UP = ("__setattr__", "__enter__", "__exit__", "__aenter__", "__aexit__", "__str__")


class Members(NamedTuple):
    methods: tuple[str, ...]
    properties: tuple[str, ...]


@functools.lru_cache(1024)
def of(kind: type) -> Members:
    methods, properties = [], []
    for name in dir(kind):
        member = inspect.getattr_static(kind, name, None)
        if name[:1] == "_" and (name not in OPERATORS or name in _NOT_MADE_UP):
            continue
        if isinstance(member, property | functools.cached_property):
            properties.append(name)
        elif isinstance(member, FunctionType | classmethod | staticmethod) or (
            name[:1] != "_" and hasattr(type(member), "__get__") and callable(member)
        ):
            methods.append(name)
    return Members(tuple(methods), tuple(properties))


def method_call(step: int, kind: type, name: str) -> Node:
    """With no arguments."""
    callee = program.attribute(program.result(step), name)
    return program.call(callee, signatures.key_of(kind, name))


def unfilled(step: int, kind: type, name: str) -> tuple[Node, Any]:
    """A call with no arguments, and something with the signature that the method has."""
    bound = None
    with contextlib.suppress(Exception):
        bound = inspect.getattr_static(kind, name).__get__(object(), kind)
    return method_call(step, kind, name), bound


def looks(step: int, thing: object, ours: Callable[[type], bool], again: bool) -> Iterator[Node]:
    """Ways to see the state of a step's result. With `again`, later steps may have changed it."""
    kind: type = type(thing)
    if kind in (list, dict, set) and again:
        yield program.result(step)
    if not ours(kind) or isinstance(thing, enum.Enum | BaseException):
        return
    if again:
        yield program.result(step)
    members = of(kind)
    for name in members.properties[:_MOST_LOOKS]:
        yield program.attribute(program.result(step), name)
    for name in ("__len__", "items" if isinstance(thing, Mapping) else "__iter__"):
        if name in members.methods:
            yield method_call(step, kind, name)
