"""Moving one number of a program until the two sides of a comparison meet."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from . import literals, program
from .habits import Habits
from .program import Kind, Program, Slot
from .scalars import as_type, resized, tidy
from .vary import MOST_TIMES

_MOST_HALVINGS, _MOST_LEAPS = 40, 14
_LONGEST, _MOST_ITEMS = 5000, 200


class Dial(NamedTuple):
    at: Any
    whole: bool
    turned: Callable[[Any], Program]
    """Raises ArithmeticError or ValueError for a number that will not do."""


def pauses(given: Program) -> Iterator[Dial]:
    """The length of a wait before each call of a method, if the program has no wait to turn."""

    def waiting(at: int, seconds: float) -> Program:
        pause = program.Step(given.next_id(), program.wait(seconds))
        return given.with_steps([*given.steps[:at], pause, *given.steps[at:]])

    if all(step.node.kind is not Kind.WAIT for step in given.steps):
        for at, step in enumerate(given.steps):
            if step.node.kind is Kind.CALL and program.receiver(step.node) is not None:
                yield Dial(1, False, functools.partial(waiting, at))


def dials(given: Program, habits: Habits) -> Iterator[Dial]:
    """Its numbers, times and lengths, and how often it repeats each call."""
    for slot in program.slots(given):
        waits = given.steps[slot.path[0]].node.kind is Kind.WAIT
        if dial := _dial(given, slot, waits or "float" in habits.allowed(slot.key, slot.parameter)):
            yield dial
    for index, step in enumerate(given.steps):
        if step.node.kind is Kind.CALL and program.receiver(step.node) is not None:
            yield Dial(0, True, lambda times, at=index: _repeated(given, at, times))  # type: ignore[misc]


def steer(dial: Dial, gap_of: Callable[[Program], float | None]) -> None:
    """`gap_of` runs each program, and gives None if the comparison is not reached."""
    known: dict[Any, float | None] = {}

    def gap(at: Any) -> float | None:
        at = round(at) if dial.whole else tidy(at)
        if at not in known:
            try:
                turned = dial.turned(at)
            except (ArithmeticError, ValueError):
                return None
            known[at] = gap_of(turned)
        return known[at]

    try:
        edge = _meet(dial.at, gap, dial.whole)
        if edge is not None:
            for beside in (1, -1, *(() if dial.whole else (1e-3, -1e-3, 1e-6, -1e-6))):
                gap(edge + beside)
            gap(edge * 1.25)
    except OverflowError:
        return


def _meet(start: Any, gap: Callable[[Any], float | None], whole: bool) -> Any:
    first = gap(start)
    if not first:
        return None if first is None else start
    step = max(abs(start) / 8, 1) if whole or not start else abs(start) / 8
    near = [(start + step, gap(start + step)), (start - step, gap(start - step))]
    for there, other in near:
        if other is not None and other != first:
            guess = start - first * (there - start) / (other - first)
            if (found := gap(guess)) == 0:
                return round(guess) if whole else tidy(guess)
            if found is not None and found * first < 0:
                return _bisect(start, guess, gap, whole)
            break
    for leap in (
        lambda x, n: x * 3**n if x else 3**n,
        lambda x, n: x / 3**n,
        lambda x, n: -abs(x) - 3**n,
    ):
        here, last = start, first
        for count in range(1, _MOST_LEAPS):
            there = leap(here, count)  # type: ignore[no-untyped-call]
            there = round(there) if whole else there
            now = gap(there)
            if now is None or now * first <= 0:
                if (edge := _bisect(here, there, gap, whole)) is not None:
                    return edge
                break
            if abs(now) > abs(last) or (count > 3 and now == first) or there == here:
                break
            here, last = there, now
    return None


def _bisect(inside: Any, outside: Any, gap: Callable[[Any], float | None], whole: bool) -> Any:
    """From `inside`, the gap changes its sign or is lost on the way to `outside`."""
    side = gap(inside) or 0
    for turn in range(_MOST_HALVINGS):
        if gap(outside) == 0:
            break
        middle = _roundest(min(inside, outside), max(inside, outside), whole)
        if middle is None or (turn > 8 and gap(outside) is None):
            break
        found = gap(middle)
        if found is not None and found * side > 0:
            inside = middle
        else:
            outside = middle
    return None if gap(outside) is None else outside


def _roundest(low: Any, high: Any, whole: bool) -> Any:
    """A number with few digits near the middle of the two, if there is room for one."""
    if high - low <= (1 if whole else abs(high) * 1e-9):
        return None
    if low < 0 < high:
        return 0
    small, large = sorted([abs(low), abs(high)])
    if large > 100 * small > 0:
        power = 10 ** round((math.log10(small) + math.log10(large)) / 2)
        return power if high > 0 else -power
    digits = -math.floor(math.log10(high - low)) - 1
    for places in range(digits, digits + 3):
        middle = round((low + high) // 2 if whole else (low + high) / 2, places)
        if abs(middle - (low + high) / 2) < (high - low) * 0.4:
            return middle
    return None


def _dial(given: Program, slot: Slot, fractions: bool) -> Dial | None:
    node, old = slot.node, slot.node.data

    def dial(at: Any, whole: bool, make: Callable[[Any], Any]) -> Dial:
        return Dial(at, whole, lambda x: program.replaced(given, slot.path, program.value(make(x))))

    if node.kind is Kind.COLLECTION and node.parts and old in ("list", "tuple"):

        def longer(length: int) -> Program:
            parts = resized(node.parts, _length(length, _MOST_ITEMS))
            return program.replaced(given, slot.path, node._replace(parts=parts))

        return Dial(len(node.parts), True, longer)
    if node.kind is not Kind.VALUE:
        return None
    if literals.is_number(old) and literals.is_finite(old):
        fractions |= type(old) is not int
        return dial(
            float(old) if fractions else old,
            not fractions,
            lambda x: as_type(x, type(old), fractions),
        )
    if type(old) in (str, bytes):
        return dial(len(old), True, lambda x: resized(old, _length(x, _LONGEST)))
    if type(old) is timedelta:
        return dial(old.total_seconds(), False, lambda x: timedelta(seconds=x))
    if type(old) is datetime:
        return dial(0, False, lambda x: old + timedelta(seconds=x))
    return dial(0, True, lambda x: old + timedelta(days=x)) if type(old) is date else None


def _length(length: int, most: int) -> int:
    if not 0 <= length <= most:
        raise ValueError(length)
    return length


def _repeated(given: Program, index: int, times: int) -> Program:
    steps = given.steps
    more = [steps[index]._replace(id=given.next_id(), times=times)] * bool(
        _length(times, MOST_TIMES)
    )
    return given._replace(steps=(*steps[:index], *more, *steps[index:]))
