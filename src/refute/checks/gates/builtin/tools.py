"""The tools for which there is a built-in fault, and the words in which each complains."""

import enum
import re
from dataclasses import dataclass

from refute.pipeline.model import Kind


class Language(enum.Enum):
    """With the endings of its files."""

    PYTHON = (".py",)
    JAVASCRIPT = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
    TYPESCRIPT = (".ts", ".mts", ".cts", ".tsx")
    GO = (".go",)
    RUST = (".rs",)
    SHELL = (".sh", ".bash")
    TEXT = (".py", ".js", ".ts", ".go", ".rs", ".rb", ".md", ".txt", ".yml", ".yaml", ".toml")


@dataclass(frozen=True)
class Tool:
    language: Language
    complaint: str
    """Matches a line that it prints only when it objects to something."""

    def complains_in(self, lines: list[str]) -> bool:
        return any(re.search(self.complaint, line) for line in lines)


_PY, _JS = Language.PYTHON, Language.JAVASCRIPT
_PYTEST_FAILS = r"^(FAILED|ERROR) \S+::|\b[1-9]\d* (failed|errors?)\b.* in (#|[\d.]+s)"
_THRESHOLD = r"FAIL Required test coverage|Coverage failure|does not meet|threshold .*not met"
_TABLE = [
    (Kind.TEST, "pytest", _PY, _PYTEST_FAILS),
    (Kind.TEST, "unittest django django-admin manage.py nose2", _PY, r"^FAILED \((fail|error)"),
    (Kind.TEST, "jest vitest", _JS, r"Tests:? +[1-9]\d* failed"),
    (Kind.TEST, "mocha", _JS, r"^ +[1-9]\d* failing"),
    (Kind.TEST, "node", _JS, r"^\S fail [1-9]"),
    (Kind.TEST, "go gotestsum", Language.GO, r"^(---|===) FAIL: "),
    (Kind.TEST, "cargo", Language.RUST, r"^test result: FAILED"),
    (Kind.COVERAGE, "pytest unittest django manage.py nose2 coverage", _PY, _THRESHOLD),
    (Kind.COVERAGE, "jest vitest mocha node nyc c8", _JS, _THRESHOLD),
    (Kind.LINT, "ruff", _PY, r"^(Found|Fixed) \d+ errors?(\.|:| \(\d+ fixed)|^::error title=.uff"),
    (Kind.LINT, "flake8 pycodestyle", _PY, r"^\S.*:\d+:\d+: [A-Z]+\d{3} (?!.*(\[\*\]|`))"),
    (Kind.LINT, "pyflakes", _PY, r"^\S.*:\d+:\d+:? (f-string is|undefined name|'.*' imported)"),
    (Kind.LINT, "pylint", _PY, r":\d+:\d+: [CRWEF]\d{4}: "),
    (Kind.LINT, "eslint xo", _JS, r"^ +\d+:\d+ +error |\([1-9]\d* errors?, |too many warnings"),
    (Kind.LINT, "biome oxlint", _JS, r"lint/\w+/\w+|eslint\(no-"),
    (Kind.LINT, "go", Language.GO, r"\.go:\d+:\d+: self-assignment"),
    (Kind.LINT, "cargo", Language.RUST, r"^error: approximate value"),
    (Kind.LINT, "shellcheck", Language.SHELL, r"\bSC\d{4}\b"),
    (Kind.SECURITY, "bandit", _PY, r"^>> Issue: \[B\d+"),
    (
        Kind.FORMAT,
        "ruff",
        _PY,
        r"^Would reformat: |^unformatted: |^\d+ files? reformatted(?!.*\.$)",
    ),
    (Kind.FORMAT, "black", _PY, r"^(would reformat|reformatted) \S"),
    (Kind.FORMAT, "isort", _PY, r"Imports are incorrectly sorted|^Fixing \S|^--- \S+:before"),
    (Kind.FORMAT, "yapf autopep8", _PY, r"^--- (original/\S+|\S+\s+\(original\))"),
    (Kind.FORMAT, "prettier", _JS, r"^\[warn\] \S+\.[cm]?[jt]sx?$"),
    (Kind.FORMAT, "biome", _JS, r"Formatter would have printed"),
    (Kind.FORMAT, "gofmt go", Language.GO, r"^(diff .*|\S+)\.go$"),
    (Kind.FORMAT, "cargo rustfmt", Language.RUST, r"^Diff in \S"),
    (Kind.TYPES, "mypy dmypy", _PY, r"\.pyi?:\d+(:\d+)*: error: "),
    (Kind.TYPES, "pyright basedpyright", _PY, r":\d+:\d+ - error: "),
    (Kind.TYPES, "ty pyrefly", _PY, r"error\[invalid-|\[bad-(assignment|argument-type)\]"),
    (Kind.TYPES, "tsc tsgo vue-tsc", Language.TYPESCRIPT, r"\berror TS\d+"),
    (Kind.SECRETS, "gitleaks", Language.TEXT, r"leaks found: [1-9]"),
    (Kind.SECRETS, "detect-secrets detect-secrets-hook", Language.TEXT, r'^Location: |"hashed_s'),
    (Kind.SECRETS, "detect-private-key", Language.TEXT, r"^Private key found: "),
    (Kind.SECRETS, "git", Language.TEXT, r"Matched one or more prohibited patterns"),
]
TOOLS = {
    (kind, name): Tool(language, complaint)
    for kind, names, language, complaint in _TABLE
    for name in names.split()
}
_COMMON_WORDS = {"git", "go", "node", "cargo", "django", "coverage", "black", "ty", "xo", "c8"}


def is_named_in(text: str) -> bool:
    """Whether a program that is not read seems to use one of these tools."""
    names = {name for _, name in TOOLS} - _COMMON_WORDS
    return not names.isdisjoint(re.findall(r"[\w-]+", text))
