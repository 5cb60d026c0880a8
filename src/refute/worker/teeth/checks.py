"""The places in a function of test code that could fail a test on purpose."""

from __future__ import annotations

import ast
import enum
import functools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .files import DEFS, Def, File, last_name
from .tautology import always_false, always_true, is_known, value_of

_ASSERTS = re.compile(r"_*(assert|fail(If|Unless))|(raises|warns|deprecated_call|RaisesGroup)$")
_OF_UNITTEST = re.compile(r"assert[A-Z]|fail$")
_EXPECTS_AN_ERROR = re.compile(r"raises|assertRaises")
_RELATIONS: dict[str, type[ast.cmpop]] = {
    "assertNotEqual": ast.NotEq,
    "assertIs": ast.Is,
    "assertIsNot": ast.IsNot,
    "assertGreater": ast.Gt,
    "assertGreaterEqual": ast.GtE,
    "assertLess": ast.Lt,
    "assertLessEqual": ast.LtE,
}
_EQUAL = re.compile(
    r"assert(Almost|Dict|List|Tuple|Set|Sequence|MultiLine|Count)?Equals?$"
    r"|assert_(allclose|(array_|almost_)?equal)$"
)
_CATCH_ALL = {"AssertionError", "Exception", "BaseException"}
_LOOPS = (ast.For, ast.AsyncFor)
_WITHS = (ast.With, ast.AsyncWith)


class Kind(enum.Enum):
    ASSERTION = "assertion"
    HELPER = "helper"
    """A call of a function in the same file that holds checks."""
    ALARM = "alarm"
    """It fails whenever it runs, so a passing test does not run it."""
    TOOTHLESS = "cannot fail"
    SWALLOWED = "is caught when it fails"
    IDLE = "is only an expression, which asserts nothing"


@dataclass(frozen=True)
class Check:
    node: ast.stmt | ast.expr
    kind: Kind = Kind.ASSERTION
    condition: ast.expr | None = None
    certain: bool = True
    """A test that passes has run it."""
    swallowed: bool = False
    loop: ast.For | ast.AsyncFor | None = None
    """The innermost one around it."""
    after_raising: bool = False
    """It is in a block that is expected to raise, and is not the first statement there."""
    maker: ast.expr | None = None
    """It cannot fail if this is an ordinary class."""

    @property
    def doubtful(self) -> bool:
        """Only a run can tell whether it can fail: `a.b` may be a method, which is true."""
        return self.maker is not None or _is_dotted(self.condition)

    @property
    def bites(self) -> bool:
        return self.kind not in (Kind.TOOTHLESS, Kind.SWALLOWED, Kind.IDLE)

    @property
    def lines(self) -> range:
        return range(self.node.lineno, (self.node.end_lineno or self.node.lineno) + 1)

    @property
    def over_all(self) -> ast.GeneratorExp | ast.ListComp | None:
        """The comprehension, if the condition is `all(... for ...)`."""
        call = self.condition
        if isinstance(call, ast.Call) and last_name(call.func) == "all" and call.args:
            inner = call.args[0]
            return inner if isinstance(inner, (ast.GeneratorExp, ast.ListComp)) else None
        return None


@functools.cache
def checks_in(file: File, function: Def) -> list[Check]:
    """Those of nested functions too."""
    return list(_Reader(file, function).block(function.body, Check(function)))


def is_plain(checks: list[Check]) -> bool:
    """Whether a run could add nothing to what the text says."""
    if any(
        (check.loop and not _never_empty(check.loop.iter)) or check.over_all or check.after_raising
        for check in checks
    ):
        return False
    return any(
        check.certain and check.kind is Kind.ASSERTION and not check.doubtful for check in checks
    )


def _is_dotted(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Attribute) and (
        isinstance(node.value, ast.Name) or _is_dotted(node.value)
    )


class _Reader:
    def __init__(self, file: File, function: Def) -> None:
        self._file, self._bound = file, _bound_once(function)
        self._literals: dict[str, object] = {}
        for name, node in self._bound.items():
            if is_known(value := value_of(node, self._literals)):
                self._literals[name] = value
        self._parameters = {each.arg for each in function.args.args}
        self._may_have_left = False

    def block(self, statements: list[ast.stmt], where: Check) -> Iterator[Check]:
        for statement in statements:
            yield from self._statement(statement, where)

    def _statement(self, node: ast.stmt, where: Check) -> Iterator[Check]:
        where = replace(where, certain=False) if self._may_have_left else where
        if isinstance(node, ast.Assert):
            yield self._judged(replace(where, node=node, condition=node.test))
            yield from (each for each in self._calls(node.test, where) if each.kind is Kind.HELPER)
            return
        if isinstance(node, ast.Raise):
            yield replace(where, node=node, kind=Kind.ALARM)
        if isinstance(node, ast.Expr) and _is_unasserted(node.value):
            yield replace(where, node=node, kind=Kind.IDLE)
        for part in ast.iter_child_nodes(node):
            if isinstance(part, ast.withitem):
                part = part.context_expr  # noqa: PLW2901
                if getattr(part, "id", "") in self._parameters:  # As in `with expectation:`.
                    yield replace(where, node=part, kind=Kind.ALARM)
            if isinstance(part, ast.expr):
                yield from self._calls(part, where, alone=isinstance(node, ast.Expr))
        yield from self._inside(node, where)
        self._may_have_left |= isinstance(node, (ast.Return, ast.Continue, ast.Break))

    def _inside(self, node: ast.stmt, where: Check) -> Iterator[Check]:
        maybe = replace(where, certain=False)
        if isinstance(node, (*DEFS, ast.ClassDef)):
            left = self._may_have_left
            yield from self.block(node.body, Check(node, certain=False))
            self._may_have_left = left
        elif isinstance(node, _LOOPS):
            looping = where if _never_empty(node.iter) else maybe
            yield from self.block(node.body, replace(looping, loop=node))
            yield from self.block(node.orelse, maybe)
        elif isinstance(node, _WITHS):
            calls = [x.context_expr for x in node.items if isinstance(x.context_expr, ast.Call)]
            if any(last_name(x.func) == "suppress" and _catches(*x.args) for x in calls):
                where = replace(maybe, swallowed=True)
            yield from self.block(node.body[:1], where)
            if any(_EXPECTS_AN_ERROR.match(last_name(call.func)) for call in calls):
                where = replace(maybe, after_raising=True)
            yield from self.block(node.body[1:], where)
        else:
            handlers = getattr(node, "handlers", [])
            first = next((x for x in handlers if x.type is None or _catches(x.type)), None)
            quiet = first is not None and all(map(_does_nothing, first.body))
            body = where if isinstance(node, ast.Try) and not handlers else maybe
            body = replace(body, swallowed=where.swallowed or quiet)
            yield from self.block(getattr(node, "body", []), body)
            for branch in (*handlers, *getattr(node, "cases", ())):
                # An assertion about an error that did not happen is not one that was missed.
                for check in self.block(branch.body, maybe):
                    yield replace(check, kind=Kind.ALARM) if handlers and check.bites else check
            for name in ("orelse", "finalbody"):
                yield from self.block(getattr(node, name, []), maybe)

    def _calls(self, root: ast.expr, where: Check, alone: bool = False) -> Iterator[Check]:
        for call in ast.walk(root):
            if not isinstance(call, ast.Call):
                continue
            name = last_name(call.func)
            check = replace(where, node=call, certain=where.certain and call is root)
            if helpers := _helpers(self._file, call):
                if any(_holds_checks(self._file, each, set()) for each in helpers):
                    yield self._judged(replace(check, kind=Kind.HELPER))
            elif name == "fail" or _makes_warnings_errors(call) or _sets_a_trap(call):
                yield replace(check, kind=Kind.ALARM)
            elif (
                name in ("raises", "assertRaises") and alone and call is root and not call.args[1:]
            ):
                yield replace(check, kind=Kind.IDLE)
            elif _ASSERTS.match(name):
                yield self._judged(replace(check, condition=_condition(name, call.args)))

    def _judged(self, check: Check) -> Check:
        if check.condition and always_true(check.condition, self._literals):
            return replace(check, kind=Kind.TOOTHLESS)
        if check.swallowed:
            return replace(check, kind=Kind.SWALLOWED)
        if check.condition and always_false(check.condition):
            return replace(check, kind=Kind.ALARM)
        return replace(check, maker=_maker(check.condition, self._bound))


def _condition(name: str, arguments: list[ast.expr]) -> ast.expr | None:
    """What a method of unittest asserts, as an expression."""
    if not arguments or any(isinstance(each, ast.Starred) for each in arguments):
        return None
    first, rest = arguments[0], arguments[1:2]
    if rest and (relation := ast.Eq if _EQUAL.match(name) else _RELATIONS.get(name)):
        return ast.Compare(first, [relation()], rest)
    known: dict[str, ast.expr] = {
        "assertTrue": first,
        "assertFalse": ast.UnaryOp(ast.Not(), first),
        "assertIsNotNone": ast.Compare(first, [ast.IsNot()], [ast.Constant(None)]),
        "assertIsInstance": ast.Call(ast.Name("isinstance", ast.Load()), [first, *rest], []),
    }
    return known.get(name)


def _helpers(file: File, call: ast.Call) -> list[Def]:
    target = call.func
    # A mixin may declare unittest's methods, for a type checker.
    if _OF_UNITTEST.match(last_name(target)):
        return []
    own = isinstance(target, ast.Attribute) and getattr(target.value, "id", "") == "self"
    return file.named.get(last_name(target), []) if own or isinstance(target, ast.Name) else []


def _holds_checks(file: File, function: Def, seen: set[Def]) -> bool:
    if function in seen:
        return False
    seen.add(function)
    for node in ast.walk(function):
        if isinstance(node, ast.Assert) and not always_true(node.test, {}):
            return True
        if isinstance(node, ast.Call):
            helpers = _helpers(file, node)
            if any(_holds_checks(file, each, seen) for each in helpers if each is not function):
                return True
            if helpers in ([], [function]) and _ASSERTS.match(last_name(node.func)):
                return True
    return False


def _is_unasserted(node: ast.expr) -> bool:
    return isinstance(node, ast.Compare) or last_name(node).startswith("assert")


def _makes_warnings_errors(call: ast.Call) -> bool:
    values = [*call.args[:1], *(each.value for each in call.keywords)]
    strict = any(value_of(each, {}) in ("error", "raise") for each in values)
    filters = ("simplefilter", "filterwarnings", "catch_warnings", "errstate")
    return strict and last_name(call.func) in filters


def _sets_a_trap(call: ast.Call) -> bool:
    """Whether it takes something away, or makes it raise, so that any use of it is a failure."""
    name = last_name(call.func)
    emptied = name in ("setattr", "patch", "object") and call.args[1:]
    if name == "delattr" or (emptied and value_of(call.args[-1], {}) is None):
        return True
    effects = (each.value for each in call.keywords if each.arg == "side_effect")
    return any(re.search("Error|Exception", ast.unparse(each)) for each in effects)


def _catches(*kinds: ast.expr) -> bool:
    names = [each for kind in kinds for each in getattr(kind, "elts", [kind])]
    return any(last_name(each) in _CATCH_ALL for each in names)


def is_output(node: ast.AST) -> bool:
    """Whether it is a call that only prints or logs."""
    names = ("print", "print_exc", "debug", "info", "warning", "error", "exception")
    return isinstance(node, ast.Call) and last_name(node.func) in names


def _does_nothing(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) or is_output(node.value)
    return isinstance(node, (ast.Pass, ast.Continue)) or (
        isinstance(node, ast.Return) and node.value is None
    )


def _never_empty(node: ast.expr) -> bool:
    if isinstance(node, ast.Call) and last_name(node.func) == "range" and len(node.args) == 1:
        count = value_of(node.args[0], {})
        return isinstance(count, int) and count > 0
    return isinstance(node, (ast.Tuple, ast.List, ast.Set, ast.Constant)) and always_true(node, {})


def _bound_once(function: Def) -> dict[str, ast.expr]:
    """The local names that one plain assignment binds, with nothing to change that."""
    bound: Counter[str] = Counter()
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bound[node.id] += 1
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            bound.update(node.names)
        elif not isinstance(node, ast.keyword):
            names = (getattr(node, field, None) for field in ("arg", "name", "asname", "rest"))
            bound.update(name for name in names if isinstance(name, str))
    return {
        target.id: node.value
        for node in function.body
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name) and bound[target.id] == 1
    }


def _maker(condition: ast.expr | None, bound: dict[str, ast.expr]) -> ast.expr | None:
    """`C`, if the condition asks only whether `C(...)` gave something, or gave a `C`."""
    if isinstance(condition, ast.Compare) and isinstance(condition.ops[0], ast.IsNot):
        others = [value_of(each, {}) for each in condition.comparators]
        subject, wanted = condition.left if others == [None] else None, None
    elif isinstance(condition, ast.Call) and last_name(condition.func) == "isinstance":
        subject, wanted, *_ = *condition.args, None, None
    else:
        return None
    made = bound.get(subject.id) if isinstance(subject, ast.Name) else subject
    if not (isinstance(made, ast.Call) and last_name(made.func)[:1].isupper()):
        return None
    return made.func if wanted is None or ast.dump(wanted) == ast.dump(made.func) else None
