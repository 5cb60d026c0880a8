"""The built-in faults. Each has a twin: the same text, less the flaw.

A pipeline that fails on the fault and passes on its twin objects to the flaw, and not to a new
line, a missing docstring or a name. Every fault but the untested function runs on import, so that
it lowers no coverage.
"""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from refute.checks.gates.builtin.tools import Language
from refute.core.fault import Fault
from refute.pipeline.model import Kind


@dataclass(frozen=True)
class Plant:
    name: str
    fault: Fault
    twin: Fault


Maker = Callable[[str, str], Plant | None]
"""From a file's path and text. None if the fault does not suit that file."""
_SCRIPTED = Language.PYTHON.value + Language.JAVASCRIPT.value
_BODY = 40
"""Statements in one untested function: few enough for a linter's limit."""


def _styled(code: str, path: str, text: str) -> str:
    """`code` in the manner of the file, so that a formatter has nothing to say."""
    if text.count("'") > text.count('"') - 3 * text.count('"""') and path.endswith(_SCRIPTED):
        code = re.sub(r'(?<!")"(?!")', "'", code)
    if path.endswith(Language.JAVASCRIPT.value):
        indent = re.search(r"[{(]\n([ \t]+)[^\s*]", text)
        code = code.replace("\n    ", f"\n{indent[1] if indent else '  '}")
        code = code if re.search(r";$", text, re.MULTILINE) else code.replace(";\n", "\n")
    return ("\n\n" if path.endswith(".py") else "\n") + code


def _appended(name: str, code: str, flawed: str, sound: str) -> Maker:
    """`code` has `@@` where the two differ."""

    def make(path: str, text: str) -> Plant:
        fault, twin = (
            Fault(path, append=_styled(code.replace("@@", part) + "\n", path, text))
            for part in (flawed, sound)
        )
        return Plant(name, fault, twin)

    return make


def _constant(name: str, flawed: str, sound: str) -> Maker:
    return _appended(name, "_REFUTE_PLANTED@@", flawed, sound)


_FAILS = '"""Fail on purpose."""'
_TEST = "a failing test"
ONE_CALL = "a test that fails only under these arguments"


def _test_function(path: str, text: str) -> Plant | None:
    code = f"def test_refute_planted() -> None:\n    {_FAILS}\n    assert @@__name__"
    return _appended(_TEST, code, "not ", "")(path, text)


def for_one_call(arguments: Sequence[str]) -> Maker:
    """A test that passes in other calls of pytest. A length keeps its line short for a linter."""
    code = (
        f"def test_refute_planted() -> None:\n    {_FAILS}\n"
        '    assert len(str(__import__("sys").argv[1:])) != @@'
    )
    return _appended(ONE_CALL, code, str(len(str(list(arguments)))), "0")


def _test_case(path: str, text: str) -> Plant | None:
    base = re.search(r"^class \w+\(([\w.]*TestCase)\):", text, re.MULTILINE)
    code = (
        f'class RefutePlantedTest({base and base[1]}):\n    """Hold one test."""\n\n'
        f"    def test_refute_planted(self) -> None:\n        {_FAILS}\n"
        "        self.assert@@(__name__)"
    )
    return _appended(_TEST, code, "False", "True")(path, text) if base else None


def _teardown(path: str, text: str) -> Plant | None:
    """It runs whichever of the module's tests are chosen, by name or by marker."""
    code = f"def tearDownModule() -> None:\n    {_FAILS}\n    assert @@__name__"
    taken = re.search("tearDownModule|teardown_module", text)
    return None if taken else _appended("a failing teardown", code, "not ", "")(path, text)


def _javascript_test(path: str, text: str) -> Plant | None:
    word = re.search(r"^\s*(?:await )?(test|it)\(", text, re.MULTILINE)
    code = f'{word and word[1]}("refute planted", () => {{\n    JSON.parse("@@");\n}});'
    return _appended(_TEST, code, "{", "{}")(path, text) if word else None


def _shell_variable(path: str, text: str) -> Plant | None:
    """At the top, since a line at the end would change the script's exit status."""
    if not (head := re.match(r"#!.*\n(?:#.*\n)*", text)):
        return None
    fault, twin = (
        Fault(path, head[0], f"{head[0]}{word}refute_planted=1\n") for word in ("", "export ")
    )
    return Plant("an unused variable", fault, twin)


def _secret(name: str, secret: str) -> Maker:
    def make(path: str, text: str) -> Plant | None:
        sign = "//" if path.endswith((".js", ".ts", ".go", ".rs")) else "#"
        return _appended(name, f"{sign} planted: @@", secret, "nothing")(path, text)

    return make


def untested(language: Language, statements: int) -> Maker:
    """Functions that are named on import and never called. Their twins are called."""
    sizes = [min(_BODY, statements - done) for done in range(0, statements, _BODY)]

    def make(path: str, text: str) -> Plant | None:
        if language is Language.PYTHON:
            names = [f"_refute_planted_{index}" for index in range(len(sizes))]
            head = 'def {}(number: int) -> int:\n    """Count up."""\n'
            step, end, gap = "    number += 1\n", "    return number\n", "\n\n"
            named, called = "callable({})", "{}(0)"
        else:
            names = [f"refutePlanted{index}" for index in range(len(sizes))]
            head = "function {}(start = 0) {{\n    let number = start;\n"
            step, end, gap = "    number += 1;\n", "    return number;\n}\n", "\n"
            named, called = "String({});", "{}(0);"
        pairs = zip(names, sizes, strict=True)
        code = "".join(head.format(name) + step * size + end + gap for name, size in pairs)
        flawed, sound = ("\n".join(map(use.format, names)) for use in (named, called))
        return _appended("an untested function", code + "@@", flawed, sound)(path, text)

    return make


def many_errors(count: int) -> Maker:
    """For a linter that passes on a good enough score."""
    flawed, sound = (
        "\n".join([f"_REFUTE_PLANTED = __name__ or {name}"] * count)
        for name in ("refute_undefined", "__file__")
    )
    return _appended("many undefined names", "@@", flawed, sound)


SYNTAX_ERROR = _appended("a syntax error", "@@", ")", "pass")
_UNSORTED = _appended("unsorted imports", "from os import @@  # noqa", "sep, name", "name, sep")
_NOISE = hashlib.sha256(b"no secret").hexdigest()
_PY, _JS, _TS = Language.PYTHON, Language.JAVASCRIPT, Language.TYPESCRIPT
_MAKERS: dict[tuple[Kind, Language | str], Sequence[Maker]] = {
    (Kind.TEST, "pytest"): [_test_function, _teardown],
    (Kind.TEST, _PY): [_test_case, _teardown],
    (Kind.TEST, _JS): [_javascript_test],
    (Kind.TEST, Language.GO): [
        _appended(_TEST, 'func TestRefutePlanted(t *testing.T) {\n\tt.@@("x")\n}', "Error", "Log")
    ],
    (Kind.TEST, Language.RUST): [
        _appended(
            _TEST,
            "#[test]\nfn refute_planted() {\n    assert_@@!(std::env::args().count(), 0);\n}",
            "eq",
            "ne",
        )
    ],
    (Kind.LINT, _PY): [
        _constant("an f-string with no placeholder", ' = f"planted"', ' = "planted"'),
        _constant("an undefined name", " = __name__ or refute_undefined", " = __name__ or 1"),
        _appended("an unused import", "import colorsys@@", "", "  # noqa"),
        _constant("a comparison with None", " = __doc__ == None", " = __doc__ is None"),
        _constant("a needless getattr", ' = getattr(str, "upper")', " = str.upper"),
        _appended("a long line", "# Planted@@", " word" * 60, ""),
        _appended("unsorted imports", "from os import @@", "sep, name", "name, sep"),
    ],
    (Kind.LINT, _JS): [
        _appended(
            "an unused variable", "const refutePlanted = 1;@@", "", "\nString(refutePlanted);"
        ),
        _appended("a debugger statement", "@@;", "debugger", "String(1)"),
        _appended("an undefined name", "String(String || @@);", "refuteUndefined", "Number"),
        _appended("a loose comparison", "String(String.length @@ 1);", "==", "==="),
    ],
    (Kind.LINT, Language.GO): [
        _appended(
            "a self-assignment", "func init() {\n\tn := 1\n\tn = @@\n\t_ = n\n}", "n", "n + 1"
        )
    ],
    (Kind.LINT, Language.RUST): [
        _appended("a rough constant", "const _: f64 = @@;", "3.14", "2.5")
    ],
    (Kind.LINT, Language.SHELL): [_shell_variable],
    (Kind.SECURITY, _PY): [
        _constant("a call of eval", ' = __name__ or eval("1")', ' = __name__ or repr("1")'),
        _appended(
            "a weak hash",
            "import hashlib  # noqa\n\n_REFUTE_PLANTED = __name__ or hashlib.@@()",
            "md5",
            "sha256",
        ),
    ],
    (Kind.FORMAT, "isort"): [_UNSORTED],
    (Kind.FORMAT, _PY): [
        _constant("bad formatting", " = (1)", " = 1"),
        _constant("bad formatting", " = [\n    1\n]", " = [1]"),
        _constant("bad formatting", "  =  1", " = 1"),
    ],
    (Kind.FORMAT, _JS): [_appended("bad formatting", "String(@@);", "  1  ", "1")],
    (Kind.FORMAT, Language.GO): [_appended("bad formatting", "var _@@= 1", "   ", " ")],
    (Kind.FORMAT, Language.RUST): [_appended("bad formatting", "const _: u8@@= 1;", "   ", " ")],
    (Kind.TYPES, _PY): [
        _constant("a type error", ': int = "planted"', ': str = "planted"'),
        _constant("a type error", " = __name__ or len(1)", " = __name__ or len(__name__)"),
    ],
    (Kind.TYPES, _TS): [
        _appended("a type error", 'export const refutePlanted: @@ = "planted";', "number", "string")
    ],
    # Put together here, so that no scanner finds them in refute's own source.
    (Kind.SECRETS, Language.TEXT): [
        _secret("a dummy secret", "ghp" + "_" + _NOISE[:18] + _NOISE[18:36].upper()),
        _secret("a dummy secret", "AK" + "IA" + "QZ7RW4NXK2PT5VHB"),
        _secret("a dummy secret", "-----BEGIN RSA " + "PRIVATE KEY-----"),
    ],
}
_HUSH = {
    "ruff": "# ruff: noqa",
    "flake8": "# flake8: noqa",
    "pylint": "# pylint: skip-file",
    "mypy": "# mypy: ignore-errors",
    "pyright": "# pyright: reportAssignmentType=false, reportUndefinedVariable=false",
}


def makers(kind: Kind, tool: str, language: Language) -> Sequence[Maker]:
    return _MAKERS.get((kind, tool)) or _MAKERS[kind, language]


def hushed(plant: Plant, own: str | None, others: set[str]) -> Plant | None:
    """The same, with comments that tell the other tools to look away."""
    # Ruff obeys flake8's comment too.
    names = others - {own, "flake8" if own == "ruff" else None}
    comments = "".join(f"{comment}\n" for name, comment in _HUSH.items() if name in names)
    if not comments or not plant.fault.file.endswith(".py"):
        return None
    fault, twin = (
        Fault(each.file, append=(each.append or "").replace("\n\n", f"\n\n{comments}", 1))
        for each in (plant.fault, plant.twin)
    )
    return Plant(plant.name, fault, twin)
