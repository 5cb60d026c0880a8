"""The mutants that lie on the lines of a change."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from refute.core.changes import FileChange
from refute.core.hunks import Hunk, lines_of
from refute.worker.mutants.model import Mutant, Operator

_DEFINITION = re.compile(rb"\s*(def|class|async\s+def)\b")
_OF_A_BLOCK = (Operator.BODY_EMPTIED, Operator.LOCK_NARROWED)


@dataclass(frozen=True)
class Touched:
    """The lines of one source file that a change concerns."""

    code: frozenset[int]
    other: frozenset[int]
    """Those that are blank or a comment, unless they are inside a string."""

    @classmethod
    def by(cls, change: FileChange) -> "Touched":
        lines = lines_of(change.new)
        code = {number for number in change.lines if _is_code(lines[number - 1])}
        for hunk in change.hunks:
            code.update(_around_a_deletion(hunk, lines))
        return cls(frozenset(code), change.lines - code)

    def holds(self, mutant: Mutant) -> bool:
        """One that spans a block belongs to its first line, and not to every line within."""
        last = mutant.line if mutant.operator in _OF_A_BLOCK else mutant.end_line
        span = range(mutant.line, last + 1)
        in_string = mutant.operator is Operator.STRING and not self.other.isdisjoint(span)
        return in_string or not self.code.isdisjoint(span)


def _around_a_deletion(hunk: Hunk, lines: Sequence[bytes]) -> Iterator[int]:
    """The nearest code on each side. To comment code out is to delete it."""
    removed = list(filter(_is_code, hunk.removed))
    if not removed or any(map(_is_code, hunk.added)):
        return
    depth = min(map(_indent, removed))
    before = _first_code(lines, range(hunk.line - 1, 0, -1))
    after = _first_code(lines, range(hunk.lines.stop, len(lines) + 1))
    next_depth = _indent(lines[after - 1]) if after else 0
    heads = [line for line in removed if _indent(line) == depth]
    whole_definitions = (
        _indent(removed[0]) == depth >= next_depth
        and not heads[-1].lstrip().startswith(b"@")
        and all(_DEFINITION.match(line) or line.lstrip()[:1] in b"@)" for line in heads)
        and any(map(_DEFINITION.match, heads))
    )
    if whole_definitions:
        return  # A function's neighbours have nothing to do with it.
    if before:
        yield before
    if after and (next_depth >= depth or not _DEFINITION.match(lines[after - 1])):
        yield after


def _first_code(lines: Sequence[bytes], numbers: range) -> int | None:
    return next((number for number in numbers if _is_code(lines[number - 1])), None)


def _is_code(line: bytes) -> bool:
    return line.strip()[:1] not in (b"", b"#")


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
