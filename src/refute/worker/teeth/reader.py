"""Reading a collected test: where it is written, what it says of itself, and what it compares."""

from __future__ import annotations

import ast
import functools
import inspect
import re
from collections.abc import Iterator
from typing import Any

from .checks import checks_in, is_plain
from .definitions import Definitions
from .facts import Mirror, Reading
from .files import Files, Function, Role, last_name
from .mirrors import Equality, Mirrors
from .origins import Origins, Scope, column

_SET_UP = ("setUp", "asyncSetUp", "setUpClass", "setUpTestData", "setup_method", "setup_class")
_TEAR_DOWN = ("tearDown", "asyncTearDown", "tearDownClass", "teardown_method", "teardown_class")
_EXCUSING_MARKS = {"benchmark", "xfail", "timeout", "limit_memory", "limit_leaks"}
_EXCUSING_MARKS |= {"mpl_image_compare"}
_EXCUSING_FIXTURES = re.compile(r"benchmark|codspeed|snapshot|_regression$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z']*")
_MEASURES = re.compile(r"\b(bench|benchmarks?|perf|fuzz|deadlocks?|hangs?|terminates)\b")
_NO_ERROR = re.compile(
    r"(\b(not|no|never|without|doesnt|dont|wont)|n't)( \w+){0,2}? "
    r"(rais|throw|error|exception|fail|crash|complain|reject|warn|blow|break|fall|explod|chok)"
    r"|\b(would|used to|previously)( \w+){0,2}? (rais|throw|fail|crash|caus)"
    r"|\b(raised|threw|crashed|segfault)"
)
_ACCEPTS = re.compile(
    r"\b(accept|allow|permit|tolerat|ignor|swallow|suppress|idempotent|pickl|serializable)"
    r"|\b(valid|ok|okay|fine|legal|passes|succeeds|noop|no op|twice|safe|harmless|silently)\b"
)
_SAYS_NOTHING = re.compile(
    r"tests?|it|is|can|be|a|an|the|run(s|ning)?|works?|smoke|basic|simple|sanity|calls?|called"
    r"|executes?|exists?|something|function|method|coverage|happy|path|returns?|result|[a-z]"
)
_A_BUG = re.compile(r"\b(bug|issues?|regression|gh|cve)\b")
_AGREEMENT = re.compile(
    r"\b(determinis|reproduc|repeat|stable|stabil|idempot|consisten|cach|memoi|equivalen|agree"
    r"|alias|delegat|symmetr|commut|invarian|singleton|seed|unchanged|identical|invers)"
    r"|\b(same|twice|again|pure|round ?trips?|default|defaults|wrapper|shortcut)\b"
)


class Reader:
    def __init__(self, files: Files) -> None:
        self._files, self._definitions = files, Definitions(files)
        self._mirrors: dict[object, list[tuple[Mirror, Equality]]] = {}

    def test(self, item: Any) -> Scope | None:
        """None for what is no function in the tests' own code, such as a doctest."""
        name = getattr(item, "originalname", None) or item.name
        owner = getattr(item, "cls", None) or getattr(item, "module", None)
        scope = self._scope(inspect.getattr_static(owner, name, None))
        if scope is None:
            return None
        outside = Scope(scope.live, scope.function, outside=True)
        given: dict[str, list[tuple[ast.expr, Scope]]] = {}
        for parameter, value in _parameters(scope.function):
            given.setdefault(parameter, []).append((value, outside))
        return Scope(scope.live, scope.function, given)

    def read(self, item: Any, test: Scope) -> Reading:
        function, words = test.function, _words(item, test.function)
        marks = list(item.iter_markers())
        filters = " ".join(str(x) for m in marks if m.name == "filterwarnings" for x in m.args)
        around = [each.function for each in self._around(item, _TEAR_DOWN + _SET_UP).values()]
        excused = (
            "error" in filters
            or _MEASURES.search(_spaced(f"{function.file.path} {function.name}"))
            or any(mark.name in _EXCUSING_MARKS for mark in marks)
            or any(map(_EXCUSING_FIXTURES.search, item.fixturenames))
            or any(check.bites for each in around for check in checks_in(each.file, each.node))
        )
        return Reading(
            function.file.path,
            function.node.lineno,
            function.name,
            cases=[],
            plain=is_plain(checks_in(function.file, function.node)),
            excused=bool(excused),
            expects_no_error=bool(_NO_ERROR.search(words) or _ACCEPTS.search(words)),
            guards_against_a_crash=bool(_NO_ERROR.search(_prose(function)) or _A_BUG.search(words)),
            names_a_case=_names_a_case(function),
            expects_a_death="UnhandledThreadException" in filters,
            mirrors=[mirror for mirror, _ in self.mirrors(item, test)],
        )

    def mirrors(self, item: Any, test: Scope) -> list[tuple[Mirror, Equality]]:
        around, owner = self._around(item, _SET_UP), getattr(item, "cls", None)
        # Classes that inherit a test and its set-up read alike.
        key = test.live, item.name.partition("[")[0], *(each.live for each in around.values())
        if key not in self._mirrors:
            self._mirrors[key] = self._find(item, test, around, owner)
        return self._mirrors[key]

    def _find(
        self, item: Any, test: Scope, around: dict[str, Scope], owner: type | None
    ) -> list[tuple[Mirror, Equality]]:
        origins = Origins(self._files, self._definitions, around, owner)
        mirrors = Mirrors(origins, self._definitions, test, around.values())
        # A property that Hypothesis tries is meant to relate one call to another.
        agreement = _AGREEMENT.search(_words(item, test.function))
        return mirrors.find(bool(agreement or item.get_closest_marker("hypothesis")))

    def _around(self, item: Any, methods: tuple[str, ...]) -> dict[str, Scope]:
        fixtures = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        values = {name: each[-1].func for name, each in fixtures.items() if each}
        if owner := getattr(item, "cls", None):
            values |= {name: inspect.getattr_static(owner, name, None) for name in methods}
        return {name: scope for name, value in values.items() if (scope := self._scope(value))}

    def _scope(self, value: object) -> Scope | None:
        live = self._files.behind(value, Role.TEST)
        function = self._files.function(live.__code__) if live else None
        return Scope(live, function) if live and function else None


def _parameters(function: Function) -> Iterator[tuple[str, ast.expr]]:
    """What `parametrize` gives each, as one expression for all the cases."""
    for mark in function.node.decorator_list:
        if isinstance(mark, ast.Call) and last_name(mark.func) == "parametrize" and mark.args[1:]:
            spelt, table = mark.args[:2]
            texts = (x.value for x in ast.walk(spelt) if isinstance(x, ast.Constant))
            names = " ".join(map(str, texts)).replace(",", " ").split()
            rows = _written_out(table, function)
            for index, name in enumerate(names):
                values = column(rows, index, len(names))
                part = ast.Subscript(table, ast.Constant(index), ast.Load())
                yield name, ast.List(values, ast.Load()) if values else part


def _written_out(table: ast.expr, function: Function) -> ast.expr:
    for node in function.file.tree.body if isinstance(table, ast.Name) else ():
        if isinstance(node, ast.Assign) and last_name(node.targets[0]) == last_name(table):
            return node.value
    return table


def _names_a_case(function: Function) -> bool:
    calls = (each.func for each in ast.walk(function.node) if isinstance(each, ast.Call))
    called = tuple(
        word for each in calls for word in _spaced(ast.unparse(each)).split() if word[2:]
    )
    words = _spaced(function.node.name).split()
    return any(not (_SAYS_NOTHING.fullmatch(word) or word.startswith(called)) for word in words)


def _words(item: Any, function: Function) -> str:
    blocks = (each for node in function.node.body for each in getattr(node, "items", ()))
    contexts = [ast.unparse(each.context_expr).partition("(")[0] for each in blocks]
    names = [function.name, item.name.partition("[")[0], *contexts]
    return " . ".join([*map(_spaced, names), _prose(function)])


@functools.cache
def _prose(function: Function) -> str:
    node = function.node
    lines = function.file.lines[node.lineno - 1 : node.end_lineno]
    comments = " ".join(line.partition("# ")[2] for line in lines)
    return f"{_spaced(ast.get_docstring(node) or '')} . {_spaced(comments)}"


def _spaced(text: str) -> str:
    return " ".join(_WORD.findall(text)).lower()
