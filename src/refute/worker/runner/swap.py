"""Putting a mutant into a running process, by replacing the code of its live functions."""

from __future__ import annotations

import gc
import weakref
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

_CODE_OF = {
    FunctionType: "__code__",
    GeneratorType: "gi_code",
    CoroutineType: "cr_code",
    AsyncGeneratorType: "ag_code",
}

Key = tuple[str, int, str]
Swap = list[tuple[FunctionType, str, Any, Any]]
"""Each function, one of its attributes, the value that it has, and the mutant's."""


@dataclass(frozen=True)
class Functions:
    """What a mutant changes: the code of each function around it, outermost first."""

    codes: list[CodeType]
    default: tuple[int | str, object] | None
    """For an edit of a default argument: which one, of the innermost function, and its value."""


class Unfit(Exception):
    """The trial cannot be run faithfully from this point."""


def key_of(code: CodeType) -> Key:
    return code.co_filename, code.co_firstlineno, code.co_name


def nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested(constant)


class Living:
    """The functions and suspended generators of the source files, by the code that they run."""

    def __init__(self, files: Collection[str]) -> None:
        self._files = files
        self._found: dict[Key, list[weakref.ref[Any]]] = defaultdict(list)

    def update(self) -> None:
        """Take in the objects made since the last call, and freeze them.

        Frozen objects are not listed again, and a child's garbage collector leaves their pages
        alone, which would otherwise all be copied.
        """
        gc.collect()
        for value in gc.get_objects():
            if attribute := _CODE_OF.get(type(value)):
                code = getattr(value, attribute)
                if code.co_filename in self._files:
                    self._found[key_of(code)].append(weakref.ref(value))
        gc.freeze()

    def swap(self, functions: Functions) -> Swap:
        pairs: Swap = []
        for code in functions.codes:
            for reference in self._found.get(key_of(code), ()):
                value = reference()
                if value is None:
                    continue
                if not isinstance(value, FunctionType):
                    if getattr(value, _CODE_OF[type(value)].replace("code", "frame")) is not None:
                        raise Unfit(f"a call of {code.co_name} is suspended")
                    continue
                live = value.__code__
                if key_of(live) != key_of(code):
                    raise Unfit(f"the code of {code.co_name} was replaced")
                if _interface(live) != _interface(code):
                    raise Unfit(f"the code of {code.co_name} is not what its source compiles to")
                pairs.append((value, "__code__", live, code))
                if functions.default and code is functions.codes[-1]:
                    pairs.append(_other_default(value, *functions.default))
        return pairs


def _other_default(
    function: FunctionType, key: int | str, value: object
) -> tuple[FunctionType, str, Any, Any]:
    if isinstance(key, str):
        named = function.__kwdefaults__ or {}
        return function, "__kwdefaults__", named, named | {key: value}
    listed = function.__defaults__ or ()
    return function, "__defaults__", listed, (*listed[:key], value, *listed[key + 1 :])


def _interface(code: CodeType) -> tuple[object, ...]:
    suspends = code.co_flags & 0x3A0  # Generator, coroutine, or one dressed as the other.
    return code.co_freevars, code.co_argcount, code.co_kwonlyargcount, suspends
