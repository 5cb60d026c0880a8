"""What a caller can see of a result, and the assertions that would pin it."""

from __future__ import annotations

import dataclasses
import enum
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, MappingView
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from . import literals
from .held import held_by

_MOST_ITEMS, _MOST_DEPTH = 120, 4
_SHORT, _LONGEST = 80, 1500
_BRACKETS = {"list": "[{}]", "tuple": "({})", "dict": "{{{}}}", "set": "{{{}}}"}
_ORDERED = ("list", "sequence")
_ROUNDING = 1e-12


class Shape(NamedTuple):
    """Stands for whatever is not a plain value. Equal shapes look alike to a test."""

    kind: str
    name: str = ""
    items: tuple[tuple[Any, Any], ...] = ()
    """Each with its index, key or attribute."""
    size: int = 0


class Fact(NamedTuple):
    """`assert {before}result{after} {relation} {expected}`."""

    before: str
    after: str
    relation: str
    expected: str


NAN = Shape("nan")


def describe(thing: Any, ours: Callable[[type], bool], depth: int = 0) -> Any:
    """A plain value, or a Shape. The attributes of a class that `ours` accepts are looked at."""
    kind = type(thing)
    if kind in literals.SIMPLE:
        return thing
    if (plain := literals.plain(thing)) is not literals.NOT_PLAIN:
        return plain if plain == plain else NAN
    if isinstance(thing, enum.Enum):
        return Shape("enum", str(thing.name))
    if isinstance(thing, str | PurePath):
        return Shape("text", str(thing))
    if depth >= _MOST_DEPTH:
        return Shape("object", kind.__name__)
    depth += 1
    if isinstance(thing, dict):
        pairs = list(dict.items(thing))[:_MOST_ITEMS]
        items = [(describe(key, ours, depth), describe(each, ours, depth)) for key, each in pairs]
        return Shape("dict", "", tuple(sorted(items, key=_by_key)), dict.__len__(thing))
    if isinstance(thing, list | tuple | deque | set | frozenset | bytearray | MappingView):
        name = next((x.__name__ for x in (list, tuple) if isinstance(thing, x)), "sequence")
        whole = list(cast("Iterable[Any]", thing))
        parts = [describe(each, ours, depth) for each in whole[:_MOST_ITEMS]]
        if isinstance(thing, set | frozenset):
            name, parts = "set", sorted(parts, key=repr)
        return Shape(name, "", tuple(enumerate(parts)), len(whole))
    if not (ours(kind) or kind is SimpleNamespace or dataclasses.is_dataclass(kind)):
        return Shape("object", "_" if callable(thing) else kind.__name__)
    public = sorted((name, each) for name, each in held_by(thing).items() if name[:1] != "_")
    return Shape("object", kind.__name__, tuple((x, describe(y, ours, depth)) for x, y in public))


def _by_key(pair: tuple[Any, Any]) -> str:
    return repr(pair[0])


def written(seen: Any) -> str | None:
    """Source text that equals it, if there is any."""
    if not isinstance(seen, Shape):
        return literals.source(seen)
    if seen.kind not in _BRACKETS or seen.size != len(seen.items):
        return None
    parts = []
    for key, each in seen.items:
        pair = [written(key), written(each)] if seen.kind == "dict" else [written(each)]
        if None in pair:
            return None
        parts.append(": ".join(filter(None, pair)))
    if seen.kind == "set" and not parts:
        return "set()"
    return _BRACKETS[seen.kind].format(", ".join(parts) + "," * (seen[::3] == ("tuple", 1)))


def in_words(seen: Any) -> str:
    if (text := written(seen)) is not None:
        return text
    if seen.kind in ("enum", "text", "nan"):
        return str(seen.name or seen.kind)
    return "an object" if seen.name[:1] == "_" else with_article(seen.name or seen.kind)


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeio' else 'a'} {noun}"


def facts(seen: Any) -> dict[tuple[str, str], tuple[Fact, Any]]:
    """By what each looks at, with the value there. The most readable comes first."""
    return {fact[:2]: (fact, part) for fact, part in _facts(seen, "", "")}


def differing(ours: Any, theirs: Any) -> Iterator[tuple[Fact, str]]:
    """The facts of `ours` that do not hold of `theirs`, each with what is there instead."""
    others = facts(theirs)
    for place, (fact, part) in facts(ours).items():
        if place not in others:
            if fact.relation != "is not" or theirs is None:
                yield fact, in_words(theirs) if place == ("", "") else "something else"
        elif fact.relation == "is not":
            if others[place][1] is None:
                yield fact, "None"
        elif not _alike(part, others[place][1]):
            yield fact, in_words(others[place][1])


def _facts(seen: Any, before: str, after: str) -> Iterator[tuple[Fact, Any]]:
    text = written(seen)
    relation = "is" if text in ("None", "True", "False") else "=="
    whole = [(Fact(before, after, relation, text), seen)] if text and len(text) < _LONGEST else []
    if not isinstance(seen, Shape) or (text and len(text) <= _SHORT):
        yield from whole
        whole = []
    if not isinstance(seen, Shape):
        return
    if seen.kind == "nan":
        yield Fact(f"math.isnan({before}", f"{after})", "is", "True"), True
    elif seen.kind == "enum":
        yield from _facts(seen.name, before, f"{after}.name")
    elif seen.kind == "text":
        yield from _facts(seen.name, f"str({before}", f"{after})")
    elif seen.kind == "object":
        for name, each in seen.items:
            yield from _facts(each, before, f"{after}.{name}")
        yield Fact(before, after, "is not", "None"), seen
        if seen.name[:1] != "_":
            yield from _facts(seen.name, f"type({before}", f"{after}).__name__")
    elif seen.kind == "sequence":
        yield from _facts(seen._replace(kind="list"), f"list({before}", f"{after})")
    else:
        yield from _facts(seen.size, f"len({before}", f"{after})")
        for key, each in seen.items if seen.kind != "set" else ():
            if (index := written(key)) is not None:
                yield from _facts(each, before, f"{after}[{index}]")
        yield from whole


def _alike(ours: Any, theirs: Any) -> bool:
    """Equal, or apart only by the rounding of floats."""
    if ours == theirs:
        return True
    if float in (type(ours), type(theirs)) and {type(ours), type(theirs)} <= {int, float}:
        return math.isclose(ours, theirs, rel_tol=_ROUNDING)
    return (
        isinstance(ours, Shape)
        and isinstance(theirs, Shape)
        and (ours.kind, ours.name, ours.size) == (theirs.kind, theirs.name, theirs.size)
        and [key for key, _ in ours.items] == [key for key, _ in theirs.items]
        and all(_alike(a, b) for (_, a), (_, b) in zip(ours.items, theirs.items, strict=True))
    )


def is_reordering(ours: Any, theirs: Any) -> bool:
    if not (isinstance(ours, Shape) and isinstance(theirs, Shape) and ours.kind in _ORDERED):
        return False
    mine, others = (sorted(repr(each) for _, each in shape.items) for shape in (ours, theirs))
    return ours.size > 1 and mine == others
