"""Turning an expression into a function that works it out safely, or raises Unknown."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from . import values
from .values import Unknown, plain, truth

_DEEPEST_CALL = 2
_LARGEST_POWER = 64

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@dataclass
class Scope:
    local: Any
    globals: Mapping[str, Any]
    builtins: Mapping[str, Any]
    running: tuple[CodeType, ...]
    """The function that these are the variables of, last, after those that called it."""


Value = Callable[[Scope], Any]
Definitions = Callable[[CodeType], "ast.FunctionDef | None"]


class Compiler:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._bodies: dict[CodeType, Value | None] = {}

    def compile(self, node: ast.AST, owner: str = "") -> Value:
        """`owner` is the class whose private names the expression may use. Raises Unknown."""
        method = getattr(self, f"_{type(node).__name__}", None)
        if method is None:
            raise Unknown
        value: Value = method(node, owner)
        return value

    def _lazily(self, node: ast.AST, owner: str) -> Value:
        """For a part that may never be evaluated, and spoils nothing until it is."""
        try:
            return self.compile(node, owner)
        except Unknown:
            return _give_up

    def _Constant(self, node: ast.Constant, _: str) -> Value:
        return lambda _: node.value

    def _Name(self, node: ast.Name, owner: str) -> Value:
        name = _mangled(node.id, owner)

        def look_up(scope: Scope) -> Any:
            if name in scope.local:
                return scope.local[name]
            code = scope.running[-1]
            if name in code.co_varnames or name in code.co_cellvars or name in code.co_freevars:
                raise Unknown
            return scope.globals[name] if name in scope.globals else scope.builtins[name]

        return look_up

    def _Attribute(self, node: ast.Attribute, owner: str) -> Value:
        holder, name = self.compile(node.value, owner), _mangled(node.attr, owner)
        return lambda scope: values.attribute(holder(scope), name)

    def _Tuple(self, node: ast.Tuple, owner: str) -> Value:
        parts = [self.compile(part, owner) for part in node.elts]
        return lambda scope: tuple([part(scope) for part in parts])

    def _Slice(self, node: ast.Slice, owner: str) -> Value:
        bounds = [
            self.compile(x or ast.Constant(None), owner)
            for x in (node.lower, node.upper, node.step)
        ]
        return lambda scope: slice(*[plain(bound(scope)) for bound in bounds])

    def _Subscript(self, node: ast.Subscript, owner: str) -> Value:
        holder, index = self.compile(node.value, owner), self.compile(node.slice, owner)
        sliced = isinstance(node.slice, ast.Slice)

        def item(scope: Scope) -> Any:
            container, key = holder(scope), index(scope)
            if not values.is_a(container, values.INDEXED):
                raise Unknown
            return plain(container)[key] if sliced else container[plain(key)]

        return item

    def _UnaryOp(self, node: ast.UnaryOp, owner: str) -> Value:
        operand = self.compile(node.operand, owner)
        if isinstance(node.op, ast.Not):
            return lambda scope: not truth(operand(scope))
        apply = _operator(node.op)
        return lambda scope: apply(plain(operand(scope)))

    def _BinOp(self, node: ast.BinOp, owner: str) -> Value:
        left, right = self.compile(node.left, owner), self.compile(node.right, owner)
        apply, explosive = _operator(node.op), isinstance(node.op, (ast.Pow, ast.LShift))

        def compute(scope: Scope) -> Any:
            a, b = plain(left(scope)), plain(right(scope))
            if explosive and abs(b) > _LARGEST_POWER:
                raise Unknown
            if apply is operator.mul and {type(a), type(b)} & {str, bytes, tuple}:
                plain("x" * min(a if type(a) is int else b, values.LARGEST))
            return apply(a, b)

        return compute

    def _BoolOp(self, node: ast.BoolOp, owner: str) -> Value:
        *parts, last = [self._lazily(part, owner) for part in node.values]
        stops_on = isinstance(node.op, ast.Or)

        def compute(scope: Scope) -> Any:
            for part in parts:
                if truth(value := part(scope)) is stops_on:
                    return value
            return last(scope)

        return compute

    def _IfExp(self, node: ast.IfExp, owner: str) -> Value:
        test = self.compile(node.test, owner)
        body, otherwise = self._lazily(node.body, owner), self._lazily(node.orelse, owner)
        return lambda scope: (body if truth(test(scope)) else otherwise)(scope)

    def _Compare(self, node: ast.Compare, owner: str) -> Value:
        first = self.compile(node.left, owner)
        steps = [
            (_comparison(op), self.compile(right, owner))
            for op, right in zip(node.ops, node.comparators, strict=True)
        ]

        def compute(scope: Scope) -> bool:
            left = first(scope)
            for holds, operand in steps:
                if not holds(left, right := operand(scope)):
                    return False
                left = right
            return True

        return compute

    def _Call(self, node: ast.Call, owner: str) -> Value:
        listed = [self.compile(argument, owner) for argument in node.args]
        named = {str(word.arg): self.compile(word.value, owner) for word in node.keywords}
        if any(word.arg is None for word in node.keywords):
            raise Unknown
        method = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        target = self.compile(node.func.value if method else node.func, owner)  # type: ignore[attr-defined]

        def compute(scope: Scope) -> Any:
            found = target(scope)
            arguments = [argument(scope) for argument in listed]
            words = {name: argument(scope) for name, argument in named.items()}
            if method and not values.is_module(found):
                return values.call_method(found, method, arguments, words)
            function = values.attribute(found, method) if method else found
            if type(function) is FunctionType and (body := self._body(function.__code__)):
                return body(_entered(function, arguments, words, scope))
            return values.call(function, arguments, words)

        return compute

    def _body(self, code: CodeType) -> Value | None:
        """A function of the project, if all that it does is branch, name values and return."""
        if code not in self._bodies:
            self._bodies[code] = None
            if (node := self._definitions(code)) and not node.args.vararg and not node.args.kwarg:
                block = self._block(node.body)
                self._bodies[code] = lambda scope: (block(scope) or (None,))[0]
        return self._bodies[code]

    def _block(self, statements: Sequence[ast.stmt]) -> Value:
        """Gives what the statements return, in a tuple, or None if they run to their end."""
        steps = [self._statement(statement) for statement in statements]
        return lambda scope: next(filter(None, (step(scope) for step in steps)), None)

    def _statement(self, node: ast.stmt) -> Value:
        if isinstance(node, ast.Return):
            returned = self._lazily(node.value or ast.Constant(None), "")
            return lambda scope: (returned(scope),)
        if isinstance(node, ast.If):
            test, body, otherwise = (
                self._lazily(node.test, ""),
                self._block(node.body),
                self._block(node.orelse),
            )
            return lambda scope: (body if truth(test(scope)) else otherwise)(scope)
        if isinstance(node, ast.Assign) and [type(each) for each in node.targets] == [ast.Name]:
            name, value = ast.unparse(node.targets[0]), self._lazily(node.value, "")
            return lambda scope: scope.local.update({name: value(scope)})
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return lambda _: None
        return _give_up


def _entered(
    function: FunctionType, listed: list[Any], named: dict[str, Any], caller: Scope
) -> Scope:
    code = function.__code__
    # In a function that is already running, the mutant's own code would be met again.
    if code in caller.running or len(caller.running) > _DEEPEST_CALL or code.co_flags & 0x3A0:
        raise Unknown
    names = code.co_varnames[: code.co_argcount]
    given = dict(zip(names, listed, strict=False))
    if len(listed) > len(names) or given.keys() & named.keys() or code.co_posonlyargcount:
        raise Unknown
    defaults = function.__defaults__ or ()
    local = dict(zip(names[len(names) - len(defaults) :], defaults, strict=True))
    local |= (function.__kwdefaults__ or {}) | given | named
    if local.keys() != set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]):
        raise Unknown
    return Scope(local, function.__globals__, caller.builtins, (*caller.running, code))


def _give_up(_: Scope) -> Any:
    raise Unknown


def _operator(op: ast.AST) -> Callable[..., Any]:
    if type(op) not in _OPERATORS:
        raise Unknown
    return _OPERATORS[type(op)]


def _comparison(op: ast.cmpop) -> Callable[[Any, Any], bool]:
    if isinstance(op, (ast.Is, ast.IsNot)):
        return operator.is_ if isinstance(op, ast.Is) else operator.is_not
    if isinstance(op, (ast.In, ast.NotIn)):
        wanted = isinstance(op, ast.In)
        return lambda a, b: (
            (plain(a) in (b if values.is_a(b, values.HASHED) else plain(b))) is wanted
        )
    apply = _operator(op)
    return lambda a, b: bool(apply(plain(a), plain(b)))


def _mangled(name: str, owner: str) -> str:
    private = name.startswith("__") and not name.endswith("__") and owner.strip("_")
    return f"_{owner.lstrip('_')}{name}" if private else name
