"""What a mutant is. Both refute and the worker import this, so it stays light."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Span = tuple[int, int]


class Operator(enum.Enum):
    """A way to make code wrong. The values are public: users put them in configuration."""

    COMPARISON_BOUNDARY = "comparison-boundary"
    COMPARISON_NEGATED = "comparison-negated"
    THRESHOLD_SCALED = "threshold-scaled"
    ARITHMETIC = "arithmetic"
    BITWISE = "bitwise"
    UNARY = "unary"
    AND_OR = "and-or"
    NOT_DROPPED = "not-dropped"
    OPERAND_DROPPED = "operand-dropped"
    CONDITION_FORCED = "condition-forced"
    CONDITION_NEGATED = "condition-negated"
    NUMBER = "number"
    BOOLEAN = "boolean"
    STRING = "string"
    STATEMENT_REMOVED = "statement-removed"
    RAISE_REMOVED = "raise-removed"
    CALL_REMOVED = "call-removed"
    RETURN_VALUE = "return-value"
    BODY_EMPTIED = "body-emptied"
    BREAK_CONTINUE = "break-continue"
    WHILE_TO_IF = "while-to-if"
    LOOK_ALIKE = "look-alike"
    SIBLINGS_SWAPPED = "siblings-swapped"
    KEY_FOLDED = "key-folded"
    LOCK_REMOVED = "lock-removed"
    LOCK_NARROWED = "lock-narrowed"
    AWAIT_DROPPED = "await-dropped"
    LOOP_SKIPPED = "loop-skipped"
    CASE_SKIPPED = "case-skipped"
    ASSIGNED_VALUE = "assigned-value"
    KEYWORD_DROPPED = "keyword-dropped"
    ARGUMENT_NONE = "argument-none"
    UNPACKING_SWAPPED = "unpacking-swapped"


class LeftOut(enum.Enum):
    """Why a mutant is not tried, in words for the user."""

    LOGGING = "logging"
    DOCSTRING = "docstring"
    ANNOTATION = "annotation"
    MESSAGE = "message wording"
    TYPE_CHECKING = "TYPE_CHECKING"
    REPR = "__repr__"
    METADATA = "metadata"
    STUB = "stub"
    MAIN_GUARD = "__main__ guard"
    VERSION_CHECK = "Python version check"
    PRAGMA = "pragma"
    ONLY_BINDING = "only binding of a name"
    TYPE_ERROR = "type error"
    UNCHANGED = "unchanged bytecode"
    DUPLICATE = "duplicate bytecode"
    INVALID = "not valid Python"


class Kind(enum.IntFlag):
    """The broad type of a value seen at run time."""

    NUMBER = 1  # int, float, Fraction, timedelta
    TEXT = 2
    BYTES = 4
    SEQUENCE = 8  # list, tuple, deque
    COLLECTION = 16  # dict, set, frozenset
    NONE = 32
    CALLABLE = 64
    OTHER = 128


class Need(enum.Enum):
    """What a mutant's operands must be for it to do more than raise a type error."""

    NOTHING = "nothing"
    NUMBER = "number"
    ARITHMETIC = "arithmetic"
    STRING = "string"
    SEQUENCE = "sequence"
    ALWAYS_TEXT = "always-text"
    DECLARED_TEXT = "declared-text"
    SAME_KIND = "same-kind"


@dataclass(frozen=True)
class Mutant:
    """One edit of one file.

    `start` and `end` are offsets in the decoded text. Lines and columns count characters from 1,
    and ends are exclusive. A `statement` edit starts where a statement does, and changes nothing
    until that statement is reached. Any other changes nothing until the smallest expression,
    pattern or augmented assignment that holds it is reached.
    """

    id: str
    path: str
    operator: Operator
    function: str
    start: int
    end: int
    line: int
    column: int
    end_line: int
    end_column: int
    original: str
    replacement: str
    description: str
    statement: bool = False
    operands: tuple[Span, ...] = ()
    need: Need = Need.NOTHING

    def to_wire(self) -> list[Any]:
        return [
            self.id,
            self.path,
            self.operator.value,
            self.function,
            self.start,
            self.end,
            self.line,
            self.column,
            self.end_line,
            self.end_column,
            self.original,
            self.replacement,
            self.description,
            self.statement,
            [list(span) for span in self.operands],
            self.need.value,
        ]

    @classmethod
    def from_wire(cls, wire: Sequence[Any]) -> Mutant:
        fields = list(wire)
        fields[2] = Operator(fields[2])
        fields[-2] = tuple((start, end) for start, end in fields[-2])
        fields[-1] = Need(fields[-1])
        return cls(*fields)


# Arrays, decimals and dates are all OTHER, and any object may define both `__call__` and `__sub__`.
_MAY_DO_ARITHMETIC = Kind.NUMBER | Kind.OTHER | Kind.CALLABLE

_ACCEPTED = {
    Need.NUMBER: Kind.NUMBER,
    Need.ARITHMETIC: _MAY_DO_ARITHMETIC,
    Need.STRING: Kind.TEXT | Kind.BYTES,
    Need.SEQUENCE: Kind.SEQUENCE,
}


def worth_trying(mutant: Mutant, kinds: Sequence[Kind]) -> bool:
    """Whether the mutant makes sense, given the union of kinds that each operand took.

    An operand that was never evaluated, `Kind(0)`, speaks against nothing but the folding of a key
    that is not annotated `str`.
    """
    if mutant.need is Need.NOTHING:
        return True
    if mutant.need is Need.ALWAYS_TEXT:
        return all(kind == Kind.TEXT for kind in kinds)
    if mutant.need is Need.DECLARED_TEXT:
        return all(kind == Kind.TEXT for kind in kinds if kind)
    if mutant.need is Need.SAME_KIND:
        first, second = kinds
        return not (first and second) or bool(first & second & ~Kind.NONE)
    return all(kind & _ACCEPTED[mutant.need] for kind in kinds if kind)
