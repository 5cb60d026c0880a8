"""The file of marks: one byte a probe, shared by every process that runs probed code."""

from __future__ import annotations

import mmap

from ..mutants.model import Kind

MARK = "__refute_mark__"
QUIET = "__refute_quiet__"
HIT = "__refute_hit__"
KIND = "__refute_kind__"

# Each probed module starts with this, so that a child interpreter needs no help to leave its
# marks, however it was started. The probes live in builtins to keep the module's names as they are.
_PREAMBLE = """
import builtins
if not hasattr(builtins, {mark!r}):
    import mmap

    def mapped(suffix):
        with open({path!r} + suffix, "r+b") as file:
            return mmap.mmap(file.fileno(), 0)

    marks, quiet, seen = mapped(""), mapped(".quiet"), mapped(".kinds")
    named, kinds = {named!r}, {{}}

    def kind(index, value, type=type):
        bit = kinds.get(type(value))
        if bit is None:
            bits = [named.get(base.__name__) for base in type(value).__mro__]
            bit = next(filter(None, bits), {callable} if callable(value) else {other})
            if not type(value).__flags__ & 1 << 9:  # A class made at run time may be let go.
                kinds[type(value)] = bit
        seen[index] |= bit
        return value

    def hit(site, shadows):
        marks[site : site + 1 + shadows] = bytes([1]) * (1 + shadows)
        quiet[site] = 1
        return True

    builtins.{mark}, builtins.{kind} = marks.__setitem__, kind
    builtins.{quiet}, builtins.{hit} = quiet, hit
"""
_NAMED = {
    Kind.NUMBER: "int float Fraction timedelta",
    Kind.TEXT: "str",
    Kind.BYTES: "bytes bytearray",
    Kind.SEQUENCE: "list tuple deque",
    Kind.COLLECTION: "dict set frozenset",
    Kind.NONE: "NoneType",
}


def preamble(path: str) -> str:
    named = {name: int(kind) for kind, names in _NAMED.items() for name in names.split()}
    return _PREAMBLE.format(
        path=path,
        mark=MARK,
        kind=KIND,
        quiet=QUIET,
        hit=HIT,
        named=named,
        callable=int(Kind.CALLABLE),
        other=int(Kind.OTHER),
    )


def create(path: str, marks: int, kinds: int) -> None:
    """Make the file of marks and, beside it, those that `files` lists."""
    for name, size in zip(files(path), (marks, marks, kinds), strict=True):
        with open(name, "wb") as file:
            file.write(bytes(max(size, 1)))


def files(path: str) -> tuple[str, ...]:
    """The marks; which probes have no more to say for now; and the kinds of value seen."""
    return path, path + ".quiet", path + ".kinds"


def kinds_seen(path: str) -> bytes:
    with open(path + ".kinds", "rb") as file:
        return file.read()


class Marks:
    def __init__(self, path: str) -> None:
        self.reached, self.quiet = (_mapped(name) for name in files(path)[:2])
        exec(preamble(path), {})

    def take(self) -> list[int]:
        """The marks left since the last call."""
        taken, index = [], -1
        while (index := self.reached.find(b"\x01", index + 1)) >= 0:
            self.reached[index] = self.quiet[index] = 0
            taken.append(index)
        return taken


def _mapped(path: str) -> mmap.mmap:
    with open(path, "r+b") as file:
        return mmap.mmap(file.fileno(), 0)
