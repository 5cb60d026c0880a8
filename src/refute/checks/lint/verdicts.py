"""Which commands give a verdict by their exit status."""

import posixpath
import re
from collections.abc import Sequence

from refute.pipeline import options, tools
from refute.pipeline.model import Call, Kind, Origin, Place, Trail
from refute.pipeline.wrappers import program, unwrap

THRESHOLD = re.compile(r"fail[-_]under|check-coverage|coverageThreshold|thresholds|--100\b")
_BY_NAME = re.compile(
    r"(tox|nox|pre-commit run)( |$)|(make|(npm|yarn"
    r"|pnpm)( run)?) (test|check|lint|typecheck)s?( |$)"
)
_CARRIES = re.compile(
    r"(docker|podman|kubectl)\S* (\S+ )*?(run|exec) |flock "
    r"|(pnpm|yarn) (?!add|remove|up|why|info|global|install)[a-z]+( |$)"
)
"""These run the command that ends their own, and pass on its status."""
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
        if _carries_a_check(words, trail):
            return True
        # What it runs could not be read, and its name says enough.
        return (
            bool(trail.gaps) and not trail.calls and bool(_BY_NAME.match(" ".join(_plain(words))))
        )


def _carries_a_check(words: Sequence[str], trail: Trail) -> bool:
    words = unwrap(words).words
    if trail.calls or not _CARRIES.match(" ".join(words)) or {"-d", "--detach"} & set(words):
        return False
    # After an option, the word may be its value, as in `--name mypy`.
    for index in range(1, 2 if words[0] in ("pnpm", "yarn") else len(words)):
        if not words[index - 1].startswith("-"):
            name, *rest = _plain(words[index:])
            if name in ("pip", "pip3", "apt-get", "apk", "npm", "which", "uv", "rm", "ls", "cat"):
                return False
            if kinds := tools.kinds(name, rest, ()):
                writes = tools.writes(name, rest, kinds)
                return is_gating(Call(name, kinds, tuple(rest), None, Place("", 0), writes=writes))
    return False


def _plain(words: Sequence[str]) -> list[str]:
    """Without wrappers, an interpreter or the program's folder."""
    first, *rest = unwrap(words).words
    name, arguments = tools.named(program(first), rest)
    if name in ("python", "node", "bash", "sh") and arguments:
        name, arguments = posixpath.basename(arguments[0]), arguments[1:]
    return [name, *arguments]
