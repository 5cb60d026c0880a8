"""The punctuation that the tree leaves out: operator tokens, parentheses and precedence."""

from __future__ import annotations

import ast
import enum
import re
from collections.abc import Sequence
from itertools import pairwise

from .model import Span
from .syntax import Syntax

_BLANK = re.compile(r"(?:[\s\\]|#[^\r\n]*)*")


class Level(enum.IntEnum):
    """How tightly an expression binds, loosest first."""

    YIELD = enum.auto()
    LAMBDA = enum.auto()
    CONDITIONAL = enum.auto()
    OR = enum.auto()
    AND = enum.auto()
    NOT = enum.auto()
    COMPARISON = enum.auto()
    BIT_OR = enum.auto()
    BIT_XOR = enum.auto()
    BIT_AND = enum.auto()
    SHIFT = enum.auto()
    SUM = enum.auto()
    PRODUCT = enum.auto()
    UNARY = enum.auto()
    POWER = enum.auto()
    AWAIT = enum.auto()
    ATOM = enum.auto()


BINARY: dict[type[ast.AST], tuple[str, Level]] = {
    ast.BitOr: ("|", Level.BIT_OR),
    ast.BitXor: ("^", Level.BIT_XOR),
    ast.BitAnd: ("&", Level.BIT_AND),
    ast.LShift: ("<<", Level.SHIFT),
    ast.RShift: (">>", Level.SHIFT),
    ast.Add: ("+", Level.SUM),
    ast.Sub: ("-", Level.SUM),
    ast.Mult: ("*", Level.PRODUCT),
    ast.MatMult: ("@", Level.PRODUCT),
    ast.Div: ("/", Level.PRODUCT),
    ast.FloorDiv: ("//", Level.PRODUCT),
    ast.Mod: ("%", Level.PRODUCT),
    ast.Pow: ("**", Level.POWER),
}
_LEVELS: dict[type[ast.AST], Level] = {
    ast.Yield: Level.YIELD,
    ast.YieldFrom: Level.YIELD,
    ast.NamedExpr: Level.YIELD,
    ast.Lambda: Level.LAMBDA,
    ast.IfExp: Level.CONDITIONAL,
    ast.Compare: Level.COMPARISON,
    ast.Await: Level.AWAIT,
}


def level(node: ast.AST) -> Level:
    if isinstance(node, ast.BinOp):
        return BINARY[type(node.op)][1]
    if isinstance(node, ast.BoolOp):
        return Level.OR if isinstance(node.op, ast.Or) else Level.AND
    if isinstance(node, ast.UnaryOp):
        return Level.NOT if isinstance(node.op, ast.Not) else Level.UNARY
    return _LEVELS.get(type(node), Level.ATOM)


def _required(syntax: Syntax, node: ast.AST) -> int:
    """The loosest level that can stand where the node does, without parentheses."""
    parent = syntax.parent[node]
    match parent:
        case ast.BinOp(op=ast.Pow()):
            return Level.AWAIT if node is parent.left else Level.UNARY
        case ast.BinOp():
            return level(parent) + (node is parent.right)
        case ast.BoolOp() | ast.Compare() | ast.Await():
            return level(parent) + 1
        case ast.UnaryOp():
            return level(parent)
        case ast.Attribute(value=head) | ast.Subscript(value=head) | ast.Call(func=head):
            return Level.ATOM if node is head else Level.LAMBDA
        case ast.IfExp():
            return Level.LAMBDA if node is parent.orelse else Level.OR
        case ast.comprehension():
            return Level.OR
        case ast.Starred() | ast.Dict():
            spread = isinstance(parent, ast.Starred) or None in parent.keys
            return Level.BIT_OR if spread else Level.LAMBDA
        case ast.JoinedStr():
            return Level.CONDITIONAL
    return Level.LAMBDA


def skip_blank(text: str, offset: int) -> int:
    """The next offset that is not white space, a comment or a line continuation."""
    match = _BLANK.match(text, offset)
    return match.end() if match else offset


def past_parentheses(text: str, end: int) -> int:
    """Where an operand that ends at `end` is over, once its parentheses have closed."""
    while text.startswith(")", following := skip_blank(text, end)):
        end = following + 1
    return end


def token_after(syntax: Syntax, operand: ast.AST, token: str) -> Span:
    """The span of the operator that follows an operand. `is not` may have anything blank inside."""
    _, end = syntax.span(operand)
    start = end = skip_blank(syntax.text, past_parentheses(syntax.text, end))
    for word in token.split():
        end = skip_blank(syntax.text, end) + len(word)
    return start, end


def operand_spans(
    syntax: Syntax, node: ast.AST, operands: Sequence[ast.AST], token: str
) -> list[Span]:
    """The span of each operand of a chain such as `a or (b) or c`, with its parentheses."""
    start, end = syntax.span(node)
    spans = []
    for operand, _ in pairwise(operands):
        spans.append((start, past_parentheses(syntax.text, syntax.span(operand)[1])))
        start = skip_blank(syntax.text, token_after(syntax, operand, token)[1])
    return [*spans, (start, end)]


def is_parenthesised(syntax: Syntax, node: ast.AST) -> bool:
    """Whether parentheses hold the node and nothing else. Where a comment hides that, no."""
    text = syntax.text
    start, end = syntax.span(node)
    if not text.startswith(")", skip_blank(text, end)):
        return False
    opening = start - 1
    while opening > 0 and text[opening].isspace():
        opening -= 1
    line, column = syntax.source.position(max(opening, 0))
    earlier_line = line < syntax.source.position(start)[0]
    return text[opening] == "(" and not (earlier_line and "#" in syntax.source.line(line)[:column])


def fits(syntax: Syntax, place: ast.AST, binding: Level) -> bool:
    """Whether an expression that binds so tightly can replace `place` as it is."""
    return binding >= _required(syntax, place) or is_parenthesised(syntax, place)


def fitted(syntax: Syntax, place: ast.AST, text: str, binding: Level) -> str:
    return text if fits(syntax, place, binding) else f"({text})"


def operand_text(syntax: Syntax, node: ast.AST, at_least: Level) -> str:
    """The node's text, ready to be the operand of something new."""
    return syntax.of(node) if level(node) >= at_least else f"({syntax.of(node)})"


def lifted(syntax: Syntax, inner: ast.AST, place: ast.AST) -> str:
    """The text of `inner`, ready to replace the expression `place` that holds it."""
    text = syntax.of(inner)
    # Brackets that go with `place` may be all that lets the text run over several lines.
    if ("\n" in text or "\r" in text) and not is_parenthesised(syntax, place):
        return f"({text})"
    return fitted(syntax, place, text, level(inner))


def spaced(text: str, span: Span, replacement: str) -> str:
    """The replacement, kept from running into a keyword beside it, as in `return[x]`."""
    start, end = span
    if _is_word(text[start - 1 : start]) and _is_word(replacement[:1]):
        replacement = " " + replacement
    if _is_word(replacement[-1:]) and _is_word(text[end : end + 1]):
        replacement += " "
    return replacement


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"
