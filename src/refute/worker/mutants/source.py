"""One source file: its bytes, its text, its syntax tree, and the positions that join them."""

from __future__ import annotations

import ast
import io
import re
import tokenize
import warnings
from bisect import bisect_right
from typing import Any

from .model import Span

MAX_BYTES = 5_000_000
MAX_DEPTH = 500

NEWLINE = re.compile(r"\r\n|\r|\n")
_TOO_DEEP = f"it nests more than {MAX_DEPTH} levels deep, or more than Python can compile"


class UnreadableSource(Exception):
    """The file is not Python that this interpreter can compile."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(line, cause)
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"


class Source:
    """A file that compiles. `tree` is shared, so it must not be changed."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self.encoding, self.text = decode(data)
        self.tree = _parse(path, self.text)
        self._starts = [0, *(match.end() for match in NEWLINE.finditer(self.text))]
        self._ascii = self.text.isascii()

    def line(self, lineno: int) -> str:
        """The text of a line, with its ending."""
        end = self._starts[lineno] if lineno < len(self._starts) else len(self.text)
        return self.text[self._starts[lineno - 1] : end]

    def offset(self, lineno: int, col_offset: int) -> int:
        """The offset in `text` of a position in the tree, whose columns count UTF-8 bytes."""
        start = self._starts[lineno - 1]
        if self._ascii:
            return start + col_offset
        before = self.text[start : start + col_offset].encode()[:col_offset]
        return start + len(before.decode(errors="ignore"))

    def span(self, node: ast.AST) -> Span:
        placed: Any = node
        return (
            self.offset(placed.lineno, placed.col_offset),
            self.offset(placed.end_lineno, placed.end_col_offset),
        )

    def statement_span(self, node: ast.stmt) -> Span:
        """Like `span`, but a decorated definition starts at its first `@`."""
        start, end = self.span(node)
        if decorators := getattr(node, "decorator_list", None):
            lineno = decorators[0].lineno
            while not self.line(lineno).lstrip().startswith("@"):
                lineno -= 1
            start = self._starts[lineno - 1] + self.line(lineno).index("@")
        return start, end

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the character column of an offset, both from 1."""
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def indentation(self, offset: int) -> str | None:
        """What precedes the statement at `offset` on its line, or None if it shares the line."""
        line, column = self.position(offset)
        before = self.text[offset - column + 1 : offset]
        continued = line > 1 and self.line(line - 1).rstrip("\r\n").endswith("\\")
        return None if before.strip() or continued else before

    def edited(self, start: int, end: int, replacement: str) -> bytes:
        """The file with one edit, in the same encoding and with the same byte-order mark."""
        return (self.text[:start] + replacement + self.text[end:]).encode(self.encoding)


def decode(data: bytes) -> tuple[str, str]:
    if len(data) > MAX_BYTES:
        raise UnreadableSource(1, f"it is larger than {MAX_BYTES:,} bytes")
    if b"\0" in data:
        raise UnreadableSource(_line_at(data, data.index(b"\0")), "it holds a null byte")
    # `readline` would not stop at a lone carriage return, as the compiler does.
    head = b"\n".join(re.split(rb"\r\n|\r|\n", data, maxsplit=2)[:2])
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(head).readline)
        return encoding, data.decode(encoding)
    except UnicodeDecodeError as error:
        cause = f"it is not valid {error.encoding}: {error.reason}"
        raise UnreadableSource(_line_at(error.object, error.start), cause) from None
    except (SyntaxError, LookupError, ValueError) as error:
        raise UnreadableSource(1, str(error)) from None


def _line_at(data: bytes, index: int) -> int:
    return len((data[:index] + b".").splitlines())


def _parse(path: str, text: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Compiling finds what parsing lets through, such as `return` outside a function. It
            # comes first because it checks its own depth, and `ast.parse` on 3.10 can overflow.
            compile(text, path, "exec", dont_inherit=True)
            tree = ast.parse(text, path)
    except SyntaxError as error:
        raise UnreadableSource(error.lineno or 1, error.msg) from None
    except (RecursionError, MemoryError):
        raise UnreadableSource(1, _TOO_DEEP) from None
    except ValueError as error:
        raise UnreadableSource(1, str(error)) from None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level:
            return tree
    raise UnreadableSource(max(getattr(node, "lineno", 1) for node in level), _TOO_DEEP)
