"""Calls: look-alikes, calls that only adjust a value, swapped siblings and dropped awaits."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..edit import Edit, quoted
from ..layout import is_parenthesised, lifted, past_parentheses
from ..model import Need, Operator
from ..nodes import is_literal, last_name
from ..syntax import Syntax


def _both_ways(**pairs: str) -> dict[str, str]:
    return pairs | {second: first for first, second in pairs.items()}


_BUILTINS = _both_ways(min="max", any="all")
_METHODS = {
    **_BUILTINS,
    **_both_ways(startswith="endswith", lstrip="rstrip", ljust="rjust"),
    **_both_ways(removeprefix="removesuffix", floor="ceil", bisect_left="bisect_right"),
    **_both_ways(union="intersection", issubset="issuperset", argmin="argmax"),
    "rfind": "find",
    "rindex": "index",
    "rpartition": "partition",
    "popleft": "pop",
    "appendleft": "append",
    "extendleft": "extend",
    "deepcopy": "copy",
}
# Lists, trees and databases have methods of these names too, but not their look-alikes.
_STRING_METHODS = {"find": "rfind", "index": "rindex", "partition": "rpartition"}
_SPLITS = _both_ways(split="rsplit")
_DEQUE_METHODS = {"pop": "popleft", "append": "appendleft"}

# These return the same sort of thing as they were given, so the code runs on without them.
_ADJUSTING_METHODS = {
    *("strip", "lstrip", "rstrip", "lower", "upper", "casefold", "title", "capitalize"),
    *("replace", "translate", "zfill", "removeprefix", "removesuffix", "copy"),
    *("resolve", "absolute", "expanduser", "astimezone", "quantize"),
    *("filter", "exclude", "order_by", "distinct"),
}
_ADJUSTING_FUNCTIONS = {"abs", "round", "sorted", "reversed", "copy", "deepcopy"}

# Swapping the arguments of these changes nothing, or only raises a type error.
_UNSWAPPABLE = {
    *("min", "max", "gcd", "lcm", "hypot", "isclose", "compare_digest", "samefile"),
    *("isinstance", "issubclass", "getattr", "setattr", "hasattr", "delattr"),
    *("super", "cast", "map", "filter", "next", "type"),
}


def call(syntax: Syntax, node: ast.Call) -> Iterator[Edit]:
    yield from _look_alike(syntax, node)
    yield from _unadjusted(syntax, node)
    if last_name(node) not in _UNSWAPPABLE:
        yield from _swapped(syntax, node.args)
        yield from _swapped(syntax, [keyword.value for keyword in node.keywords if keyword.arg])


def returned_elements(syntax: Syntax, node: ast.Tuple | ast.List) -> Iterator[Edit]:
    if isinstance(syntax.parent[node], (ast.Return, ast.Yield)):
        yield from _swapped(syntax, node.elts)


def awaited(syntax: Syntax, node: ast.Await) -> Iterator[Edit]:
    if syntax.can_drop(node):
        value = lifted(syntax, node.value, node)
        yield Edit(Operator.AWAIT_DROPPED, syntax.span(node), value, "`await` dropped")


def _look_alike(syntax: Syntax, node: ast.Call) -> Iterator[Edit]:
    function = node.func
    if isinstance(function, ast.Name) and function.id in _BUILTINS:
        yield Edit(Operator.LOOK_ALIKE, syntax.span(function), _BUILTINS[function.id])
    if not isinstance(function, ast.Attribute):
        return
    name, receiver = function.attr, function.value
    _, end = syntax.span(function)
    span = end - len(name), end
    if syntax.text[span[0] : end] != name:
        return
    observed = () if is_literal(receiver) else (receiver,)
    limited = len(node.args) == 2 or any(keyword.arg == "maxsplit" for keyword in node.keywords)
    if name in _METHODS:
        yield Edit(Operator.LOOK_ALIKE, span, _METHODS[name])
    elif name in _STRING_METHODS or (name in _SPLITS and limited):
        if last_name(receiver) not in syntax.modules:
            other = (_STRING_METHODS | _SPLITS)[name]
            yield Edit(Operator.LOOK_ALIKE, span, other, operands=observed, need=Need.STRING)
    elif name in _DEQUE_METHODS and {"deque", "Deque"} & syntax.makers(receiver):
        if name != "pop" or not node.args:
            yield Edit(Operator.LOOK_ALIKE, span, _DEQUE_METHODS[name])
    elif name == "pop" and syntax.text.startswith("()", end):
        whole = span[0], end + 2
        yield Edit(Operator.LOOK_ALIKE, whole, "pop(0)", operands=observed, need=Need.SEQUENCE)


def _unadjusted(syntax: Syntax, node: ast.Call) -> Iterator[Edit]:
    if isinstance(syntax.parent[node], (ast.Expr, ast.Await)) or not syntax.can_drop(node):
        return
    function, name, span = node.func, last_name(node), syntax.span(node)
    description = f"`{name}()` removed"
    is_function = isinstance(function, ast.Name)
    if isinstance(function, ast.Attribute):
        receiver = function.value
        is_function = isinstance(receiver, ast.Name) and receiver.id in syntax.modules
        own = last_name(receiver) in ("self", "cls", "super")
        if name in _ADJUSTING_METHODS and not is_function and not own:
            rest = syntax.text[span[0] : past_parentheses(syntax.text, syntax.span(receiver)[1])]
            yield Edit(Operator.CALL_REMOVED, span, rest, description)
    if is_function and name in _ADJUSTING_FUNCTIONS and node.args:
        value = node.args[0]
        if not isinstance(value, (ast.Starred, ast.GeneratorExp)):
            yield Edit(Operator.CALL_REMOVED, span, lifted(syntax, value, node), description)


def _swapped(syntax: Syntax, siblings: Sequence[ast.expr]) -> Iterator[Edit]:
    for first, second in pairwise(siblings):
        if not (_can_move(syntax, first) and _can_move(syntax, second)):
            continue
        (start, first_end), (second_start, end) = syntax.span(first), syntax.span(second)
        one, other = syntax.of(first), syntax.of(second)
        if one == other:
            continue
        named = quoted(one) and quoted(other)
        yield Edit(
            Operator.SIBLINGS_SWAPPED,
            (start, end),
            other + syntax.text[first_end:second_start] + one,
            f"{quoted(one)} and {quoted(other)} swapped" if named else "two values swapped",
            operands=(first, second),
            need=Need.SAME_KIND,
        )


def _can_move(syntax: Syntax, node: ast.expr) -> bool:
    if is_literal(node) or isinstance(node, ast.Starred) or not syntax.can_drop(node):
        return False
    if node.lineno != node.end_lineno and is_parenthesised(syntax, node):
        return False
    return not (isinstance(node, ast.Name) and node.id in ("self", "cls"))
