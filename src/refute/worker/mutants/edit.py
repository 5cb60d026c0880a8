"""What an operator proposes, before it has an id."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from .model import LeftOut, Need, Operator, Span


@dataclass(frozen=True)
class Edit:
    """With no `description`, the edit describes itself: "`a` became `b`".

    `left_out` is set where the text alone shows that the edit is not worth a run.
    """

    operator: Operator
    span: Span
    replacement: str
    description: str = ""
    statement: bool = False
    operands: tuple[ast.expr, ...] = ()
    need: Need = Need.NOTHING
    left_out: LeftOut | None = None


def quoted(code: str) -> str:
    """Code in backticks for a description, or nothing if it is too long for one."""
    code = " ".join(code.split())
    return f"`{code}`" if len(code) <= 40 else ""
