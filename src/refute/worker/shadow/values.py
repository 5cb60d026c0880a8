"""The values and operations that can be used without running any of the project's code."""

from __future__ import annotations

import collections
import datetime
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from ..probes.constants import WATCHED
from ..state.objects import namespace

LARGEST = 10_000

_SCALARS = frozenset({type(None), bool, int, float, datetime.timedelta})
_TEXTS = frozenset({str, bytes})
HASHED = frozenset({dict, set, frozenset, collections.OrderedDict})
INDEXED = frozenset({list, tuple, str, bytes, dict, collections.OrderedDict, collections.deque})
SIZED = HASHED | INDEXED

_PURE_BUILTINS = frozenset(
    {abs, min, max, round, divmod, ord, chr, repr, format, sum, any, all}
    | {int, float, str, bool, tuple}
)
_PURE_MODULES = {"math": None, "unicodedata": None, "base64": ("b64encode", "urlsafe_b64encode")}
_SLOW = frozenset({"factorial", "comb", "perm"})
_ABSENT = object()


class Unknown(Exception):
    """It cannot be worked out safely."""


def is_plain(value: Any) -> bool:
    kind = type(value)
    if type(kind) is not type:  # A metaclass could do anything when it is hashed.
        return False
    if kind in _TEXTS:
        return len(value) < LARGEST
    if kind is tuple:
        return len(value) < 50 and all(map(is_plain, value))
    return kind in _SCALARS


def plain(value: Any) -> Any:
    if is_plain(value):
        return value
    raise Unknown


def is_a(value: object, kinds: frozenset[Any]) -> bool:
    return type(type(value)) is type and type(value) in kinds


def same(a: Any, b: Any) -> bool:
    """Equal values can still differ, as 0.0 and -0.0 do, and then so do their reprs."""
    return a is b or (type(a) is type(b) and repr(plain(a)) == repr(plain(b)))


def truth(value: Any) -> bool:
    if value is None or is_a(value, _SCALARS) or is_a(value, SIZED):
        return bool(value)
    if all(_inherited(type(value), name) is _ABSENT for name in ("__bool__", "__len__")):
        return True
    raise Unknown


def is_module(value: object) -> bool:
    return type(value) is ModuleType or _inherited(type(value), WATCHED) is True


def attribute(holder: Any, name: str) -> Any:
    kind = type(holder)
    if is_module(holder):
        found = namespace(holder).get(name, _ABSENT)
    elif _inherited(kind, "__getattribute__") is not object.__getattribute__:
        raise Unknown
    else:
        found = _inherited(kind, name)
        if type(found) is MemberDescriptorType:
            return found.__get__(holder)
        if _inherited(type(found), "__get__") is not _ABSENT:
            raise Unknown
        try:
            found = object.__getattribute__(holder, name)
        except AttributeError:
            raise Unknown from None
    if found is _ABSENT:
        raise Unknown
    return found


def _inherited(kind: type, name: str) -> Any:
    for base in type.__dict__["__mro__"].__get__(kind):
        if (found := type.__dict__["__dict__"].__get__(base).get(name, _ABSENT)) is not _ABSENT:
            return found
    return _ABSENT


def call(function: Any, arguments: list[Any], named: dict[str, Any]) -> Any:
    """Call a function of Python's own that depends on its arguments alone."""
    if function is len and len(arguments) == 1 and is_a(arguments[0], SIZED):
        return len(arguments[0])
    if (function is callable or function is type) and len(arguments) == 1:
        return function(*arguments)
    if function is isinstance:
        value, classes = arguments
        ordinary = _inherited(type(value), "__class__") is object.__dict__["__class__"]
        listed = classes if type(classes) is tuple else (classes,)
        if ordinary and all(type(each) is type for each in listed):
            return isinstance(value, classes)
    elif (_is_builtin(function) and function in _PURE_BUILTINS) or _is_pure_library(function):
        return function(*map(plain, arguments), **{key: plain(v) for key, v in named.items()})
    raise Unknown


def call_method(holder: Any, name: str, arguments: list[Any], named: dict[str, Any]) -> Any:
    looks_up = name == "get" and is_a(holder, HASHED)
    plain(arguments[0] if looks_up else (holder, *arguments, *named.values()))
    return getattr(holder, name)(*arguments, **named)


def _is_builtin(function: Any) -> bool:
    return type(function) in (BuiltinFunctionType, type)


def _is_pure_library(function: Any) -> bool:
    if type(function) not in (BuiltinFunctionType, FunctionType) or function.__name__ in _SLOW:
        return False
    names = _PURE_MODULES.get(function.__module__, ())
    return names is None or function.__name__ in names
