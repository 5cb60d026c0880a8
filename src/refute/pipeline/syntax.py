"""The shape of a shell script. Rows count from 0."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(slots=True)
class Text:
    value: str


@dataclass(slots=True)
class Variable:
    name: str
    quoted: bool
    operator: str = ""
    operand: "tuple[Part, ...]" = ()


@dataclass(slots=True)
class Output:
    """`$(...)`, or `<(...)`."""

    body: "Body"
    quoted: bool


Part = Text | Variable | Output


@dataclass(slots=True)
class Word:
    source: str
    parts: tuple[Part, ...]


@dataclass(slots=True)
class Assignment:
    name: str
    values: list[Word]
    array: bool
    appends: bool


@dataclass(eq=False, slots=True)
class Simple:
    row: int
    source: str
    words: list[Word]
    assignments: list[Assignment]
    redirects: list[str]

    @property
    def name(self) -> str:
        return self.words[0].source if self.words else ""

    def outputs(self) -> Iterator[Output]:
        for word in (*(word for each in self.assignments for word in each.values), *self.words):
            yield from (part for part in word.parts if isinstance(part, Output))


@dataclass(eq=False, slots=True)
class Pipe:
    """Two stages or more, or one that is negated."""

    row: int
    stages: "list[Node]"
    negated: bool


@dataclass(eq=False, slots=True)
class Chain:
    row: int
    links: "list[Node]"
    operators: list[str]
    """`&&` or `||`: the one at `i` stands after the link at `i`."""


@dataclass(eq=False, slots=True)
class Group:
    row: int
    body: "Body"
    subshell: bool = False
    background: bool = False


@dataclass(eq=False, slots=True)
class If:
    """An `elif` is an `If` alone in `otherwise`."""

    row: int
    condition: "Body"
    then: "Body"
    otherwise: "Body"


@dataclass(eq=False, slots=True)
class Loop:
    row: int
    condition: "Body"
    body: "Body"
    variable: str
    words: list[Word]


@dataclass(eq=False, slots=True)
class Case:
    row: int
    word: Word
    arms: "list[tuple[list[Word], Body]]"


@dataclass(eq=False, slots=True)
class Function:
    row: int
    name: str
    body: "Body"


Node = Simple | Pipe | Chain | Group | If | Loop | Case | Function
Body = list[Node]


def children(node: Node) -> Body:
    match node:
        case Simple():
            return [inner for output in node.outputs() for inner in output.body]
        case Pipe():
            return node.stages
        case Chain():
            return node.links
        case If():
            return [*node.condition, *node.then, *node.otherwise]
        case Loop():
            return [*node.condition, *node.body]
        case Case():
            return [inner for _, body in node.arms for inner in body]
        case _:
            return node.body


def descendants(body: Body) -> Iterator[Node]:
    """These nodes and all within them, in the order in which they are written."""
    pending = body[::-1]
    while pending:
        yield (node := pending.pop())
        pending += children(node)[::-1]


def commands(body: Body) -> Iterator[Simple]:
    return (node for node in descendants(body) if isinstance(node, Simple))
