"""Turning the objects that one test hands to the project into steps that make them again."""

from __future__ import annotations

import inspect
import os
import re
import sys
from collections.abc import Iterable
from datetime import datetime
from pathlib import PurePath
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

from . import literals, program, signatures
from .copying import copied
from .held import held_by, namespace
from .names import Names, is_private
from .program import Kind, Node, Step
from .signatures import MANY, Parameter

_MOST_ITEMS, _MOST_DEPTH, _LONGEST_TEXT = 60, 5, 4000
_SHORTEST_TOKEN = 8
_CLOCK_WORDS = re.compile(r"clock|timer|(?<![a-z])(time|now|monotonic|ticks?)(?![a-z])")
_READINGS = ("now", "time", "monotonic", "utcnow", "current_time")
_MOMENT = datetime(2020, 1, 1, 12)
_ECHO = Node(Kind.COPY, ("echo", "def echo(*args, **kwargs):\n    return args"))
_ASYNC_ECHO = Node(Kind.COPY, ("echo", "async " + _ECHO.data[1]))
_COLLECTIONS = (dict, list, tuple, set, frozenset)


class Unwritable(Exception):
    """No step can make this object."""


class Capture:
    def __init__(self, names: Names, tmp: str) -> None:
        self.steps: list[Step] = []
        self.start: Any = None
        """The first reading of the injected clock."""
        self.clocks: list[object] = []
        self.made: dict[int, tuple[object, int]] = {}
        """By id: each object that a step gave, and that step."""
        self._names, self._tmp = names, tmp

    def add(self, node: Node, gives: object = None) -> Node:
        self.steps.append(Step(len(self.steps), node))
        self.remember(gives, len(self.steps) - 1)
        return program.result(len(self.steps) - 1)

    def remember(self, thing: object, step: int) -> None:
        token = isinstance(thing, str | bytes) and len(thing) >= _SHORTEST_TOKEN
        if token or literals.plain(thing) is literals.NOT_PLAIN:
            self.made.setdefault(id(thing), (thing, step))

    def call(
        self, callee: Node, key: str, found: inspect.Signature | None, given: list[Any], named: Any
    ) -> Node:
        """Without the arguments that equal their defaults, or have one and cannot be written."""
        try:
            bound = found.bind(*given, **named).arguments if found else None
        except TypeError:
            bound = None
        if found is None or bound is None:
            return program.call(
                callee, key, self._pairs((MANY, x) for x in given), self._pairs(named.items())
            )
        positional: list[tuple[str, Node]] = []
        by_name: list[tuple[str, Node]] = []
        parameters = found.parameters
        many = any(parameters[name].kind is Parameter.VAR_POSITIONAL for name in bound)
        for name, thing in bound.items():
            kind, default = parameters[name].kind, parameters[name].default
            if kind is Parameter.VAR_POSITIONAL:
                positional += self._pairs((MANY, each) for each in thing)
            elif kind is Parameter.VAR_KEYWORD:
                by_name += self._pairs(thing.items())
            elif kind is Parameter.KEYWORD_ONLY and default is Parameter.empty:
                by_name += self._pairs([(name, thing)])
            elif kind is not Parameter.KEYWORD_ONLY and (many or default is Parameter.empty):
                positional += self._pairs([(name, thing)])
            elif not _same(thing, default) or signatures.is_real_clock(thing):
                try:
                    unnamed = kind is Parameter.POSITIONAL_ONLY
                    (positional if unnamed else by_name).extend(self._pairs([(name, thing)]))
                except Unwritable:
                    continue
        return program.call(callee, key, positional, by_name)

    def node(self, thing: Any, parameter: str = "", depth: int = 0) -> Node:
        """Raises Unwritable."""
        kind = type(thing)
        if depth > _MOST_DEPTH or (isinstance(thing, str | bytes) and len(thing) > _LONGEST_TEXT):
            raise Unwritable
        if id(thing) in self.made and kind not in _COLLECTIONS:
            return program.result(self.made[id(thing)][1])
        if isinstance(thing, PurePath) or (kind is str and thing.startswith("/")):
            return self._path(thing)
        if (plain := literals.plain(thing)) is not literals.NOT_PLAIN:
            return program.value(plain)
        if kind in _COLLECTIONS:
            return self._collection(thing, depth)
        if (method := self._clock(thing, parameter)) is not None:
            self.clocks.append(_readers(thing).get(method, thing))
            return Node(Kind.CLOCK, method)
        if found := self._names.of(thing) or self._attribute(thing):
            return found
        if isinstance(thing, type) or inspect.isroutine(thing):
            return self._definition(thing, depth)
        return self.add(self._rebuilt(thing, depth), thing)

    def _pairs(self, pairs: Iterable[tuple[str, object]]) -> list[tuple[str, Node]]:
        return [(name, self.node(thing, name)) for name, thing in pairs]

    def _collection(self, thing: Any, depth: int) -> Node:
        base = next(each for each in _COLLECTIONS if isinstance(thing, each))
        items = [part for pair in thing.items() for part in pair] if base is dict else thing
        try:
            if len(items) > _MOST_ITEMS:
                raise Unwritable
            parts = [self.node(item, depth=depth + 1) for item in items]
        except Unwritable:
            if id(thing) not in self.made:
                raise
            return program.result(self.made[id(thing)][1])
        if base in (set, frozenset):
            parts.sort(key=repr)
        node = Node(Kind.COLLECTION, base.__name__, tuple(parts))
        # A step of its own shows whether the project changes what it was given.
        return self.add(node, thing) if not depth and base in (dict, list, set) else node

    def _path(self, thing: str | PurePath) -> Node:
        """A place that exists on this machine becomes one in the test's own folder."""
        path, text = os.fspath(thing), isinstance(thing, str)
        top = "/".join(path.split("/")[:2])
        if not os.path.isabs(path) or path.startswith(self._names.tree):
            relative = program.value(path.removeprefix(self._names.tree))
            maker = Node(Kind.NAME, ("pathlib", "Path"))
            return relative if text else program.call(maker, "pathlib.Path", [("", relative)])
        if text and not (path.startswith(self._tmp) or (top != "/" and os.path.isdir(top))):
            return program.value(path)
        if os.path.isdir(path):
            return Node(Kind.PLACE, ("", text, None))
        content = None
        if path.startswith(self._tmp) and os.path.isfile(path):
            if os.path.getsize(path) > _LONGEST_TEXT:
                raise Unwritable
            with open(path, encoding="latin-1", newline="") as file:
                content = file.read()
        return Node(Kind.PLACE, (os.path.basename(path), text, content))

    def _clock(self, thing: Any, parameter: str) -> str | None:
        if signatures.is_real_clock(thing):
            self.start = _MOMENT if signatures.is_dated_clock(thing) else self.start
            return ""
        owner = getattr(thing, "__self__", None) if isinstance(thing, MethodType) else None
        titles = [parameter, type(thing if owner is None else owner).__name__]
        titles += [thing.__name__] if isinstance(thing, FunctionType | MethodType) else []
        if isinstance(thing, type) or not _CLOCK_WORDS.search(" ".join(map(str, titles)).lower()):
            return None
        if readers := _readers(thing):
            return next(iter(readers))
        if callable(thing):
            return None if any(each.required for each in signatures.taken_by(thing)) else ""
        return next((x for x in _READINGS if callable(getattr(type(thing), x, None))), None)

    def _attribute(self, thing: object) -> Node | None:
        for owner, step in self.made.values():
            for name, held in namespace(owner).items():
                if held is thing and not is_private(name) and not isinstance(owner, type):
                    return program.attribute(program.result(step), name)
        return None

    def _definition(self, thing: Any, depth: int) -> Node:
        if isinstance(thing, FunctionType | type) and self._names.in_tests(thing):
            if found := copied(thing, self._names):
                return found
        elif isinstance(thing, MethodType) and not self._names.in_tests(type(thing.__self__)):
            return program.attribute(self.node(thing.__self__, depth=depth + 1), thing.__name__)
        if isinstance(thing, type):
            raise Unwritable
        return _ASYNC_ECHO if inspect.iscoroutinefunction(thing) else _ECHO

    def _rebuilt(self, thing: Any, depth: int) -> Node:
        """A call of its class, with arguments taken from what it holds."""
        kind = type(thing)
        if kind.__module__ == "_thread":
            maker = Node(Kind.NAME, ("threading", "RLock" if kind.__name__ == "RLock" else "Lock"))
            return program.call(maker, "threading.Lock")
        if kind.__module__ == "unittest.mock":
            return self._mock(thing, depth)
        maker, key = self.node(kind, depth=depth + 1), signatures.key_of(kind)
        state = held_by(thing)
        if hasattr(kind, "_fields") and isinstance(thing, tuple):
            state = dict(zip(kind._fields, thing, strict=True))
        elif isinstance(thing, _COLLECTIONS) and not self._names.owns(kind):
            return program.call(maker, key, [(MANY, self._collection(thing, depth + 1))])
        elif kind.__name__ in ("StringIO", "BytesIO") and not thing.closed:
            return program.call(maker, key, [(MANY, self.node(thing.getvalue()))])
        elif kind is bytearray:
            return program.call(maker, key, [(MANY, self.node(bytes(thing)))])
        taken = signatures.taken_by(kind)
        wanted = list(state) if kind is SimpleNamespace else [x.name for x in taken if x.by_name]
        defaults = {each.name: each.default for each in taken}
        named = []
        for name in wanted:
            held = next((state[x] for x in (name, f"_{name}") if x in state), Parameter.empty)
            if held is not Parameter.empty and not _same(held, defaults.get(name, Parameter.empty)):
                named.append((name, self.node(held, name, depth + 1)))
        if {each.name for each in taken if each.required} - dict(named).keys():
            raise Unwritable
        return program.call(maker, key, (), named)

    def _mock(self, mock: Any, depth: int) -> Node:
        """With what it and its methods were told to return."""
        module = sys.modules["unittest.mock"]
        named = []
        for name, part in [("", mock), *namespace(mock).get("_mock_children", {}).items()]:
            told = namespace(part).get("_mock_return_value", module.DEFAULT)
            if told is not module.DEFAULT and not isinstance(told, module.NonCallableMock):
                setting = f"{name}.return_value".lstrip(".")
                named.append((setting, self.node(told, depth=depth + 1)))
        maker = "AsyncMock" if isinstance(mock, module.AsyncMock) else "MagicMock"
        return program.call(Node(Kind.NAME, ("unittest.mock", maker)), "mock", (), named)


def _readers(clock: object) -> dict[str, Any]:
    """What a mock or a namespace was given in place of a clock's methods."""
    held = namespace(clock)
    given = {**held.get("_mock_children", {}), **held}
    return {name: given[name] for name in _READINGS if callable(given.get(name))}


def _same(thing: object, default: object) -> bool:
    plain = type(thing) is type(default) and literals.plain(thing) is not literals.NOT_PLAIN
    return thing is default or (plain and thing == default)
