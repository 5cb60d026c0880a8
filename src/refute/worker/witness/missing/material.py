"""What the searches for missing code start from, and what they find."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import program
from ..bench import FIRST
from ..corpus import Corpus
from ..held import namespace
from ..names import layers, resolve
from ..program import Kind, Node, Program
from ..running import Run
from ..vary import Entry

if TYPE_CHECKING:
    from ..laboratory import Laboratory


class Fault(NamedTuple):
    rule: str
    path: str
    line: int
    function: str
    about: str
    """Tells it from others of the same rule in that function."""
    message: str
    test: str = ""
    """It fails until the fault is mended. Without one, the fault is only a note."""


class Use(NamedTuple):
    """One call that a test makes, and that does not raise."""

    entry: Entry
    at: int

    @property
    def node(self) -> Node:
        return self.entry.program.steps[self.at].node

    def up_to(self, *nodes: Node) -> Program:
        """The steps that make its object, and then these."""
        given = self.entry.program
        wanted = set(program.needs(self.node))
        for step in reversed(given.steps[: self.at]):
            wanted.update(program.needs(step.node) if step.id in wanted else ())
        added = (program.Step(given.next_id() + i, node) for i, node in enumerate(nodes))
        return given.with_steps([*(step for step in given.steps if step.id in wanted), *added])


class Material:
    def __init__(self, laboratory: Laboratory, thing: Any, path: str) -> None:
        """For one public class or function, which is defined in `path`."""
        self.laboratory, self.thing, self.path = laboratory, thing, path
        self.interpreter, self.world = laboratory.interpreter, laboratory.worlds.original
        self.title: str = thing.__name__
        self.dictionary = laboratory.dictionary(path, 0)
        self.corpus = Corpus(self.interpreter, self.dictionary, f"{path}:{self.title}")
        self.uses: dict[str, list[Use]] = {}
        """By the name of the method. Calls of the thing itself are under no name."""

    def load(self, seeds: Collection[int]) -> None:
        for entry in self.corpus.load(self.laboratory.seeds, self.world, seeds):
            if self.interpreter.names.private_part(entry.program):
                continue
            for at, step in enumerate(entry.program.steps):
                if step.id in entry.types and (name := self.name_of(step.node, entry)) is not None:
                    self.uses.setdefault(name, []).append(Use(entry, at))

    def name_of(self, node: Node, entry: Entry) -> str | None:
        callee = node.parts[0] if node.kind is Kind.CALL else None
        if callee and callee.kind is Kind.NAME:
            return "" if resolve(*callee.data) is self.thing else None
        if callee and callee.kind is Kind.ATTRIBUTE and callee.parts[0].kind is Kind.RESULT:
            return callee.data if entry.types.get(callee.parts[0].data) is self.thing else None
        return None

    def run(self, given: Program) -> Run | None:
        return self.interpreter.run(self.world, given, FIRST, settle=True)

    def entries(self) -> list[Entry]:
        found = {id(use.entry): use.entry for uses in self.uses.values() for use in uses}
        return sorted(found.values(), key=lambda entry: len(entry.program.steps))

    def objects(self, run: Run) -> Iterator[Any]:
        return (each for each in run.results.values() if type(each) is self.thing)

    def homes(self) -> Iterator[tuple[str, str]]:
        """Its name and path, and those of each base class of the project's."""
        names = self.interpreter.names
        for each in self.thing.__mro__ if isinstance(self.thing, type) else [self.thing]:
            if file := namespace(names.modules.get(each.__module__)).get("__file__"):
                yield each.__name__, file.removeprefix(names.tree)

    def text(self) -> str:
        """The source of its file, and of its base classes' files."""
        paths = sorted({path for _, path in self.homes()})
        return "\n".join(self.laboratory.source(path).text for path in paths)

    def definitions(self) -> list[ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef]:
        """Its own, and its base classes'."""
        return [
            node
            for name, path in self.homes()
            for node in ast.walk(self.laboratory.source(path).tree)
            if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
            if node.name == name
        ]

    def fault(self, rule: str, method: str, about: str, message: str, test: str = "") -> Fault:
        """At the method if this file defines it, or else at the class."""
        member = self.thing
        if isinstance(member, type):
            member = inspect.getattr_static(member, method or "__init__", None)
        filename = self.laboratory.filename(self.path)
        lines = [
            x.__code__.co_firstlineno for x in layers(member) if x.__code__.co_filename == filename
        ]
        tree = self.laboratory.source(self.path).tree
        lines[:0] = [x.lineno for x in tree.body if getattr(x, "name", "") == self.title]
        function = ".".join(filter(None, [self.title, method]))
        return Fault(rule, self.path, (lines or [1])[-1], function, about, message, test)
