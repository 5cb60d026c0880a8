"""What a callable takes, in the little detail that making up a call needs."""

from __future__ import annotations

import contextlib
import inspect
import re
import time
from datetime import datetime
from typing import Any, NamedTuple

Parameter = inspect.Parameter
MANY = "*"
_CLOCKS = (time.time, time.monotonic, time.perf_counter)
_DATED_CLOCKS = (datetime.now, datetime.utcnow)


class Taken(NamedTuple):
    """One parameter."""

    name: str
    kind: Any
    default: Any
    words: frozenset[str]
    """Those of its annotation."""

    @property
    def required(self) -> bool:
        return self.default is Parameter.empty and not self.variable

    @property
    def variable(self) -> bool:
        return self.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)

    @property
    def by_name(self) -> bool:
        return self.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


def signature(callee: Any) -> inspect.Signature | None:
    with contextlib.suppress(Exception):
        return inspect.signature(callee)
    return None


def taken_by(callee: Any) -> list[Taken]:
    found = signature(callee)
    return [
        Taken(each.name, each.kind, each.default, _words(each.annotation))
        for each in (found.parameters.values() if found else ())
    ]


def key_of(owner: Any, name: str = "") -> str:
    """For a method, `owner` is the class, and the key is that of the class that defines it."""
    if name:
        owner = next((base for base in owner.__mro__ if name in vars(base)), owner)
    title = getattr(owner, "__qualname__", None) or type(owner).__qualname__
    return ".".join(filter(None, [getattr(owner, "__module__", ""), title, name]))


def is_real_clock(thing: object) -> bool:
    return inspect.isbuiltin(thing) and (thing in _CLOCKS or is_dated_clock(thing))


def is_dated_clock(thing: object) -> bool:
    return inspect.isbuiltin(thing) and thing in _DATED_CLOCKS


def _words(annotation: object) -> frozenset[str]:
    if annotation is Parameter.empty:
        return frozenset()
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    words = set(re.findall(r"\w+", text))
    return frozenset(words | ({"None"} if words & {"Optional", "NoneType"} else set()))
