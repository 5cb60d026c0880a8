"""A program much like another: a value changed, a call added or dropped, the clock moved on."""

from __future__ import annotations

import contextlib
import math
import random
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from . import members, program
from .arguments import Arguments
from .habits import Habits
from .program import Kind, Node, Program, Slot, Step
from .scalars import Scalars, tidy
from .signatures import MANY

MOST_STEPS, MOST_TIMES = 30, 1100


class Entry(NamedTuple):
    """A program that has been run on the original."""

    program: Program
    types: Mapping[int, type]
    """Of each step's result."""
    timed: bool
    """It has a clock, or reads one."""


class Vary:
    def __init__(
        self,
        chance: random.Random,
        habits: Habits,
        scalars: Scalars,
        arguments: Arguments,
        ours: Callable[[type], bool],
    ) -> None:
        self.setters: list[Node] = []
        """Calls that change what the project's modules hold."""
        self.relatives: Sequence[Entry] = ()
        """Programs to take steps from."""
        self.method = ""
        """The name of the mutated function."""
        self._chance, self._habits, self._scalars = chance, habits, scalars
        self._arguments, self._ours = arguments, ours

    def of(self, entry: Entry) -> Program:
        chance, given = self._chance, entry.program
        self._entry = entry
        self._objects = [step for step, kind in entry.types.items() if self._ours(kind)]
        self._slots = program.slots(given)
        self._arguments.others = [x.node.data for x in self._slots if x.node.kind is Kind.VALUE]
        several, objects = len(given.steps) > 1, bool(self._objects)
        ways = {
            self._change: 10,
            self._add_argument: 2,
            self._drop_argument: 1,
            self._add_call: 7 * objects,
            self._call_again: 3 if objects or several else 0.3,
            self._wander: 3 * objects,
            self._split_wait: 2 * entry.timed,
            self._wait: 4 * entry.timed,
            self._drop_steps: 2 * several,
            self._repeat: 0.3 * objects,
            self._set_up: 1.5 * bool(self.setters),
            self._borrow: 1 if objects else 0.5,
            self._disturb: 0.5 * several,
            self._at_once: 1.5 * given.in_loop,
        }
        for way in chance.choices(
            list(ways), list(ways.values()), k=chance.choice([1, 1, 2, 2, 3, 4])
        ):
            new = way(given)
            if new is not given and (new := new.with_steps(new.steps[:MOST_STEPS])).steps:
                given = new
                self._slots = program.slots(given)
        return given

    def _change(self, given: Program) -> Program:
        chance = self._chance
        if not self._slots:
            return self._add_argument(given)
        slot = max(chance.choices(self._slots, k=chance.choice([1, 2])))
        if given.steps[slot.path[0]].node.kind is Kind.WAIT:
            return program.replaced(given, slot.path, program.value(self._seconds()))
        if slot.node.kind is Kind.RESULT and chance.random() < 0.6:
            return given
        earlier = self._earlier(given, slot) if chance.random() < 0.15 else None
        new = earlier or self._arguments.changed(slot.node, slot.key, slot.parameter)
        # A key that is used several times usually has to change everywhere at once.
        alike = [x for x in self._slots if x.node == slot.node and x.parameter == slot.parameter]
        for each in alike if slot.node.kind is Kind.VALUE and chance.random() < 0.25 else [slot]:
            given = program.replaced(given, each.path, new)
        return given

    def _earlier(self, given: Program, slot: Slot) -> Node | None:
        """A value that an earlier step was given, or gave, and that would do for `slot`."""
        allowed = self._habits.allowed(slot.key, slot.parameter)
        found = [
            program.result(step.id)
            for step in given.steps[: slot.path[0]]
            if (kind := self._entry.types.get(step.id)) and kind is not type(None)
            if kind.__name__ in allowed
        ]
        found += [
            each.node
            for each in self._slots
            if each.path[0] < slot.path[0] and each.parameter == slot.parameter
        ]
        return self._chance.choice(found) if found else None

    def _calls(self, given: Program) -> list[tuple[program.Path, Node]]:
        inner = [(slot.path, slot.node) for slot in self._slots]
        outer = [((index,), step.node) for index, step in enumerate(given.steps)]
        return [(path, node) for path, node in [*outer, *inner] if node.kind is Kind.CALL]

    def _add_argument(self, given: Program) -> Program:
        signatures = self._habits.signatures
        calls = [
            (path, node)
            for path, node in self._calls(given)
            if any(not each.required for each in signatures.get(node.data.key, ()))
        ]
        if not calls:
            return given
        path, node = self._chance.choice(calls)
        return program.replaced(given, path, self._arguments.with_another(node))

    def _drop_argument(self, given: Program) -> Program:
        lighter = [
            (path, each)
            for path, node in self._calls(given)
            for each in without_an_argument(node, self._habits)
            if _clocks(each) == _clocks(node)
        ]
        return program.replaced(given, *self._chance.choice(lighter)) if lighter else given

    def _add_call(self, given: Program) -> Program:
        chance = self._chance
        places = {step.id: index for index, step in enumerate(given.steps)}
        if not (present := [step for step in self._objects if step in places]):
            return given
        owner = chance.choice(present)
        kind = self._entry.types[owner]
        methods, properties = members.of(kind)
        if not (methods or properties):
            return given
        wanted = self.method in methods and chance.random() < 0.3
        name = self.method if wanted else chance.choice([*methods, *methods, *properties])
        if name in properties:
            node = program.attribute(program.result(owner), name)
        else:
            node = self._arguments.filled(*members.unfilled(owner, kind, name))
        at = max(chance.randint(places[owner] + 1, len(given.steps)) for _ in range(2))
        given = _inserted(given, at, node)
        self._slots = program.slots(given)
        for slot in [each for each in self._slots if each.path[0] == at and len(each.path) == 2]:
            if chance.random() < 0.6 and (earlier := self._earlier(given, slot)):
                given = program.replaced(given, slot.path, earlier)
        return given

    def _call_again(self, given: Program) -> Program:
        chance = self._chance
        index = chance.randrange(len(given.steps))
        node = given.steps[index].node
        if node.kind is not Kind.CALL:
            return given
        at = chance.choice([index + 1, len(given.steps)])
        given = _inserted(given, at, node)
        own = [slot for slot in program.slots(given) if slot.path[0] == at]
        if own and chance.random() < 0.6:
            slot = chance.choice(own)
            new = self._arguments.changed(slot.node, slot.key, slot.parameter)
            given = program.replaced(given, slot.path, new)
        return given

    def _wander(self, given: Program) -> Program:
        """Several of its own calls again, with some time between them."""
        chance = self._chance
        calls = [x.node for x in given.steps if program.receiver(x.node) is not None]
        for _ in range(chance.randint(2, 7) if calls else 0):
            node = chance.choice(calls)
            if self._entry.timed and chance.random() < 0.35:
                node = program.wait(self._seconds())
            given = _inserted(given, len(given.steps), node)
        return given

    def _wait(self, given: Program) -> Program:
        at = self._chance.randint(1, max(len(given.steps) - 1, 1))
        return _inserted(given, at, program.wait(self._seconds()))

    def _split_wait(self, given: Program) -> Program:
        """With a call in the middle, so that what it leaves is younger than the rest."""
        waits = [at for at, step in enumerate(given.steps) if step.node.kind is Kind.WAIT]
        at = self._chance.choice(waits) if waits else 0
        calls = [x.node for x in given.steps[:at] if program.receiver(x.node) is not None]
        if not calls:
            return given
        half = given.steps[at].node.parts[0].data / 2
        pause = program.wait(int(half) if half == int(half) else half)
        given = _inserted(program.replaced(given, (at,), pause), at, self._chance.choice(calls))
        return _inserted(given, at, pause)

    def _seconds(self) -> Any:
        scalars, others = self._scalars, self._arguments.others
        seconds: Any = 1
        with contextlib.suppress(ArithmeticError):
            spans = [x.total_seconds() if type(x) is timedelta else x for x in others]
            spans = [x for x in spans if type(x) in (int, float) and 0 < x < math.inf]
            way = self._chance.random()
            if spans and way < 0.5:
                share = self._chance.choice([1, 1, 0.5, 0.5, 0.75, 0.25, 1.25, 2])
                seconds = tidy(max(self._chance.choices(spans, k=2)) * share)
            else:
                seconds = (
                    scalars.seconds(1, others) if way > 0.9 else scalars.number(1, spans, True)
                )
        seconds = min(abs(seconds), 10**9) * (-1 if self._chance.random() < 0.04 else 1)
        return int(seconds) if seconds == int(seconds) else seconds

    def _drop_steps(self, given: Program) -> Program:
        chance, steps = self._chance, given.steps
        at = chance.randrange(len(steps))
        end = chance.choice([at + 1, at + 1, chance.randint(at + 1, len(steps)), len(steps)])
        return given.with_steps([*steps[:at], *steps[end:]])

    def _repeat(self, given: Program) -> Program:
        index = self._chance.randrange(len(given.steps))
        step = given.steps[index]
        times = 2
        with contextlib.suppress(ArithmeticError):
            times = int(abs(self._scalars.number(2, self._arguments.others, fractions=False)))
        if program.receiver(step.node) is None or not 1 < times <= MOST_TIMES:
            return given
        return _inserted(given, index, step.node, times)

    def _set_up(self, given: Program) -> Program:
        at = self._chance.choice([0, max(len(given.steps) - 1, 0)])
        return _inserted(given, at, self._chance.choice(self.setters))

    def _borrow(self, given: Program) -> Program:
        """Another program's last steps, on this one's object or with objects of their own."""
        chance = self._chance
        if not self.relatives:
            return given
        other = chance.choice(self.relatives)
        ids = {step.id: given.next_id() + step.id for step in other.program.steps}
        steps = other.program.steps
        ours = [step for step in self._objects if any(step == each.id for each in given.steps)]
        if ours and chance.random() < 0.8:
            owner = chance.choice(ours)
            kind = self._entry.types[owner]
            same = [step for step, each in other.types.items() if each is kind]
            ids |= dict.fromkeys(same, owner)
            at = chance.randrange(len(steps))
            steps = tuple(step for step in steps[at : at + 4] if step.id not in same)
        added = [x._replace(id=ids[x.id], node=program.renumbered(x.node, ids)) for x in steps]
        return given.with_steps([*given.steps, *added])

    def _disturb(self, given: Program) -> Program:
        """Empty a collection that the caller holds, which shows whether the project shares it."""
        types = self._entry.types
        held = [
            i for i, step in enumerate(given.steps[:-1]) if types.get(step.id) in (list, dict, set)
        ]
        if not held:
            return given
        index = self._chance.choice(held)
        node = members.method_call(given.steps[index].id, list, "clear")
        return _inserted(given, self._chance.randint(index + 1, len(given.steps) - 1), node)

    def _at_once(self, given: Program) -> Program:
        awaited = [
            index
            for index, step in enumerate(given.steps)
            if step.wrap is program.Wrap.AWAIT and step.node.kind is Kind.CALL
        ]
        if not awaited:
            return given
        first, second = (given.steps[index] for index in self._chance.choices(awaited, k=2))
        both = Node(Kind.TOGETHER, None, (first.node, second.node))
        return _inserted(given, given.steps.index(first), both)


def without_an_argument(call: Node, habits: Habits) -> list[Node]:
    """Each call that leaves out one argument which need not be given."""
    positional, named = program.arguments(call)
    needed = {each.name for each in habits.signatures.get(call.data.key, ()) if each.required}
    lighter = [
        (positional, [x for x in named if x is not pair]) for pair in named if pair[0] not in needed
    ]
    if positional and positional[-1][0] == MANY:
        lighter.append((positional[:-1], named))
    return [program.call(call.parts[0], call.data.key, *each) for each in lighter]


def _clocks(call: Node) -> int:
    return sum(part.kind is Kind.CLOCK for part in call.parts)


def _inserted(given: Program, at: int, node: Node, times: int = 1) -> Program:
    steps = given.steps
    return given._replace(steps=(*steps[:at], Step(given.next_id(), node, times), *steps[at:]))
