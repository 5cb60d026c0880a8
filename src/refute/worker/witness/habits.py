"""What the tests pass for each parameter, and so what would be an odd thing to pass."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from . import literals, program
from .observe import with_article
from .program import Kind, Node, Program, Slot
from .signatures import MANY, Parameter, Taken

NEGATIVE, NOT_FINITE, EXTREME = "a negative number", "NaN or infinity", "an extreme number"
_MOST_POOLED, _LARGEST_NODE = 80, 30
_HUGE, _TINY = 1e12, 1e-7
_ANYTHING = {"Any", "object", "Hashable"}
_IMPLIED = {
    "float": {"int"},
    "Decimal": {"int"},
    "datetime": {"date"},
    **dict.fromkeys(("Number", "Real", "SupportsFloat"), frozenset({"int", "float"})),
    **dict.fromkeys(("Iterable", "Sequence", "Collection"), frozenset({"list", "tuple"})),
    **dict.fromkeys(("Mapping", "MutableMapping", "Dict"), frozenset({"dict"})),
    **{word: {word.lower()} for word in ("List", "Tuple", "Set")},
    "AnyStr": {"str", "bytes"},
}
_FORMAT = re.compile(r"%[-+#\d.]*[a-zA-Z]|\{\w*(:[^{}]*)?\}")
_COLLECTIONS = {"list", "tuple", "set", "frozenset", "dict"}
# A line that speaks of such values is meant to be given them.
_SPOKEN_OF = {
    NEGATIVE: r"abs\(|[<>]=? *0(?![.\d])|(?<![.\d])0 *[<>]|max\(0|, 0\)|[(<>=,] *-\d",
    NOT_FINITE: r"isnan|isinf|isfinite|\bnan\b|\binf\b",
    EXTREME: r"\d{12}|\de-?\d|\*\*",
    "None": r"is (not )?None",
}


class Habits:
    def __init__(self, signatures: dict[str, list[Taken]], line: str = "") -> None:
        """`line` is the mutated statement."""
        self.pools: dict[tuple[str, str], list[Node]] = defaultdict(list)
        """By what is called and its parameter. With no callable, by the parameter alone."""
        self.calls: dict[str, list[Node]] = defaultdict(list)
        """Each stands alone, apart from the object whose method it calls."""
        self.signatures = signatures
        self._sorts: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._allowed: dict[tuple[str, str], set[str]] = {}
        self._spoken = {sort for sort, pattern in _SPOKEN_OF.items() if re.search(pattern, line)}

    def learn(self, seed: Program, results: Mapping[int, Any]) -> None:
        """`results` are those of its steps, if it was run."""
        self._allowed.clear()
        alone: dict[int, Node] = {}
        for step in seed.steps:
            given = literals.plain(results.get(step.id, literals.NOT_PLAIN))
            whole = _standing_alone(step.node, alone)
            if given is not literals.NOT_PLAIN:
                alone[step.id] = program.value(given)
            elif whole and sum(1 for _ in program.walk(whole)) < _LARGEST_NODE:
                alone[step.id] = whole
            if step.node.kind is Kind.CALL:
                rest = [_standing_alone(part, alone) for part in step.node.parts[1:]]
                own = alone.get(step.id) if program.receiver(step.node) is None else None
                if all(rest):
                    call = step.node._replace(parts=(step.node.parts[0], *filter(None, rest)))
                    _pool(self.calls[step.node.data.key], own if own and own.parts else call)
        for slot in program.slots(seed):
            node = _standing_alone(slot.node, alone)
            for place in ((slot.key, slot.parameter), ("", slot.parameter)) if node else ():
                assert node is not None
                self._sorts[place] |= sorts_of(node)
                if _is_argument(seed, slot):
                    _pool(self.pools[place], node)

    def taken(self, key: str, parameter: str) -> Taken | None:
        wanted = Parameter.VAR_POSITIONAL if parameter == MANY else None
        found = (x for x in self.signatures.get(key, ()) if parameter == x.name or x.kind is wanted)
        return next(found, None)

    def allowed(self, key: str, parameter: str) -> set[str]:
        """The sorts of value that it is usual to pass."""
        if (key, parameter) not in self._allowed:
            taken = self.taken(key, parameter)
            found = self._sorts[key, parameter] | (taken.words if taken else set())
            if taken and (default := literals.plain(taken.default)) is not literals.NOT_PLAIN:
                found |= sorts_of(program.value(default))
            if not found - {"None"}:
                found |= self._sorts["", parameter]
            if found & _ANYTHING or (found & _COLLECTIONS and not found & {"int", "str", "float"}):
                found |= {"int", "str"}
            found = found.union(*(_IMPLIED.get(word, ()) for word in found))
            self._allowed[key, parameter] = found | self._spoken
        return self._allowed[key, parameter]

    def oddity(self, given: Program) -> str:
        """What is odd about it, if anything."""
        for slot in program.slots(given):
            if given.steps[slot.path[0]].node.kind is Kind.WAIT:
                if slot.node.data < 0:
                    return "a clock that runs backward"
            elif odd := sorts_of(slot.node) - self.allowed(slot.key, slot.parameter):
                what = min(odd, key=lambda sort: (" " not in sort, sort))
                name = "an argument" if slot.parameter == MANY else slot.parameter
                return f"{what if ' ' in what or what == 'None' else with_article(what)} for {name}"
            elif _is_argument(given, slot) and self._is_no_collection(slot):
                return f"{with_article(type(slot.node.data).__name__)} for {slot.parameter}"
            elif self._is_a_broken_format(slot):
                return f"a made-up format for {slot.parameter}"
        return ""

    def is_degenerate(self, given: Program) -> bool:
        """Whether it makes an object with a zero that no test passes, and then uses that object."""
        used = {program.receiver(step.node) for step in given.steps}
        return any(
            slot.node == program.value(0)
            and slot.node.data is not False
            and given.steps[slot.path[0]].id in used
            and slot.node not in self.pools.get((slot.key, slot.parameter), ())
            for slot in program.slots(given)
        )

    def _is_no_collection(self, slot: Slot) -> bool:
        """What may be an item of a bare `list` or `dict` may not stand in its place."""
        taken = self.taken(slot.key, slot.parameter)
        words = taken.words - {"None"} if taken and not taken.variable else set()
        if slot.node.kind is not Kind.VALUE or type(slot.node.data) not in (int, str):
            return False
        tested = any(x.kind is Kind.VALUE for x in self.pools.get((slot.key, slot.parameter), ()))
        return bool(words) and words <= _COLLECTIONS and not tested

    def _is_a_broken_format(self, slot: Slot) -> bool:
        """Where every known value is a format, one may differ from them only in its digits."""
        if slot.node.kind is not Kind.VALUE or type(slot.node.data) is not str:
            return False
        taken = self.taken(slot.key, slot.parameter)
        known = [each.data for each in self.pools.get((slot.key, slot.parameter), ())]
        known = [each for each in [*known, taken and taken.default] if type(each) is str]
        formats = bool(known) and all(map(_FORMAT.search, known))
        return formats and _skeleton(slot.node.data) not in map(_skeleton, known)


def _skeleton(text: str) -> str:
    return re.sub(r"\d", "0", text)


def sorts_of(node: Node) -> set[str]:
    if node.kind is Kind.COLLECTION:
        return {node.data}
    if node.kind is not Kind.VALUE:
        return set()
    thing = node.data
    found = {"None" if thing is None else type(thing).__name__}
    number = thing.total_seconds() if isinstance(thing, timedelta) else thing
    if literals.is_number(number):
        if not literals.is_finite(number):
            return found | {NOT_FINITE}
        found |= {NEGATIVE} if number < 0 else set()
        found |= {EXTREME} if number and not _TINY < abs(number) < _HUGE else set()
    return found


def _is_argument(seed: Program, slot: Slot) -> bool:
    """As against an item of one."""
    node = seed.steps[slot.path[0]].node
    for index in slot.path[1:-1]:
        node = node.parts[index]
    return len(slot.path) > 1 and node.kind is not Kind.COLLECTION


def _standing_alone(node: Node, alone: Mapping[int, Node]) -> Node | None:
    if node.kind is Kind.RESULT:
        return alone.get(node.data)
    if not node.parts:
        return node
    parts = [_standing_alone(part, alone) for part in node.parts]
    return node._replace(parts=tuple(filter(None, parts))) if all(parts) else None


def _pool(pool: list[Node], node: Node) -> None:
    same = (each for each in pool if each == node and type(each.data) is type(node.data))
    if len(pool) < _MOST_POOLED and not any(same):
        pool.append(node)
