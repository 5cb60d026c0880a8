"""Ids that survive edits elsewhere in the file."""

from __future__ import annotations

import ast
import hashlib
import re
from collections import Counter

from .blocks import children
from .edit import Edit
from .syntax import Clause, Syntax

_COMMENT = re.compile(r"#[^\r\n]*")


class Ids:
    """Names a file's edits. Give it all of them, chosen or not, in source order."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._occurrences: Counter[str] = Counter()
        self._taken: set[str] = set()
        self._headers: dict[Clause, str] = {}
        self._progress: dict[Clause, tuple[int, int]] = {}

    def next(self, edit: Edit, clause: Clause, function: str) -> str:
        start, end = edit.span
        if clause not in self._headers:
            first, last = self._header(clause)
            self._headers[clause] = _digest(_COMMENT.sub("", self._syntax.text[first:last]))
            self._progress[clause] = first, 0
        key = _digest(
            self._syntax.source.path,
            function,
            edit.operator.value,
            self._syntax.text[start:end],
            edit.replacement,
            self._headers[clause],
            "" if edit.statement else str(self._place(clause, start)),
        )
        while True:
            self._occurrences[key] += 1
            found = _digest(key, str(self._occurrences[key]))[:8]
            if found not in self._taken:
                self._taken.add(found)
                return found

    def _header(self, clause: Clause) -> tuple[int, int]:
        """The span of a statement's own text, short of any block under it."""
        source = self._syntax.source
        if isinstance(clause, ast.stmt):
            start, end = source.statement_span(clause)
        else:
            start, end = source.span(getattr(clause, "pattern", clause))
        if isinstance(clause, ast.Match):
            return start, source.span(clause.subject)[1]
        inner = next(children(clause), None)
        return start, source.statement_span(inner)[0] if inner else end

    def _place(self, clause: Clause, offset: int) -> int:
        """How many characters of the statement precede an offset, blanks and comments aside.

        Counting like edits instead would differ between Python versions, since those before 3.12
        cannot reach into every f-string.
        """
        reached, count = self._progress[clause]
        count += len("".join(_COMMENT.sub("", self._syntax.text[reached:offset]).split()))
        self._progress[clause] = offset, count
        return count


def _digest(*parts: str) -> str:
    text = "\0".join(" ".join(part.split()) for part in parts)
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
