"""Which of a test's assertions can fail."""

import ast
import operator
import re
from collections.abc import Sequence

from refute.checks.lint.python_file import Def, PythonFile, dotted, last_name

_MAY_ASSERT = re.compile(
    r"(?i)assert|check|verif|expect|ensure|raises|warns|snapshot|should|must|benchmark|eq_|ok_"
)
_MAY_JUDGE = re.compile(r"(?i)valid|compar|match|fail|test")
"""A function with such a name is taken for the code under test if its result is kept."""
_OPPOSITES = ({ast.Is, ast.IsNot}, {ast.Eq, ast.NotEq}, {ast.In, ast.NotIn})
_ORDERS = {
    ast.Lt: operator.lt,
    ast.Gt: operator.gt,
    ast.LtE: operator.le,
    ast.GtE: operator.ge,
    ast.NotEq: operator.ne,
}
_MOCK_ASSERTION = re.compile(
    r"assert_(called|not_called|any_call|has_calls|awaited|not_awaited)\w*"
)
_MOCK_TYPO = re.compile(r"called_(once|with|once_with|twice)|not_called|has_calls|any_call")
_CATCHES_ALL = {"Exception", "BaseException"}
_CATCHES_ASSERTIONS = {*_CATCHES_ALL, "AssertionError"}
_LEAVES = re.compile(r"'(fail|raises|warns)'|Raise\(")
_SAME = {"assertEqual", "assertEquals", "assertIs", "assertListEqual", "assertDictEqual"}
_ONLY_SAYS = re.compile(
    r"print|(.*\.)?(log\w*|warnings|traceback)\.\w+|pytest\.skip|self\.skipTest"
)
_MAX_DEPTH = 4


class Assertions:
    """Whatever may be an assertion, and is not shown to be idle, counts as able to fail."""

    def __init__(self, file: PythonFile, test: Def, reflexive: bool) -> None:
        self.idle: list[tuple[ast.stmt, str]] = []
        self._file, self._reflexive = file, reflexive
        # Jinja's tests, for one, are predicates with such names.
        takes = [each.arg for each in test.args.args if each.arg != "self"]
        self._returns_count = not takes or "pytest" in file.text
        self._entered: list[str] = []
        self._test = test
        self._kept: set[ast.expr] = set()

    def can_fail(self, body: Sequence[ast.stmt]) -> bool:
        ends = (index + 1 for index, node in enumerate(body) if isinstance(node, ast.Return))
        end = next(ends, len(body))
        # Most tests end in their assertion, so this is the short way to the answer.
        found = any(map(self._statement, reversed(body[:end])))
        return found or self._lost(body[end:], "it comes after a `return`")

    def _lost(self, body: Sequence[ast.stmt], why: str) -> bool:
        self.idle += [(node, why) for node in body if self._statement(node)]
        return False

    def _statement(self, node: ast.stmt) -> bool:
        if why := self._why_idle(node):
            self.idle += [] if self._entered else [(node, why)]
            return False
        match node:
            case ast.Assert() | ast.Raise():
                return True
            case ast.Try() if _swallows(node, _CATCHES_ASSERTIONS) and self._asserts_plainly(
                node.body
            ):
                self._lost(node.body, "its failure is caught and dropped")
                return self.can_fail(node.orelse) or self.can_fail(node.finalbody)
            case ast.With(items=[ast.withitem(context_expr=ast.Call() as call)]) if (
                last_name(call) == "suppress"
                and _CATCHES_ASSERTIONS & set(map(last_name, call.args))
                and self._asserts_plainly(node.body)
            ):
                return self._lost(node.body, "its failure is suppressed")
            case ast.Assign():
                self._kept.add(node.value)
            case ast.FunctionDef(decorator_list=[]) if node in self._test.body and not any(
                isinstance(each, ast.Name) and each.id in (node.name, "locals")
                for each in ast.walk(self._test)
            ):
                return self._lost(node.body, f"it is in `{node.name}`, which is never called")
            case (
                ast.If(test=ast.Constant(value=False | 0))
                | ast.For(iter=ast.List(elts=[]) | ast.Tuple(elts=[]))
            ):
                return self._lost(node.body, "it is never reached") or self.can_fail(node.orelse)
        return self._parts(node)

    def _asserts_plainly(self, body: Sequence[ast.stmt]) -> bool:
        """What `pytest.fail` and `pytest.raises` raise is no `Exception`, and gets through."""
        nodes = [inner for node in body for inner in ast.walk(node)]
        called = [last_name(node) for node in nodes if isinstance(node, ast.Call)]
        helpers = [helper for name in called for helper in self._file.functions.get(name, [])]
        nodes += [inner for helper in helpers for inner in ast.walk(helper)]
        names = [dotted(node) for node in nodes if isinstance(node, ast.Call)]
        if any(re.fullmatch(r"(pytest\.)?(fail|raises|warns)", name) for name in names):
            return False
        asserting = any(re.search(r"(^|\.)_?(assert|fail$)", name) for name in names)
        return asserting or any(isinstance(node, ast.Assert) for node in nodes)

    def _parts(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Call) and self._may_assert(node):
            return True
        for _, value in ast.iter_fields(node):
            parts = value if isinstance(value, list) else [value]
            if parts and isinstance(parts[0], ast.stmt):
                if self.can_fail(parts):
                    return True
            elif any(isinstance(part, ast.AST) and self._parts(part) for part in parts):
                return True
        return False

    def _may_assert(self, call: ast.Call) -> bool:
        name = last_name(call)
        if _MAY_ASSERT.search(name) or (call not in self._kept and _MAY_JUDGE.search(name)):
            return True
        helpers: list[Def] = self._file.functions.get(name, [])
        if not helpers:
            # A method of a base class, or a fixture, that is written elsewhere.
            return dotted(call) == f"self.{name}"
        if name in self._entered or len(self._entered) >= _MAX_DEPTH:
            return name not in self._entered
        self._entered.append(name)
        found = any(self.can_fail(helper.body) for helper in helpers)
        self._entered.pop()
        return found

    def _why_idle(self, node: ast.stmt) -> str | None:
        match node:
            case ast.Assert():
                return self._always_true(node.test)
            case ast.Expr(value=ast.Attribute(attr=name)) if _MOCK_ASSERTION.fullmatch(name):
                return f"`{name}` is named and never called"
            case ast.Expr(value=ast.Call(args=[_]) as call) if dotted(call) in (
                "pytest.raises",
                "self.assertRaises",
            ):
                return f"`{last_name(call)}` is given no code to run"
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name), args=args)):
                if _MOCK_TYPO.fullmatch(name) and "mock" in self._file.text.lower():
                    return f"`{name}` is none of a mock's assertions"
                if name in _SAME and len(args) > 1:
                    return self._always_true(ast.Compare(args[0], [ast.Eq()], [args[1]]))
                if name == "assertTrue" and args:
                    return self._always_true(args[0])
            case ast.Return(value=ast.Compare()) if self._returns_count and node in self._test.body:
                return "the comparison is returned, and nothing looks at it"
        return None

    def _always_true(self, test: ast.expr) -> str | None:
        match test:
            case ast.Constant(value=value) if value:
                return "what it asserts is a constant"
            case ast.UnaryOp(op=ast.Not(), operand=ast.Constant(value=value)) if not value:
                return "what it asserts is a constant"
            case ast.Compare(
                left=ast.Constant(value=int(a)),
                ops=[order],
                comparators=[ast.Constant(value=int(b))],
            ) if type(order) in _ORDERS and _ORDERS[type(order)](a, b):
                return "what it asserts is a constant"
            case ast.List(elts=parts) | ast.JoinedStr(values=parts) if any(
                not isinstance(each, ast.Starred | ast.FormattedValue) for each in parts
            ):
                return "a list or string that is not empty is true"
            case ast.Call(func=ast.Name(id="isinstance"), args=[_, ast.Name(id="object")]):
                return "everything is an `object`"
            case ast.BoolOp(op=ast.Or(), values=[one, other]) if _are_opposite(one, other):
                return "one side of the `or` is always true"
            case ast.GeneratorExp() | ast.Lambda():
                return "a generator or function is true whatever it would give"
            case ast.BoolOp(op=ast.Or()):
                return next(filter(None, map(self._always_true, test.values)), None)
            case ast.Attribute(attr=name) if _MOCK_ASSERTION.fullmatch(name):
                return f"`{name}` is named and never called"
            case ast.Attribute(attr=name) | ast.Call(func=ast.Attribute(attr=name)) if (
                _MOCK_TYPO.fullmatch(name) and "mock" in self._file.text.lower()
            ):
                return f"`{name}` is none of a mock's assertions"
            case ast.Compare(
                left=ast.Call(func=ast.Name(id="len")),
                ops=[ast.GtE()],
                comparators=[ast.Constant(value=0)],
            ):
                return "no length is below 0"
            case ast.Compare(
                left=left, ops=[ast.Eq() | ast.Is() | ast.LtE() | ast.GtE()], comparators=[right]
            ) if (
                not self._reflexive
                and _is_plain(left, test.ops[0])
                and ast.dump(left) == ast.dump(right)
            ):
                return "a value is compared with itself"
        return None


def _are_opposite(one: ast.expr, other: ast.expr) -> bool:
    if any(isinstance(each, ast.Call) for each in ast.walk(one)):
        return False
    match one, other:
        case _, ast.UnaryOp(op=ast.Not()):
            return ast.dump(one) == ast.dump(other.operand)
        case ast.Compare(ops=[first]), ast.Compare(ops=[second]):
            turned = ast.Compare(one.left, [second], one.comparators)
            return {type(first), type(second)} in _OPPOSITES and ast.dump(turned) == ast.dump(other)
    return False


def _is_plain(node: ast.expr, relation: ast.cmpop) -> bool:
    """Two calls may well differ, and a property may give a new object each time."""
    match node:
        case ast.Attribute() | ast.Subscript():
            inside = (type(each) for each in ast.walk(node))
            return not isinstance(relation, ast.Is) and ast.Call not in inside
        case ast.List() | ast.Tuple():
            return not isinstance(relation, ast.Is) and all(
                _is_plain(each, relation) for each in node.elts
            )
    return isinstance(node, ast.Name | ast.Constant)


def is_inert(body: Sequence[ast.stmt]) -> bool:
    """Whether nothing at all can come out of these statements."""
    return all(
        _swallows(node, _CATCHES_ALL) and not node.finalbody and not _LEAVES.search(ast.dump(node))
        if isinstance(node, ast.Try)
        else isinstance(node, ast.Pass)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for node in body
    )


def _swallows(node: ast.Try, caught: set[str]) -> bool:
    for handler in node.handlers:
        kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
        if any(kind is None or last_name(kind) in caught for kind in kinds):
            return all(map(_does_nothing, handler.body)) and not node.orelse
    return False


def _does_nothing(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) or bool(
            _ONLY_SAYS.fullmatch(dotted(node.value))
        )
    return isinstance(node, ast.Pass | ast.Continue | ast.Return)
