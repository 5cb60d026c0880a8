"""Where the project defines a name."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterator

from .files import File, Files, first_line, last_name

Span = tuple[str, int, int]
_DEFINED = re.compile(rb"(?m)^[ \t]+(?:async )?def (\w+)")


class Definitions:
    """A file is parsed only if its text holds a name that is asked for."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self.of_constant = functools.cache(self._of_constant)
        self.of_function = functools.cache(self._of_function)

    @functools.cached_property
    def methods(self) -> set[str]:
        return {name.decode() for text in self._texts.values() for name in _DEFINED.findall(text)}

    @functools.cached_property
    def _texts(self) -> dict[str, bytes]:
        texts = {}
        for filename in self._files.project:
            try:
                with open(filename, "rb") as file:
                    texts[filename] = file.read()
            except OSError:
                continue
        return texts

    def _naming(self, name: str) -> Iterator[File]:
        names = (filename for filename, text in self._texts.items() if name.encode() in text)
        return filter(None, map(self._files.file, names))

    def _of_function(self, name: str) -> list[Span]:
        return [
            (file.path, first_line(node), node.end_lineno or node.lineno)
            for file in self._naming(f"def {name}")
            for node in file.named.get(name, ())
        ]

    def _of_constant(self, name: str) -> list[Span]:
        """With those of the constants in the same file that it is made from."""
        spans: list[Span] = []
        for file in self._naming(name):
            assignments, wanted = list(_assignments(file.tree)), [name]
            for each in wanted:
                for names, node in assignments:
                    if each in names:
                        spans.append((file.path, node.lineno, node.end_lineno or node.lineno))
                        wanted += sorted(set(map(last_name, ast.walk(node))) - {"", *wanted})
        return list(dict.fromkeys(spans))


def _assignments(root: ast.AST) -> Iterator[tuple[set[str], ast.stmt]]:
    for node in ast.iter_child_nodes(root):
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            yield {last_name(each) for target in targets for each in ast.walk(target)}, node
        elif isinstance(node, (ast.ClassDef, ast.If, ast.Try)):
            yield from _assignments(node)
