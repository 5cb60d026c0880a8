"""A value as text, the same in every run, without running any of the project's code."""

from __future__ import annotations

import enum
import itertools
import os
import re
import zlib
from collections import deque
from types import MemberDescriptorType
from typing import Any

from .files import attributes

_SCALARS = (type(None), bool, int, float, complex, str, bytes, bytearray, range)
_VALUE_MODULES = ("decimal", "fractions", "datetime", "uuid", "pathlib", "ipaddress")
_BRACKETS: dict[Any, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", deque: "[]"}
_DEPTH, _MOST_ITEMS, _MOST_VALUES, _LONGEST = 4, 30, 300, 400
_LARGEST_INTEGER = 10**_LONGEST
_LARGEST_FILE = 1 << 20
_ADDRESS = re.compile(r" at 0x[0-9a-f]{6,}")

_places: dict[str, str] = {}


def call_it(folder: str, name: str) -> None:
    """From now on, show a folder that is another in each run by a name that is not."""
    _places[folder] = name


def shown(value: object) -> str:
    try:
        return _Writer().text(value, _DEPTH)
    except Exception:  # Another thread may be changing it.
        return "..."


def is_data(value: Any, depth: int = _DEPTH) -> bool:
    """Whether it is made of numbers, text and their like, with no enum member or other object."""
    kind = type(value)
    if kind in _SCALARS or kind.__module__.partition(".")[0] in _VALUE_MODULES:
        return True
    if kind.__name__ == "mappingproxy" or kind is dict:
        value = list(itertools.islice(value.items(), _MOST_ITEMS))
    elif kind not in _BRACKETS:
        return False
    return depth > 0 and all(is_data(x, depth - 1) for x in itertools.islice(value, _MOST_ITEMS))


def content_of(value: object) -> str | None:
    """What the file holds, if the value is the absolute path of a small one."""
    if type(value) is not str and not type(value).__module__.startswith("pathlib"):
        return None
    path = str(value)
    try:
        if os.path.isabs(path) and os.path.isfile(path) and os.path.getsize(path) < _LARGEST_FILE:
            with open(path, "rb") as file:
                return shown(file.read(_LARGEST_FILE))
    except (OSError, ValueError):
        return None
    return None


class _Writer:
    def __init__(self) -> None:
        self._left = _MOST_VALUES

    def text(self, value: Any, depth: int) -> str:
        kind = type(value)
        self._left -= 1
        if kind is int and abs(value) > _LARGEST_INTEGER:
            return _cut(hex(value))
        if kind in _SCALARS or kind.__module__.partition(".")[0] in _VALUE_MODULES:
            return _cut(repr(value))
        if issubclass(kind, enum.Enum):
            return f"{kind.__name__}.{attributes(value).get('_name_')}"
        if depth == 0 or self._left < 0:
            return "..."
        if kind.__module__ == "unittest.mock" and "_mock_mock_calls" in attributes(value):
            return f"a mock with the calls {self.text(list(value.mock_calls), depth)}"
        if issubclass(kind, dict):
            pairs = itertools.islice(dict.items(value), _MOST_ITEMS)
            parts = [f"{self.text(k, depth - 1)}: {self.text(v, depth - 1)}" for k, v in pairs]
            return "{" + ", ".join(parts) + "}"
        for base, pair in _BRACKETS.items():
            if issubclass(kind, base):
                items = itertools.islice(base.__iter__(value), _MOST_ITEMS)
                parts = [self.text(item, depth - 1) for item in items]
                parts += ["..."] * (base.__len__(value) > _MOST_ITEMS)
                return pair[0] + ", ".join(sorted(parts) if pair == "{}" else parts) + pair[1]
        for base in (str, bytes, int, float):
            if issubclass(kind, base):
                return _cut(base.__repr__(value))
        if kind.__module__ == "builtins" or issubclass(kind, type):
            return f"<{kind.__name__}>"
        fields = itertools.islice(_fields(value).items(), _MOST_ITEMS)
        return f"{kind.__name__}({', '.join(f'{k}={self.text(v, depth - 1)}' for k, v in fields)})"


def _fields(value: object) -> dict[str, object]:
    fields = attributes(value)
    for base in type(value).__mro__:
        for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
            if type(slot) is MemberDescriptorType:
                try:
                    fields[name] = slot.__get__(value)
                except AttributeError:
                    continue
    return fields


def _cut(text: str) -> str:
    text = _ADDRESS.sub(" at 0x...", text)
    for folder, name in _places.items():
        text = text.replace(folder, name)
    if len(text) <= _LONGEST:
        return text
    return f"{text[:_LONGEST]}... (checksum {zlib.crc32(text.encode('utf-8', 'replace')):08x})"
