"""Finding the asserted equalities whose expected side is taken from the project."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .checks import Check, Kind, checks_in
from .definitions import Definitions
from .facts import Mirror, Source
from .files import Def, last_name
from .origins import Origin, Origins, Scope

_DEEPEST_HELPER, _MOST_HELPERS = 3, 60
_HARMLESS = ("approx", "isclose", "print")
# The value of such a constant is not what a test that names it is about.
_ONLY_A_NAME = re.compile(
    r"(?i)(^|_)(sentinel|missing|unset|undefined|nothing|not_?(found|set|given)|no_?(value|default)"
    r"|message|msg)s?(_|$)|^__"
)


@dataclass
class Equality:
    scope: Scope
    check: Check
    nodes: tuple[ast.expr, ast.expr]
    sides: tuple[Origin, Origin]

    @property
    def key(self) -> str:
        left = self.nodes[0]
        return f"{self.scope.function.file.path}:{left.lineno}:{left.col_offset}"


class Mirrors:
    def __init__(
        self, origins: Origins, definitions: Definitions, test: Scope, around: Iterable[Scope]
    ) -> None:
        """`around` are its fixtures and set-up methods."""
        self._origins, self._definitions, self._test = origins, definitions, test
        self._scopes = [test, *around]
        self._checks_more = False
        self._helped: set[ast.AST] = set()
        self._equalities = list(self._gather(test, 0))

    def find(self, about_agreement: bool) -> list[tuple[Mirror, Equality]]:
        """With `about_agreement`, the test says that two calls should give the same."""
        if self._origins.gave_up:
            return []
        found = [pair for each in self._equalities for pair in self._of_constants(each)]
        calls = [list(self._of_calls(each)) for each in self._equalities]
        # Beside an assertion of another kind, one call compared with another states a property.
        if all(calls) and not (about_agreement or self._checks_more or self._acts_between()):
            found += [pair for pairs in calls for pair in pairs]
        return found

    def _gather(self, scope: Scope, depth: int) -> Iterator[Equality]:
        function = scope.function
        deeper = depth < _DEEPEST_HELPER and len(self._scopes) < _MOST_HELPERS
        for call in _calls_in(function.node) if deeper else ():
            if helper := self._origins.helper(call, scope):
                self._scopes.append(helper)
                if found := list(self._gather(helper, depth + 1)):
                    self._helped.add(call)
                    yield from found
        for check in checks_in(function.file, function.node):
            if check.bites and check.node not in self._helped:
                for pair in _pairs(check.condition if check.kind is Kind.ASSERTION else None):
                    if pair is None or any(map(_is_written_out, pair)):
                        self._checks_more = True
                    else:
                        left, right = (self._origins.of(each, scope) for each in pair)
                        yield Equality(scope, check, pair, (left, right))

    def _of_constants(self, equality: Equality) -> Iterator[tuple[Mirror, Equality]]:
        for expected, actual in (equality.sides, equality.sides[::-1]):
            if expected.functions or (actual.constants and not actual.functions):
                continue
            for name in sorted(expected.constants - actual.constants):
                if not _ONLY_A_NAME.search(name) and not self._is_an_input(name):
                    spans = self._definitions.of_constant(name)
                    yield _mirror(equality, Source.CONSTANT, name, spans)

    def _is_an_input(self, name: str) -> bool:
        """Whether the test does anything with the constant but expect it."""
        expecting = Origin()
        for each in self._equalities:
            for side in each.sides:
                if name in side.constants and not side.functions:
                    expecting.take(side)
        names = {name, *(alias for constant, alias in expecting.aliases if constant == name)}
        for scope in self._scopes:
            for node in _evaluated(scope):
                loads = isinstance(getattr(node, "ctx", None), ast.Load)
                if loads and last_name(node) in names and node not in expecting.nodes:
                    return True
        return False

    def _of_calls(self, equality: Equality) -> Iterator[tuple[Mirror, Equality]]:
        left, right = equality.sides
        if left.functions and left.spelt == right.spelt:
            if _as_written(left) == _as_written(right):
                yield _mirror(equality, Source.SAME_CALL, " and ".join(sorted(left.functions)), [])
        elif left.functions - right.functions and right.functions - left.functions:
            for name in sorted(left.functions ^ right.functions):
                yield _mirror(
                    equality, Source.OTHER_CALL, name, self._definitions.of_function(name)
                )

    def _acts_between(self) -> bool:
        """Whether a value is taken, and then something is done that ought to leave it alone."""
        read = {node for each in self._equalities for side in each.sides for node in side.nodes}
        function = self._test.function
        checks = self._helped | {check.node for check in checks_in(function.file, function.node)}
        body = [node for statement in function.node.body for node in ast.walk(statement)]
        calls = _calls_in(function.node)
        names = {
            name for each in self._equalities for side in each.sides for name in side.functions
        }
        taken = [x.lineno for x in calls if x in read and last_name(x.func) in names]
        acts: list[ast.expr] = [
            call
            for call in calls
            if call not in read | checks and last_name(call.func) not in _HARMLESS
        ]
        acts += [
            node
            for node in body
            if isinstance(node, (ast.Attribute, ast.Subscript)) and type(node.ctx) is not ast.Load
        ]
        return any(min(taken, default=0) < node.lineno for node in acts)


def _pairs(condition: ast.expr | None) -> Iterator[tuple[ast.expr, ast.expr] | None]:
    """The two sides of each part of a condition, or None for a part that is no equality."""
    if isinstance(condition, ast.BoolOp) and isinstance(condition.op, ast.And):
        for part in condition.values:
            yield from _pairs(part)
    elif isinstance(condition, ast.Compare) and [type(each) for each in condition.ops] == [ast.Eq]:
        yield _exact(condition.left), _exact(condition.comparators[0])
    elif isinstance(condition, ast.Call) and last_name(condition.func) == "isclose":
        yield (condition.args[0], condition.args[1]) if len(condition.args) == 2 else None
    else:
        yield None


def _is_written_out(node: ast.expr) -> bool:
    return not any(isinstance(each, ast.Name) for each in ast.walk(node))


@functools.cache
def _calls_in(function: Def) -> list[ast.Call]:
    return [node for each in function.body for node in ast.walk(each) if isinstance(node, ast.Call)]


def _exact(node: ast.expr) -> ast.expr:
    near = isinstance(node, ast.Call) and last_name(node.func) == "approx"
    return node.args[0] if near and isinstance(node, ast.Call) and node.args else node


def _as_written(side: Origin) -> set[str]:
    """Its calls. Two objects that were made alike may since have been treated differently."""
    return {ast.dump(node) for node in side.nodes if isinstance(node, ast.Call)}


def _evaluated(scope: Scope) -> Iterator[ast.AST]:
    """The nodes of a function, less the messages of its assertions."""
    waiting: list[ast.AST] = [scope.function.node]
    while waiting:
        yield (node := waiting.pop())
        waiting += [node.test] if isinstance(node, ast.Assert) else ast.iter_child_nodes(node)


def _mirror(
    equality: Equality, source: Source, name: str, spans: list[tuple[str, int, int]]
) -> tuple[Mirror, Equality]:
    path, line = equality.scope.function.file.path, equality.check.node.lineno
    return Mirror(equality.key, path, line, source, name, spans), equality
