"""A few calls in a row, as data: what is recorded, varied, run, and written out as a test."""

from __future__ import annotations

import enum
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from . import literals


class Kind(enum.Enum):
    """What a node stands for. Each says what its `data` is."""

    VALUE = "value"
    """A plain value."""
    COLLECTION = "collection"
    """The name of a built-in type. A dict's parts are its keys and values in turn."""
    NAME = "name"
    """A module, and a dotted path within it."""
    RESULT = "result"
    """The id of the step that gave it."""
    COPY = "copy"
    """An expression, and the definitions copied from a test file that it needs."""
    CLOCK = "clock"
    """The method by which the stand-in is read, or nothing if it is called."""
    PLACE = "place"
    """A path under the test's own folder, whether it is passed as text, and any content."""
    ATTRIBUTE = "attribute"
    """Its name."""
    CALL = "call"
    """A `Call`. The parts are the callable and then its arguments."""
    WAIT = "wait"
    """Nothing. Its part is the seconds by which clocks move."""
    TOGETHER = "together"
    """A `Schedule` for its two parts, or nothing if they are coroutines."""


class Call(NamedTuple):
    key: str
    """Names what is called, whatever the object."""
    parameters: tuple[str, ...]
    """One for each argument: `*` for one of many, and nothing for one that must not be varied."""
    positional: int


class Schedule(NamedTuple):
    switch_at: int
    """The second call starts once the first has taken this many steps. At -1, it goes first."""
    fine: bool = False
    """Steps are instructions, and not lines."""


class Node(NamedTuple):
    kind: Kind
    data: Any = None
    parts: tuple[Node, ...] = ()


class Wrap(enum.Enum):
    """What is done to a step's result before it is looked at."""

    NOTHING = "{}"
    AWAIT = "await {}"
    LIST = "list({})"
    FIRST = "list(itertools.islice({}, 10))"
    ASYNC_LIST = "[each async for each in {}]"


class Step(NamedTuple):
    id: int
    node: Node
    times: int = 1
    wrap: Wrap = Wrap.NOTHING


class Program(NamedTuple):
    steps: tuple[Step, ...]
    start: Any = 0
    """The first reading of an injected clock."""
    in_loop: bool = False
    """It runs inside an event loop."""

    def with_steps(self, steps: Sequence[Step]) -> Program:
        """Less those that need the result of one that is not before them."""
        kept: dict[int, Step] = {}
        for step in steps:
            if all(need in kept for need in needs(step.node)):
                kept[step.id] = step
        return self._replace(steps=tuple(kept.values()))

    def next_id(self) -> int:
        return max((step.id for step in self.steps), default=-1) + 1


Path = tuple[int, ...]
"""The index of a step, then that of a part at each level below it."""


class Slot(NamedTuple):
    """A node that is an argument, or part of one."""

    path: Path
    node: Node
    key: str
    parameter: str


def value(data: object) -> Node:
    return Node(Kind.VALUE, data)


def result(step: int) -> Node:
    return Node(Kind.RESULT, step)


def wait(seconds: float) -> Node:
    return Node(Kind.WAIT, None, (value(seconds),))


def attribute(of: Node, name: str) -> Node:
    return Node(Kind.ATTRIBUTE, name, (of,))


def call(
    callee: Node,
    key: str,
    positional: Sequence[tuple[str, Node]] = (),
    named: Sequence[tuple[str, Node]] = (),
) -> Node:
    arguments = [*positional, *named]
    about = Call(key, tuple(name for name, _ in arguments), len(positional))
    return Node(Kind.CALL, about, (callee, *(node for _, node in arguments)))


def arguments(node: Node) -> tuple[list[tuple[str, Node]], list[tuple[str, Node]]]:
    """Those of a call, as `call` takes them."""
    pairs = list(zip(node.data.parameters, node.parts[1:], strict=True))
    return pairs[: node.data.positional], pairs[node.data.positional :]


def receiver(node: Node) -> int | None:
    """The step whose result this calls, or takes an attribute of."""
    while node.kind in (Kind.CALL, Kind.ATTRIBUTE):
        node = node.parts[0]
        if node.kind is Kind.RESULT:
            return int(node.data)
    return None


def walk(node: Node) -> Iterator[Node]:
    yield node
    for part in node.parts:
        yield from walk(part)


def nodes(program: Program) -> Iterator[Node]:
    return (node for step in program.steps for node in walk(step.node))


def needs(node: Node) -> list[int]:
    if node.kind is Kind.RESULT:
        return [node.data]
    return [need for part in node.parts for need in needs(part)]


def renumbered(node: Node, ids: dict[int, int]) -> Node:
    if node.kind is Kind.RESULT:
        return result(ids.get(node.data, node.data))
    return node._replace(parts=tuple(renumbered(part, ids) for part in node.parts))


def slots(program: Program) -> list[Slot]:
    found: list[Slot] = []
    used_as: dict[int, tuple[str, str]] = {}

    def visit(node: Node, path: Path, key: str, parameter: str) -> None:
        if parameter:
            found.append(Slot(path, node, key, parameter))
            if node.kind is Kind.RESULT:
                used_as[node.data] = key, parameter
        for index, part in enumerate(node.parts):
            if node.kind is Kind.CALL:
                key, parameter = node.data.key, node.data.parameters[index - 1] if index else ""
            elif node.kind is not Kind.COLLECTION:
                key, parameter = "", "seconds" if node.kind is Kind.WAIT else ""
            visit(part, (*path, index), key, parameter)

    for index in reversed(range(len(program.steps))):
        step = program.steps[index]
        role = used_as.get(step.id) if step.node.kind is Kind.COLLECTION else None
        visit(step.node, (index,), *(role or ("", "")))
    return found


def replaced(program: Program, path: Path, new: Node) -> Program:
    def within(node: Node, rest: Path) -> Node:
        if not rest:
            return new
        parts = list(node.parts)
        parts[rest[0]] = within(parts[rest[0]], rest[1:])
        return Node(node.kind, node.data, tuple(parts))

    steps = list(program.steps)
    steps[path[0]] = steps[path[0]]._replace(node=within(steps[path[0]].node, path[1:]))
    return program._replace(steps=tuple(steps))


def to_wire(program: Program) -> list[Any]:
    steps = [[s.id, node_to_wire(s.node), s.times, s.wrap.name] for s in program.steps]
    return [steps, literals.source(program.start), program.in_loop]


def from_wire(wire: Sequence[Any]) -> Program:
    steps = (Step(i, node_from_wire(node), times, Wrap[wrap]) for i, node, times, wrap in wire[0])
    return Program(tuple(steps), literals.read(wire[1]), wire[2])


def node_to_wire(node: Node) -> list[Any]:
    data = literals.source(node.data) if node.kind is Kind.VALUE else node.data
    return [node.kind.value, data, *map(node_to_wire, node.parts)]


def node_from_wire(wire: Sequence[Any]) -> Node:
    kind, data = Kind(wire[0]), wire[1]
    if kind is Kind.VALUE:
        data = literals.read(data)
    elif kind is Kind.CALL:
        data = Call(data[0], tuple(data[1]), data[2])
    elif isinstance(data, list):
        data = Schedule(*data) if kind is Kind.TOGETHER else tuple(data)
    return Node(kind, data, tuple(map(node_from_wire, wire[2:])))
