"""A Python file as a list of parts, each with the names that it binds and those that it uses."""

import ast
import copy
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from refute.worker.mutants.source import Source, UnreadableSource

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True, eq=False)
class Part:
    """A function, a class without its body, one imported name, or any other statement."""

    node: ast.AST
    owner: tuple[str, ...]
    """The classes that it is in."""
    names: frozenset[str]
    lines: range

    @cached_property
    def form(self) -> str:
        """The same whatever the layout, the comments and the docstring."""
        return ast.dump(self.node)

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.node)

    @cached_property
    def asks(self) -> frozenset[str]:
        """The words by which it could ask for a fixture or a file."""
        nodes = (each for each in ast.walk(self.node) if isinstance(each, (ast.arg, ast.Constant)))
        return frozenset(word for node in nodes for word in _words(node))

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, FUNCTIONS)

    @cached_property
    def decorations(self) -> frozenset[str]:
        return words_in(*getattr(self.node, "decorator_list", ()))


def parse(content: bytes) -> ast.Module | None:
    """None if it is broken, or newer than the Python that runs refute."""
    try:
        return Source("<outline>", content).tree
    except UnreadableSource:
        return None


def outline(content: bytes | None) -> list[Part]:
    """A file that cannot be parsed is one nameless part, which uses every word in it."""
    if (tree := parse(content or b"")) is not None:
        return list(_parts(tree.body, ()))
    words = re.findall(r"\w+|\S", (content or b"").decode("utf-8", "replace"))
    whole = ast.Tuple([ast.Constant(word) for word in words], ast.Load())
    return [Part(whole, (), frozenset(), range(1, len(content or b"") + 2))]


def words_in(*nodes: ast.AST) -> frozenset[str]:
    return frozenset(word for node in nodes for each in ast.walk(node) for word in _words(each))


def _words(node: ast.AST) -> Sequence[str]:
    match node:
        case ast.Name(id=word) | ast.Attribute(attr=word) | ast.arg(arg=word):
            return [word]
        case ast.keyword(arg=str(word)):
            return [word]
        case ast.alias(name=dotted) | ast.ImportFrom(module=str(dotted)):
            return dotted.split(".")
        case ast.Constant(value=str(text)) if len(text) < 200:
            return [text.rpartition("/")[2], *(text.split(".") if " " not in text else ())]
    return ()


def _parts(body: Sequence[ast.stmt], owner: tuple[str, ...]) -> Iterator[Part]:
    for node in filter(_does_something, body):
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        lines = range(first, (node.end_lineno or first) + 1)
        if isinstance(node, ast.ClassDef):
            header = copy.copy(node)
            header.body = []
            yield Part(header, owner, frozenset([node.name]), lines)
            yield from _parts(node.body, (*owner, node.name))
        elif isinstance(node, FUNCTIONS):
            function = copy.copy(node)
            function.body = list(filter(_does_something, node.body))
            yield Part(function, owner, frozenset([node.name, *_fixture_names(node)]), lines)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                yield Part(single, owner, frozenset(_bound(alias)), lines)
        else:
            yield Part(node, owner, frozenset(_bound(node)), lines)


def _does_something(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return False
        case ast.If(test=ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return bool(node.orelse)
    return True


def _fixture_names(node: ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[str]:
    for decorator in node.decorator_list:
        for keyword in getattr(decorator, "keywords", ()):
            if keyword.arg == "name":
                yield from words_in(keyword.value)


def _bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        yield node.id
    elif not isinstance(node, ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _bound(child)
