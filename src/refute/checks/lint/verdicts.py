"""Which commands give a verdict by their exit status."""

import posixpath
import re
from collections.abc import Sequence

from refute.pipeline import options, tools
from refute.pipeline.model import Call, Kind, Origin, Trail
from refute.pipeline.wrappers import program, unwrap

THRESHOLD = re.compile(r"fail[-_]under|check-coverage|coverageThreshold|thresholds|--100\b")
_BY_NAME = re.compile(
    r"(tox|nox|pre-commit run)( |$)|(make|(npm|yarn"
    r"|pnpm)( run)?) (test|check|lint|typecheck)s?( |$)"
)
_ONLY_PRINT = ("black", "gofmt", "clang-format", "isort", "autopep8", "prettier")
"""Unless asked to check, these show a difference and exit 0."""


def is_gating(call: Call) -> bool:
    """A formatter that writes, or a coverage report with no threshold, has no verdict to lose."""
    if call.origin is Origin.PRE_COMMIT:
        return bool(call.kinds)
    if call.kinds == {Kind.COVERAGE}:
        return any(map(THRESHOLD.search, call.arguments))
    if call.tool in _ONLY_PRINT:
        asks = r"--check.*|-c|--Werror|--exit-code|--list-different"
        return bool(call.kinds) and any(re.fullmatch(asks, word) for word in call.arguments)
    return bool(call.kinds) and not call.writes


class Verdicts:
    def __init__(self, own: Sequence[str]) -> None:
        self._own = [_plain(words) for words in map(options.words, own) if words]

    def is_own(self, words: Sequence[str]) -> bool:
        """Whether `[lint] checks` names this command."""
        plain = _plain(words) if self._own else []
        return any(plain[: len(start)] == start for start in self._own)

    def given_by(self, words: Sequence[str], trail: Trail) -> bool:
        if any(is_gating(call) for call in trail.commands) or self.is_own(words):
            return True
        if any(self.is_own((*call.launcher, *call.arguments)) for call in trail.commands):
            return True
        # What it runs could not be read, and its name says enough.
        return (
            bool(trail.gaps) and not trail.calls and bool(_BY_NAME.match(" ".join(_plain(words))))
        )


def _plain(words: Sequence[str]) -> list[str]:
    """Without wrappers, an interpreter or the program's folder."""
    first, *rest = unwrap(words).words
    name, arguments = tools.named(program(first), rest)
    if name in ("python", "node", "bash", "sh") and arguments:
        name, arguments = posixpath.basename(arguments[0]), arguments[1:]
    return [name, *arguments]
