"""Make's variables and functions."""

import posixpath
import re
from collections.abc import Callable, Mapping

from refute.pipeline.model import ROOT, absolute, is_known

UNKNOWN = "${make}"
MAX_WORK = 200_000
"""References and characters in one expansion, past which the rest counts as not known."""
_MAX_DEPTH = 40
_PRINTS_A_NAME = re.compile(r"(?:which|command -v) (\S+)")


def _patsubst(pattern: str, replacement: str, text: str) -> str:
    start, percent, end = pattern.strip().partition("%")
    shape = re.compile(re.escape(start) + ("(.*)" if percent else "()") + re.escape(end))
    return " ".join(
        replacement.replace("%", match[1], 1) if (match := shape.fullmatch(word)) else word
        for word in text.split()
    )


def _each(change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: " ".join(map(change, text.split()))


_FUNCTIONS: Mapping[str, tuple[int, Callable[..., str]]] = {
    "strip": (1, _each(str)),
    "sort": (1, lambda text: " ".join(sorted(set(text.split())))),
    "firstword": (1, lambda text: "".join(text.split()[:1])),
    "lastword": (1, lambda text: "".join(text.split()[-1:])),
    "dir": (1, _each(lambda word: (posixpath.dirname(word) or ".") + "/")),
    "notdir": (1, _each(posixpath.basename)),
    "addprefix": (2, lambda prefix, text: _patsubst("%", prefix.strip() + "%", text)),
    "addsuffix": (2, lambda suffix, text: _patsubst("%", "%" + suffix.strip(), text)),
    "subst": (3, lambda old, new, text: text.replace(old, new) if old else text),
    "patsubst": (3, _patsubst),
    "info": (1, lambda text: ""),
    "warning": (1, lambda text: ""),
    "error": (1, lambda text: ""),
}


def closing(text: str, start: int) -> int:
    """The index of the bracket that closes the one at `start`, or the length of the text."""
    depth = 0
    for match in re.compile(r"[()]" if text[start] == "(" else r"[{}]").finditer(text, start):
        depth += 1 if match[0] in "({" else -1
        if not depth:
            return match.start()
    return len(text)


def find_outside(text: str, characters: str) -> int:
    """The index of the first of these characters that is in no reference, or -1."""
    pattern, index = re.compile(rf"\$[({{]|\$.|[{characters}]"), 0
    while match := pattern.search(text, index):
        if match[0][0] != "$":
            return match.start()
        index = closing(text, match.end() - 1) if match[0][1] in "({" else match.end()
    return -1


def arguments(text: str, most: int = 99) -> list[str]:
    found: list[str] = []
    while len(found) < most - 1 and (comma := find_outside(text, ",")) >= 0:
        found.append(text[:comma])
        text = text[comma + 1 :]
    return [*found, text]


class Expansion:
    """A variable that is set nowhere is empty, as in Make, unless the makefile is `partial`."""

    def __init__(self, variables: Mapping[str, str], folder: str, partial: bool) -> None:
        self._variables, self._folder, self._partial = variables, folder, partial
        self._left = MAX_WORK
        self._open: list[str] = []

    def of(self, text: str, local: Mapping[str, str]) -> str:
        pieces, index = [], 0
        while 0 <= (dollar := text.find("$", index)) < len(text) - 1:
            pieces.append(text[index:dollar])
            if text[dollar + 1] in "({":
                index = closing(text, dollar + 1) + 1
                pieces.append(self._reference(text[dollar + 2 : index - 1], local))
            else:
                index = dollar + 2
                name = text[dollar + 1]
                pieces.append("$" if name == "$" else self._variable(name, local))
        return "".join(pieces) + text[index:]

    def _variable(self, name: str, local: Mapping[str, str]) -> str:
        if name in local:
            return local[name]
        if name not in self._variables:
            needed = self._partial or name.endswith("PYTHON") or name in ("HOME", "PATH")
            return f"${{{name}}}" if needed and name.isidentifier() else ""
        if name in self._open or len(self._open) > _MAX_DEPTH or self._left < 0:
            return UNKNOWN
        self._open.append(name)
        value = self.of(self._variables[name], local)
        self._open.pop()
        self._left -= len(value) + 10
        return value if self._left >= 0 else UNKNOWN

    def _reference(self, text: str, local: Mapping[str, str]) -> str:
        if match := re.match(r"([a-z-]+)\s+", text):
            value = self._function(match[1], text[match.end() :], local)
            self._left -= len(value) + 10
            return value if self._left >= 0 else UNKNOWN
        name, colon, change = self.of(text, local).partition(":")
        if "$" in text.partition(":")[0] and name not in self._variables:
            return UNKNOWN
        value = self._variable(name, local)
        old, _, new = change.partition("=")
        if not colon:
            return value
        return _patsubst(old, new, value) if "%" in old else _patsubst(f"%{old}", f"%{new}", value)

    def _function(self, name: str, text: str, local: Mapping[str, str]) -> str:
        if self._left < 0:
            return UNKNOWN
        if name == "foreach" and len(parts := arguments(text, 3)) == 3:
            words = self.of(parts[1], local).split()
            self._left -= len(words) * len(parts[2])
            words = words if self._left >= 0 else [UNKNOWN]
            return " ".join(self.of(parts[2], {**local, parts[0].strip(): each}) for each in words)
        count, function = _FUNCTIONS.get(name, (99, None))
        parts = [self.of(part, local) for part in arguments(text, count)]
        if function and len(parts) == count:
            too_big = len(parts[-1]) * max(map(len, parts[:-1]), default=1) > MAX_WORK * 10
            return UNKNOWN if too_big else function(*parts)
        if name == "call":
            numbered = {str(number): part for number, part in enumerate(parts)}
            return self._variable(parts[0].strip(), {**local, **numbered})
        if name == "if" and len(parts) > 1 and (is_known(parts[0]) or len(parts) == 2):
            return parts[1] if parts[0].strip() else ",".join(parts[2:])
        if name == "or":
            return next((part.strip() for part in parts if part.strip()), "")
        if name in ("abspath", "realpath") and is_known(parts[0]):
            return posixpath.normpath(posixpath.join(absolute(self._folder), parts[0].strip()))
        if name == "shell":
            if match := _PRINTS_A_NAME.match(parts[0]):
                return match[1]
            known = {"pwd": absolute(self._folder), "git rev-parse --show-toplevel": ROOT}
            return known.get(parts[0].strip(), UNKNOWN)
        return UNKNOWN
