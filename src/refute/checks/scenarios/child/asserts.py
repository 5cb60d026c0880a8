"""Making a plain `assert` show its values, each of which is evaluated once as before."""

import ast
import os
import re
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

from refute.scenarios import Site

Value = TypeVar("Value")

# No Python source can spell these names.
FACTORY, _WATCH = "@Watch", "@watch"
_SHOWN = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.BinOp, ast.Await)
_BARE_OBJECT = re.compile(r"<.* at 0x[0-9a-f]+>")
_CHECKING = re.compile(r"(\b|_)(assert\w*|validate\w*|fail|raises)$")
_OWN_SCOPE = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Failed(AssertionError):
    def __init__(self, source: str, values: dict[str, object], *message: object) -> None:
        super().__init__(*message)
        self.source, self.values = source, values

    def __str__(self) -> str:
        return "\n".join(self.lines(str))

    def lines(self, shorten: Callable[[str], str]) -> list[str]:
        lines = [shorten(f"assert {self.source}"), *(f"    {shorten(str(m))}" for m in self.args)]
        # In the order of the source, and the whole before its parts.
        for source in sorted(self.values, key=lambda each: (self.source.find(each), -len(each))):
            value = self.values[source]
            if not (callable(value) or isinstance(value, ModuleType | Site) or value is os.environ):
                shown = _repr(value)
                if shown != source and not _BARE_OBJECT.fullmatch(shown):
                    lines.append(f"    {shorten(source)} is {shorten(shown)}")
        return lines


class Watch:
    """Collects the values of one `assert`."""

    on_pass: Callable[["Watch"], None] = staticmethod(lambda watch: None)

    def __init__(self, source: str) -> None:
        self.source = source
        self.values: dict[str, object] = {}

    def __call__(self, source: str, value: Value) -> Value:
        self.values[source] = value
        return value

    def failed(self, *message: object) -> Failed:
        return Failed(self.source, self.values, *message)

    def expects_404(self) -> bool:
        """Whether it names that status, and no success beside it."""
        statuses = re.findall(r"(?<![\w/'\"])(404|20\d)(?![\w'\"])", self.source)
        return set(statuses) == {"404"}

    def passed(self) -> None:
        Watch.on_pass(self)


def rewritten(module: ast.Module) -> ast.Module:
    """Its namespace must hold `Watch` as FACTORY. The checks stay in under `python -O`."""
    _Asserts().visit(module)
    return ast.fix_missing_locations(module)


def checks_by_other_means(module: ast.Module) -> bool:
    """Whether it raises for itself, or calls the like of `assertEqual`. Neither can be watched."""
    return any(
        isinstance(node, ast.Raise)
        or (isinstance(node, ast.Call) and _CHECKING.search(ast.unparse(node.func)))
        for node in ast.walk(module)
    )


class _Asserts(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        if isinstance(node.test, ast.Tuple) and node.test.elts:
            # `assert (test, "message")` is always true, so it must not count as a check.
            return [ast.copy_location(ast.Expr(node.test), node)]
        source = ast.Constant(ast.unparse(node.test))
        start = ast.Assign([ast.Name(_WATCH, ast.Store())], _call(FACTORY, "", source))
        failure = ast.Raise(_call(_WATCH, "failed", *filter(None, [node.msg])))
        check = ast.If(_watched(node.test), [ast.Expr(_call(_WATCH, "passed"))], [failure])
        return [ast.copy_location(statement, node) for statement in (start, check)]


def _watched(node: ast.expr, *, shown: bool = True) -> ast.expr:
    source = ast.unparse(node)
    if isinstance(node, _OWN_SCOPE):
        # Only this part is evaluated once, outside the loop.
        node.generators[0].iter = _watched(node.generators[0].iter)
    elif not isinstance(node, ast.Lambda | ast.JoinedStr):
        for name, child in ast.iter_fields(node):
            setattr(node, name, _inside(child, shown=name != "func"))
    wanted = isinstance(node, (*_SHOWN, *_OWN_SCOPE[:3]))
    if not shown or not wanted or isinstance(getattr(node, "ctx", None), ast.Store):
        return node
    return ast.copy_location(_call(_WATCH, "", ast.Constant(source), node), node)


def _inside(child: Any, *, shown: bool) -> Any:
    if isinstance(child, list):
        return [_inside(each, shown=shown) for each in child]
    if isinstance(child, ast.keyword):
        child.value = _watched(child.value)
    return _watched(child, shown=shown) if isinstance(child, ast.expr) else child


def _call(name: str, method: str, *args: ast.expr) -> ast.Call:
    function: ast.expr = ast.Name(name, ast.Load())
    return ast.Call(
        ast.Attribute(function, method, ast.Load()) if method else function, [*args], []
    )


def _repr(value: object) -> str:
    try:
        return repr(value)
    except Exception as error:
        return f"<a {type(value).__name__} whose repr raised {type(error).__name__}>"
