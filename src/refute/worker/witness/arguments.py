"""Choosing what to pass for a parameter: as the tests do, as its signature says, or near either."""

from __future__ import annotations

import enum
import inspect
import random
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from . import literals, program, signatures
from .habits import EXTREME, NOT_FINITE, Habits
from .names import Names, resolve
from .program import Kind, Node
from .scalars import Scalars
from .signatures import MANY, Parameter, Taken

_EXAMPLES: dict[str, Any] = {
    **{"int": 1, "float": 1.0, "str": "a", "bytes": b"a", "bool": True, "None": None},  # noqa: PIE800
    **{"Decimal": Decimal(1), "timedelta": timedelta(seconds=1), "date": date(2020, 1, 15)},  # noqa: PIE800
    "datetime": datetime(2020, 1, 15, 12),
}
_COLLECTIONS = ("list", "tuple", "set", "dict")
_ODD = (None, float("nan"), float("inf"), -1, "", True, 0.5)
_MOST_ITEMS, _MOST_DEPTH = 12, 3


class Arguments:
    def __init__(self, chance: random.Random, habits: Habits, scalars: Scalars, names: Names):
        self._chance, self._habits, self._scalars, self._names = chance, habits, scalars, names
        self.others: Sequence[Any] = ()
        """The plain values of the program that is being varied."""
        self._depth = 0
        self._classes = {
            name[1]: thing
            for name, thing in names.things.items()
            if isinstance(thing, type) and names.is_public(Node(Kind.NAME, name))
        }

    def changed(self, node: Node, key: str, parameter: str) -> Node:
        chance, allowed = self._chance, self._habits.allowed(key, parameter)
        roll = chance.random()
        if roll < 0.01:
            return program.value(chance.choice(_ODD))
        if roll < 0.02 and NOT_FINITE in allowed:
            return program.value(float(chance.choice(["nan", "inf", "-inf"])))
        if node.kind is Kind.VALUE and node.data is not None and roll > 0.2:
            new = self._scalars.changed(
                node.data, self.others, "float" in allowed, EXTREME in allowed
            )
            return node if literals.plain(new) is literals.NOT_PLAIN else program.value(new)
        if node.kind is Kind.COLLECTION and roll > 0.2:
            return self._collection(node, key, parameter)
        if node.kind is Kind.PLACE and node.data[2] is not None and roll > 0.2:
            content = self._scalars.changed(node.data[2].encode("latin-1"), (), False, False)
            return node._replace(data=(*node.data[:2], content.decode("latin-1")))
        if node.kind is Kind.NAME and roll > 0.4 and (sibling := self._sibling(node)):
            return sibling
        return self.made(key, parameter) or node

    def made(self, key: str, parameter: str) -> Node | None:
        chance, habits = self._chance, self._habits
        taken = habits.taken(key, parameter)
        if taken and signatures.is_real_clock(taken.default):
            return None if signatures.is_dated_clock(taken.default) else Node(Kind.CLOCK, "")
        pool = habits.pools.get((key, parameter)) or habits.pools.get(("", parameter))
        if pool and chance.random() < 0.7:
            return chance.choice(pool)
        default = literals.plain(taken.default) if taken else None
        if default is not None and default is not literals.NOT_PLAIN and chance.random() < 0.7:
            return self.changed(program.value(default), key, parameter)
        allowed = habits.allowed(key, parameter)
        sorts = sorted(
            x for x in allowed if x in _EXAMPLES or x in _COLLECTIONS or x in self._classes
        )
        if sorts and (node := self._of_sort(chance.choice(sorts), allowed, key, parameter)):
            return node
        return chance.choice(pool) if pool else program.value(chance.choice([1, "a"]))

    def filled(self, call: Node, callee: Any = None) -> Node:
        """A call that has no arguments yet, with some. `callee` gives the signature if need be."""
        chance, key = self._chance, call.data.key
        if (recorded := self._habits.calls.get(key)) and chance.random() < 0.8:
            usual = chance.choice(recorded)
            return usual._replace(parts=(call.parts[0], *usual.parts[1:]))
        if callee is not None:
            self._habits.signatures.setdefault(key, signatures.taken_by(callee))
        positional: list[tuple[str, Node]] = []
        named: list[tuple[str, Node]] = []
        for each in self._habits.signatures.get(key, ()):
            name = MANY if each.kind is Parameter.VAR_POSITIONAL else each.name
            wanted = each.required or name == MANY or signatures.is_real_clock(each.default)
            if wanted and (node := self.made(key, name)):
                by_name = each.kind is Parameter.KEYWORD_ONLY or not (each.required or name == MANY)
                (named if by_name else positional).append((name, node))
        return program.call(call.parts[0], key, positional, named)

    def with_another(self, call: Node) -> Node:
        """The call with one more argument, if it can take one."""
        chance, key = self._chance, call.data.key
        positional, named = program.arguments(call)
        absent = [
            each
            for each in self._habits.signatures.get(key, ())
            if each.name not in call.data.parameters and each.name[:1] != "_"
            if each.variable or each.by_name
        ]
        if not absent:
            return call
        name = self._name_for(chance.choice(absent), key)
        if name in dict(named) or not (node := self.made(key, name)):
            return call
        if name == MANY:
            positional.append((name, node))
        else:
            named.insert(chance.randint(0, len(named)), (name, node))
        return program.call(call.parts[0], key, positional, named)

    def instance(self, kind: type) -> Node | None:
        """A call that makes an object of this class of the project's, or a member of this enum."""
        if issubclass(kind, enum.Enum):
            return self._names.of(self._chance.choice(list(kind))) if len(kind) else None
        kinds = [
            x for x in self._classes.values() if kind in x.__mro__ and not inspect.isabstract(x)
        ]
        if not kinds or self._depth >= _MOST_DEPTH:
            return None
        return self.call_of(self._chance.choice(kinds))

    def call_of(self, thing: Any) -> Node | None:
        self._depth += 1
        try:
            name = self._names.of(thing)
            return name and self.filled(program.call(name, signatures.key_of(thing)), thing)
        finally:
            self._depth -= 1

    def _name_for(self, taken: Taken, key: str) -> str:
        if taken.kind is not Parameter.VAR_KEYWORD:
            return MANY if taken.variable else taken.name
        known = {each.name for each in self._habits.signatures[key]} | {MANY}
        used = [name for owner, name in self._habits.pools if owner == key and name not in known]
        return self._chance.choice(used or ["a", "b"])

    def _of_sort(self, sort: str, allowed: set[str], key: str, parameter: str) -> Node | None:
        if sort in _COLLECTIONS:
            node = Node(Kind.COLLECTION, sort)
            for _ in range(self._chance.randrange(4) if self._depth < _MOST_DEPTH else 0):
                node = self._grown(node, key, parameter)
            return node
        if sort not in _EXAMPLES:
            return self.instance(self._classes[sort])
        example = _EXAMPLES[sort]
        new = self._scalars.changed(example, self.others, "float" in allowed, EXTREME in allowed)
        return program.value(example if literals.plain(new) is literals.NOT_PLAIN else new)

    def _collection(self, node: Node, key: str, parameter: str) -> Node:
        chance, width = self._chance, 2 if node.data == "dict" else 1
        items = [node.parts[at : at + width] for at in range(0, len(node.parts), width)]
        way = chance.randrange(8)
        if not items or (way < 4 and len(items) < _MOST_ITEMS):
            return self._grown(node, key, parameter)
        if way < 6:
            del items[chance.randrange(len(items))]
        elif way < 7:
            chance.shuffle(items)
        else:
            items = []
        return node._replace(parts=tuple(part for item in items for part in item))

    def _grown(self, node: Node, key: str, parameter: str) -> Node:
        chance, width = self._chance, 2 if node.data == "dict" else 1
        pool = self._habits.pools.get((key, parameter), ())
        donors = [node] if node.parts else [x for x in pool if x[:2] == node[:2] and x.parts]
        allowed = self._habits.allowed(key, parameter)
        self._depth += 1
        if donors:
            parts = chance.choice(donors).parts
            at = chance.randrange(0, len(parts), width)
            item = list(parts[at : at + width])
            if item[0].kind is Kind.VALUE and chance.random() < 0.7:
                item[0] = self.changed(item[0], key, parameter)
        else:
            sorts = sorted(x for x in allowed - {"None"} if x in _EXAMPLES or x in self._classes)
            made = [
                self._of_sort(chance.choice(sorts or ["int"]), allowed, key, parameter)
                for _ in range(width)
            ]
            item = [each or program.value(1) for each in made]
        self._depth -= 1
        at = chance.randint(0, len(node.parts) // width) * width
        return node._replace(parts=(*node.parts[:at], *item, *node.parts[at:]))

    def _sibling(self, node: Node) -> Node | None:
        try:
            thing = resolve(*node.data)
        except (ImportError, AttributeError):
            return None
        return self.instance(type(thing)) if isinstance(thing, enum.Enum) else None
