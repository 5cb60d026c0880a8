"""Putting a mutant into a running process, by replacing the code of its live functions."""

from __future__ import annotations

import gc
import weakref
from collections import defaultdict
from collections.abc import Collection, Iterator
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

_CODE_OF = {
    FunctionType: "__code__",
    GeneratorType: "gi_code",
    CoroutineType: "cr_code",
    AsyncGeneratorType: "ag_code",
}

Key = tuple[str, int, str]
Swap = list[tuple[FunctionType, CodeType, CodeType]]
"""Each function, with its own code and the mutant's."""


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

    def swap(self, codes: Collection[CodeType]) -> Swap:
        pairs = []
        for code in codes:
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
                pairs.append((value, live, code))
        return pairs


def _interface(code: CodeType) -> tuple[object, ...]:
    suspends = code.co_flags & 0x3A0  # Generator, coroutine, or one dressed as the other.
    return code.co_freevars, code.co_argcount, code.co_kwonlyargcount, suspends
