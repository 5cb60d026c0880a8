"""The stretches in which two versions of a file differ."""

import codecs
import difflib
from collections.abc import Sequence
from dataclasses import dataclass

_MOST_PAIRS = 4_000_000
"""Past this many pairs of lines, frequent lines are not matched, and more counts as changed."""


@dataclass(frozen=True)
class Hunk:
    line: int
    """Where `added` starts in the new file, from 1. With nothing added, the line after the gap."""
    removed: Sequence[bytes]
    added: Sequence[bytes]

    @property
    def lines(self) -> range:
        return range(self.line, self.line + len(self.added))


def lines_of(content: bytes | None) -> list[bytes]:
    """Numbered as Python does, and the same whatever the line ends or the byte-order mark."""
    return (content or b"").removeprefix(codecs.BOM_UTF8).splitlines()


def hunks(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
    start, end = common_ends(old, new)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=len(old) * len(new) > _MOST_PAIRS)
    return [
        Hunk(start + first + 1, old[old_first:old_end], new[first:last])
        for tag, old_first, old_end, first, last in matcher.get_opcodes()
        if tag != "equal"
    ]


def common_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """How many lines are the same at the start and, of the rest, at the end."""
    most = min(len(old), len(new))
    start = next((i for i in range(most) if old[i] != new[i]), most)
    return start, next((i for i in range(most - start) if old[~i] != new[~i]), most - start)
