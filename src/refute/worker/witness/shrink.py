"""Making a program that shows something as short and as plain as it can be."""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any

from . import literals, program
from .habits import Habits, sorts_of
from .program import Kind, Node, Program, Slot, Step
from .scalars import as_type
from .vary import without_an_argument

_MOST_TRIES, _MOST_USUAL = 400, 12
_SHORT_ENOUGH = 12


def shrink(given: Program, still_shows: Callable[[Program], bool], habits: Habits) -> Program:
    tried = {given}
    while len(tried) < _MOST_TRIES:
        for smaller in _smaller(given, habits):
            if smaller.steps and smaller not in tried and len(tried) < _MOST_TRIES:
                tried.add(smaller)
                if still_shows(smaller):
                    given = smaller
                    break
        else:
            break
    return given


def _smaller(given: Program, habits: Habits) -> Iterator[Program]:
    steps = given.steps
    if len((folded := _folded(given)).steps) < len(steps):
        yield folded
    for size in sorted({len(steps) // 2, len(steps) // 4, 2, 1} - {0}, reverse=True):
        for at in range(0, len(steps) - size + 1, 1 if size < 3 else size):
            yield given.with_steps([*steps[:at], *steps[at + size :]])
    for index, step in enumerate(steps):
        for times in (1, step.times // 2, step.times - 1) if step.times > 1 else ():
            yield given.with_steps(
                [*steps[:index], step._replace(times=times), *steps[index + 1 :]]
            )
        if step.node.kind is Kind.TOGETHER and step.node.data is None:
            yield program.replaced(given, (index,), step.node.parts[0])
        if index and step.node.kind is steps[index - 1].node.kind is Kind.WAIT:
            both = program.wait(step.node.parts[0].data + steps[index - 1].node.parts[0].data)
            yield given.with_steps(
                [*steps[: index - 1], step._replace(node=both), *steps[index + 1 :]]
            )
    if given.in_loop:
        yield given._replace(in_loop=False)
    slots = program.slots(given)[::-1]
    places = [((i,), step.node) for i, step in enumerate(steps)] + [x[:2] for x in slots]
    for path, node in places:
        for lighter in without_an_argument(node, habits) if node.kind is Kind.CALL else ():
            yield program.replaced(given, path, lighter)
    yield from _with_a_shorter_stem(given, slots)
    for slot in slots:
        pool = habits.pools.get((slot.key, slot.parameter), [])
        alike = [x for x in slots if x.node == slot.node and slot.node.kind is Kind.VALUE]
        for plainer in _plainer(slot.node, pool):
            yield program.replaced(given, slot.path, plainer)
            if len(alike) > 1:
                changed = given
                for each in alike:
                    changed = program.replaced(changed, each.path, plainer)
                yield changed


def _folded(given: Program) -> Program:
    """With a loop for each run of like calls, whose arguments are then made in place."""
    uses = Counter(need for step in given.steps for need in program.needs(step.node))
    steps: list[Step] = []
    for step in given.steps:
        node = step.node
        while steps and uses[steps[-1].id] == 1 and program.result(steps[-1].id) in node.parts[1:]:
            made = steps.pop()
            parts = (made.node if x == program.result(made.id) else x for x in node.parts)
            node = node._replace(parts=tuple(parts))
        steps.append(step._replace(node=node))
    folded: list[Step] = []
    for _, group in itertools.groupby(steps[:-1], lambda x: (x.node, uses[x.id] and x.id + 1)):
        alike = list(group)
        times = sum(step.times for step in alike)
        folded += [alike[0]._replace(times=times)] if times > 2 else alike
    return given.with_steps([*folded, steps[-1]]) if len(folded) < len(steps) - 1 else given


def _with_a_shorter_stem(given: Program, slots: list[Slot]) -> Iterator[Program]:
    """Keys that differ only in their case or spacing have to change together."""
    texts = [slot for slot in slots if slot.node.kind is Kind.VALUE and type(slot.node.data) is str]
    for stem in sorted({slot.node.data.strip().lower() for slot in texts}):
        alike = [slot for slot in texts if slot.node.data.strip().lower() == stem]
        if len({slot.node for slot in alike}) > 1 and not (stem.isalpha() and len(stem) < 8):
            changed = given
            for slot in alike:
                old = slot.node.data
                new = old.replace(old.strip() or old, "key" if old == old.lower() else "Key")
                changed = program.replaced(changed, slot.path, program.value(new))
            yield changed


def _plainer(node: Node, pool: list[Node]) -> Iterator[Node]:
    """What the tests themselves pass reads best, so it is left alone unless it is long."""
    if node.kind is Kind.COLLECTION:
        width, parts = 2 if node.data == "dict" else 1, node.parts
        for size in sorted({len(parts) // (2 * width) * width, width} - {0}, reverse=True):
            for at in range(0, len(parts), size):
                yield node._replace(parts=parts[:at] + parts[at + size :])
    if node.kind in (Kind.RESULT, Kind.CALL):
        yield from [each for each in pool if not each.parts][:2]
    if node.kind is not Kind.VALUE:
        return
    if type(node.data) in (str, bytes):
        texts = [each.data for each in pool if each.kind is Kind.VALUE]
        yield from map(program.value, _plainer_texts(node.data, texts))
    elif node not in pool:
        usual = [x for x in pool if x.kind is Kind.VALUE and type(x.data) is type(node.data)]
        yield from sorted(filter(_is_positive, usual), key=lambda x: len(literals.source(x.data)))[
            :2
        ]
        yield from map(program.value, _values(node.data))


def _is_positive(node: Node) -> bool:
    return sorts_of(node) == {type(node.data).__name__} and bool(node.data)


def _plainer_texts(old: Any, pool: list[Any]) -> list[Any]:
    """Those that look more like something a person would pass, the most like it first."""
    usual = [each for each in pool if type(each) is type(old)]
    words = sorted((each for each in usual if each.isalpha()), key=_strangeness)[:2]
    found = [*usual[:_MOST_USUAL], old.lower(), old.capitalize(), old.upper(), old.strip()]
    found += [x for word in words for x in (word + old, old + word, word + old + words[-1])]
    for size in sorted({len(old) // 2, len(old) // 4, 1} - {0, len(old)}, reverse=True):
        starts = range(0, len(old), size) if len(old) // size <= 2 * _SHORT_ENOUGH else ()
        found += [old[:at] + old[at + size :] for at in starts]

    def cost(text: Any) -> float:
        return _strangeness(text) - 6 * (text in usual)

    return sorted((each for each in dict.fromkeys(found) if cost(each) < cost(old)), key=cost)


def _strangeness(text: Any) -> float:
    text = text.decode("latin-1") if isinstance(text, bytes) else text
    signs = sum(not each.isalnum() for each in text) + len(re.findall(r"[\W_]{2}|^\W|\W$", text))
    capitals = len(re.findall(r"[A-Z]", text)) * (0.1 if text.isupper() or text.istitle() else 1)
    return (
        len(text) / 10 + max(len(text) - _SHORT_ENOUGH, 0) + 2 * (len(text) < 3) + signs + capitals
    )


def _values(old: Any) -> Iterator[Any]:
    if literals.is_number(old) and literals.is_finite(old):
        yield from (as_type(each, type(old), type(old) is not int) for each in _numbers(old))
    elif isinstance(old, timedelta):
        seconds = old.total_seconds()
        for unit in (86400, 3600, 60, 1):
            counts = [*_numbers(seconds / unit), seconds // unit, -(-seconds // unit)]
            whole = [each for each in counts if each == int(each) or unit == 1]
            yield from (timedelta(seconds=each * unit) for each in whole)
            if not seconds % unit:
                break
    elif isinstance(old, datetime):
        for fields in (("hour", "minute", "second", "microsecond"), ("microsecond",)):
            yield old.replace(**dict.fromkeys(fields, 0))  # type: ignore[arg-type]


def _numbers(old: Any) -> Iterator[float]:
    """Smaller ones, or as large with fewer digits."""
    if old < 0:
        yield -old
    yield from (each for each in (1, 2, 10, 100) if each < abs(old) or abs(old) < 1)
    size = math.floor(math.log10(abs(old))) if old else 0
    for digits in range(1, 7):
        for towards in (math.floor, math.ceil):
            rounded = float(
                f"{towards(float(old) / 10.0 ** (size - digits + 1))}e{size - digits + 1}"
            )
            if rounded == float(old):
                return
            yield rounded
