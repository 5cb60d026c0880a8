"""The file of marks: one byte a probe, shared by every process that runs probed code."""

from __future__ import annotations

import builtins
import mmap
import os
from typing import Any

from ..mutants.model import Kind
from . import entries

QUIET = "__refute_quiet__"
HIT = "__refute_hit__"
SAMPLES = "__refute_samples__"
KIND = "__refute_kind__"

_SAMPLES_A_TEST = 50

# Each probed module starts with this, so that a child interpreter needs no help to leave its
# marks, however it was started. The probes live in builtins to keep the module's names as they are.
_PREAMBLE = """
import builtins
if not hasattr(builtins, {hit!r}):
    import mmap

    def mapped(suffix):
        with open({path!r} + suffix, "r+b") as file:
            return mmap.mmap(file.fileno(), 0)

    marks, quiet, seen = mapped(""), mapped(".quiet"), mapped(".kinds")
    samples = [{each}] * len(seen)
    named, kinds = {named!r}, {{}}

    def kind(index, value, type=type):
        bit = kinds.get(type(value))
        if bit is None:
            bits = [named.get(base.__name__) for base in type(value).__mro__]
            bit = next(filter(None, bits), {callable} if callable(value) else {other})
            if not type(value).__flags__ & 1 << 9:  # A class made at run time may be let go.
                kinds[type(value)] = bit
        seen[index] |= bit
        samples[index] = max(samples[index] - 1, 0)
        return value

    def hit(site, shadows):
        marks[site : site + 1 + shadows] = bytes([1]) * (1 + shadows)
        builtins.{quiet}[site] = 1
        return True

    builtins.{kind} = kind
    builtins.{quiet}, builtins.{hit}, builtins.{samples} = quiet, hit, samples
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
        kind=KIND,
        quiet=QUIET,
        hit=HIT,
        samples=SAMPLES,
        each=_SAMPLES_A_TEST,
        named=named,
        callable=int(Kind.CALLABLE),
        other=int(Kind.OTHER),
    )


def create(path: str, marks: int, kinds: int, entered: int = 0) -> None:
    """Make the file of marks and, beside it, those that `files` lists."""
    sizes = max(marks, 1), max(marks, 1), max(kinds, 1), entered
    for name, size in zip(files(path), sizes, strict=True):
        with open(name, "wb") as file:
            file.write(bytes(size))


def files(path: str) -> tuple[str, ...]:
    """The marks; which probes have no more to say for now; the kinds of value seen; and the
    functions entered, which is empty unless verdicts are to be saved."""
    return path, path + ".quiet", path + ".kinds", path + entries.SUFFIX


def kinds_seen(path: str) -> bytes:
    with open(path + ".kinds", "rb") as file:
        return file.read()


class Marks:
    def __init__(self, path: str) -> None:
        self.reached, self._shared_quiet = (_mapped(name) for name in files(path)[:2])
        self.quiet: Any = self._shared_quiet
        exec(preamble(path), {})
        self.saving = os.path.getsize(path + entries.SUFFIX) > 0
        if self.saving:
            exec(entries.preamble(path), {})
        self._samples: list[int] = getattr(builtins, SAMPLES)
        self._fresh = list(self._samples)

    def keep_quiet_here(self) -> None:
        """A list is several times quicker to read than shared memory, which a fork goes back to."""
        self._use([0] * len(self.reached))
        os.register_at_fork(after_in_child=lambda: self._use(self._shared_quiet))

    def _use(self, quiet: object) -> None:
        self.quiet = quiet
        setattr(builtins, QUIET, quiet)

    def take(self) -> list[int]:
        """The marks left since the last call."""
        self._samples[:] = self._fresh
        taken, index = [], -1
        while (index := self.reached.find(b"\x01", index + 1)) >= 0:
            self.reached[index] = self.quiet[index] = self._shared_quiet[index] = 0
            taken.append(index)
        return taken


def _mapped(path: str) -> mmap.mmap:
    with open(path, "r+b") as file:
        return mmap.mmap(file.fileno(), 0)
