"""One shell script as the rules see it: its commands, and where each stands."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from refute.checks.lint.verdicts import Verdicts
from refute.pipeline.follow import Follower
from refute.pipeline.model import Place, Script, Trail
from refute.pipeline.syntax import (
    Body,
    Case,
    Function,
    If,
    Loop,
    Node,
    Simple,
    children,
    commands,
)
from refute.pipeline.walk import Step, Walk


@dataclass(frozen=True, slots=True)
class Level:
    """A node among its siblings."""

    node: Node
    parent: Node | None
    siblings: Sequence[Node]
    index: int
    script: Script

    @property
    def next(self) -> Node | None:
        return self.siblings[self.index + 1] if self.index + 1 < len(self.siblings) else None

    @property
    def place(self) -> Place:
        return self.script.place(self.node.row)

    @property
    def is_condition(self) -> bool:
        return isinstance(self.parent, If | Loop) and self.siblings is self.parent.condition


class Shell:
    """Raises Unreadable."""

    def __init__(self, follower: Follower, verdicts: Verdicts, script: Script) -> None:
        self.script = script
        self.text_of = follower.files.text
        self.walk = Walk(follower.files, script)
        self.walk.enter_unused_functions()
        self.steps = self.walk.steps
        self.trails: list[Trail] = [follower.step(step) for step in self.steps]
        self.checks = [
            step
            for step, trail in zip(self.steps, self.trails, strict=True)
            if verdicts.given_by(step.words, trail)
        ]

    @functools.cached_property
    def _levels(self) -> dict[Node, Level]:
        levels: dict[Node, Level] = {}
        pending: list[tuple[Script, Node | None, Body]]
        pending = [(script, None, body) for script, body in self.walk.bodies]
        while pending:
            script, parent, body = pending.pop()
            for index, node in enumerate(body):
                levels[node] = Level(node, parent, body, index, script)
                pending += ((script, node, inner) for inner in _bodies(node))
        return levels

    @functools.cached_property
    def commands(self) -> list[Simple]:
        return [command for _, body in self.walk.bodies for command in commands(body)]

    @functools.cached_property
    def words(self) -> dict[Node, tuple[str, ...]]:
        return {step.node: step.words for step in self.steps}

    @functools.cached_property
    def traps_errors(self) -> bool:
        return any(step.words[0] == "trap" and "ERR" in step.words for step in self.steps)

    @functools.cached_property
    def traps(self) -> list[Simple]:
        return [each for each in self.commands if each.name == "trap"]

    def level(self, node: Node) -> Level:
        return self._levels[node]

    def outward(self, step: Step) -> Iterator[Level]:
        """From a command up to the script, by way of the calls that led to it."""
        callers = [node for _, node in step.callers]
        node: Node | None = step.node
        while node is not None:
            yield (level := self._levels[node])
            node = level.parent
            if node is None or isinstance(node, Function):
                node = callers.pop() if callers else None

    def function(self, name: str) -> Function | None:
        return self.walk.functions[name][1] if name in self.walk.functions else None


def _bodies(node: Node) -> list[Body]:
    match node:
        case Simple():
            return [output.body for output in node.outputs()]
        case If():
            return [node.condition, node.then, node.otherwise]
        case Loop():
            return [node.condition, node.body]
        case Case():
            return [body for _, body in node.arms]
        case _:
            return [children(node)]
