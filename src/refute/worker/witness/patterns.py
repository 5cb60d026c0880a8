"""Making up a string that a regular expression matches."""

from __future__ import annotations

import importlib
import random
import sys
import warnings
from typing import Any

_parser: Any = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
_OF_CATEGORY = {
    "DIGIT": "0159",
    "WORD": "abeZ1_",
    "SPACE": " \t",
    "NOT_DIGIT": "a-",
    "NOT_WORD": "- .",
}
_ORDINARY = "abest1 -_"
_LONGEST = 200


def example(pattern: str, chance: random.Random) -> str | None:
    """None if it is no pattern. It may not match one that looks ahead or behind."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _sequence(_parser.parse(pattern), chance, {})
    except (_parser.error, RecursionError, OverflowError):
        return None


def _sequence(parts: Any, chance: random.Random, groups: dict[int, str]) -> str:
    return "".join(_one(str(kind), given, chance, groups) for kind, given in parts)[:_LONGEST]


def _one(kind: str, given: Any, chance: random.Random, groups: dict[int, str]) -> str:
    if kind == "LITERAL":
        return chr(given)
    if kind in ("ANY", "NOT_LITERAL"):
        return chance.choice([each for each in _ORDINARY if ord(each) != given])
    if kind == "RANGE":
        return chr(chance.choice([*given, chance.randint(*given)]))
    if kind == "CATEGORY":
        return chance.choice(_OF_CATEGORY.get(str(given).removeprefix("CATEGORY_"), "ab"))
    if kind == "IN" and str(given[0][0]) == "NEGATE":
        barred = {x for _ in range(20) for x in _sequence(given[1:], chance, groups)}
        barred |= {
            x for k, r in given if str(k) == "RANGE" for x in _ORDINARY if r[0] <= ord(x) <= r[1]
        }
        return chance.choice([each for each in _ORDINARY if each not in barred] or ["~"])
    if kind == "IN":
        return _sequence([chance.choice(given)], chance, groups)
    if kind == "BRANCH":
        return _sequence(chance.choice(given[1]), chance, groups)
    if kind == "SUBPATTERN":
        groups[given[0]] = _sequence(given[-1], chance, groups)
        return groups[given[0]]
    if kind.endswith("_REPEAT"):
        least, most, inner = given
        times = chance.choice([least, min(least + 1, most), min(least + 2, most), most % _LONGEST])
        times = min(max(times, least), least + 3 if most > _LONGEST else most, _LONGEST)
        return "".join(_sequence(inner, chance, groups) for _ in range(times))
    return groups.get(given, "") if kind == "GROUPREF" else ""
