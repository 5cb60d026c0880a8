"""A program as Python source that a person would not mind having in a test file."""

from __future__ import annotations

import ast
import builtins
import keyword
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta

from . import literals, program
from .program import Kind, Node, Program, Step, Wrap
from .surroundings import EPOCH

_SIGNS = dict(eq="==", ne="!=", lt="<", le="<=", gt=">", ge=">=", add="+", sub="-", mul="*")  # noqa: C408
_SIGNS |= {"truediv": "/", "floordiv": "//", "mod": "%", "or": "|", "and": "&", "xor": "^"}
OPERATORS = {
    **{f"__{name}__": f"({{0}} {sign} {{1}})" for name, sign in _SIGNS.items()},
    **{f"__{name}__": f"{name}({{0}})" for name in ("len", "bool", "str", "int", "float", "abs")},
    **{f"__{name}__": f"{name}({{0}})" for name in ("iter", "next", "reversed")},
    **dict.fromkeys(("__call__", "__enter__", "__exit__", "__aenter__", "__aexit__"), ""),
    "__neg__": "(-{0})",
    "__contains__": "({1} in {0})",
    "__getitem__": "{0}[{1}]",
    "__setitem__": "{0}[{1}] = {2}",
    "__delitem__": "del {0}[{1}]",
    "__setattr__": "{0}.{1} = {2}",
}
"""The special methods that a program may call, each as it is written if that is not as a call."""

_LIBRARIES = (*literals.MODULES, "asyncio", "itertools", "math", "sys", "threading", "tracemalloc")
_FIXTURES = ("capsys", "monkeypatch", "tmp_path")
_OURS = ("pytest", "clock", "wall", "Clock", "caught", "interleave", "outcome", "seen", "scenario")
_LONGEST_INLINE = 72


class Writer:
    def __init__(self, given: Program, patched: Collection[str], exports: Mapping[object, object]):
        """`patched` are the system clocks to stand in for. `exports` has better names for some."""
        self._program, self._patched, self._exports = given, sorted(patched), exports
        nodes = list(program.nodes(given))
        self._copies = list(dict.fromkeys(n.data[1] for n in nodes if n.kind is Kind.COPY))
        self._methods = {node.data for node in nodes if node.kind is Kind.CLOCK}
        self._files = {n.data[0]: n.data[2] for n in nodes if n.kind is Kind.PLACE and n.data[2]}
        self._reading = "reading" if "now" in self._methods else "now"
        self._clocks = {"clock": given.start} if self._methods else {}
        if patched:
            self._clocks["wall" if self._methods else "clock"] = EPOCH
        self._taken = {*_LIBRARIES, *_FIXTURES, *_OURS}
        for text in self._copies:
            self._taken.update(re.findall(r"^(?:(?:async )?def |class |import )?(\w+)", text, re.M))
        self._imports: dict[tuple[str, str], str] = {}
        self._variables: dict[int, str] = {}
        self._uses = Counter(need for step in given.steps for need in program.needs(step.node))
        self._roles = {
            slot.node.data: slot.parameter
            for slot in program.slots(given)
            if slot.node.kind is Kind.RESULT
        }
        for node in nodes:
            if node.kind is Kind.NAME:
                self.name(*node.data)

    def name(self, module: str, path: str) -> str:
        module, path = self._exports.get((module, path), (module, path))  # type: ignore[misc]
        first = path.partition(".")[0]
        if module == "builtins":
            return path
        if (module, first) not in self._imports:
            whole = not first or module in _LIBRARIES or first.lower().startswith("test")
            whole |= first in self._taken or hasattr(builtins, first)
            self._imports[module, first] = f"{module}." if whole else ""
            self._taken.add(module.partition(".")[0] if whole else first)
        return f"{self._imports[module, first]}{path}".rstrip(".")

    def opening(self) -> list[str]:
        """The statements that make the stand-ins."""
        lines = [f"{name} = Clock({literals.source(at)})" for name, at in self._clocks.items()]
        lines += [f'monkeypatch.setattr("{x}", {list(self._clocks)[-1]})' for x in self._patched]
        for name, content in self._files.items():
            data = literals.source(content.encode("latin-1"))
            lines.append(f"(tmp_path / {literals.source(name)}).write_bytes({data})")
        return lines

    def statements(
        self, steps: Sequence[Step], guards: Mapping[int, str], then: Step | None
    ) -> list[str]:
        """`guards` has a context manager for some steps, by id. `then` may take the last inline."""
        lines: list[str] = []
        for step, following in zip(steps, [*steps[1:], then], strict=False):
            if step.node.kind is Kind.WAIT:
                lines += self._wait(step.node.parts[0].data * step.times)
                continue
            text = self.step(step)
            next_only = following and following.times == 1 and following.id not in guards
            next_only = next_only and following and step.id in program.needs(following.node)
            at_once = next_only or (step.node.kind is Kind.COLLECTION and self._is_made_once(step))
            plain = step.wrap is not Wrap.AWAIT and step.id not in guards
            if self._uses[step.id] == 1 and at_once and plain and len(text) < _LONGEST_INLINE:
                self._variables[step.id] = text
                continue
            text = bare(text)
            if self._uses[step.id]:
                self._variables[step.id] = self._variable(step)
                text = f"{self._variables[step.id]} = {text}"
            block = repeated(text, step.times)
            lines += [f"with {guards[step.id]}:", *indented(block)] if step.id in guards else block
        return lines

    def step(self, step: Step) -> str:
        text = self.expression(step.node)
        if (
            step.wrap is not Wrap.NOTHING
            and step.node.parts
            and step.node.parts[0].data == "__iter__"
        ):
            text = self.expression(step.node.parts[0].parts[0])
        return str(step.wrap.value.format(text))

    def expression(self, node: Node) -> str:
        kind, data, parts = node
        if kind is Kind.VALUE:
            return literals.source(data)
        if kind is Kind.NAME:
            return self.name(*data)
        if kind is Kind.RESULT:
            return self._variables[data]
        if kind is Kind.COPY:
            return str(data[0])
        if kind is Kind.CLOCK:
            return "clock"
        if kind is Kind.PLACE:
            path = f"tmp_path / {literals.source(data[0])}" if data[0] else "tmp_path"
            return f"str({path})" if data[1] else path
        if kind is Kind.ATTRIBUTE:
            return f"{self.expression(parts[0])}.{data}"
        if kind is Kind.CALL:
            return self._call(node)
        items = [self.as_expression(part) for part in parts]
        if kind is Kind.TOGETHER:
            threads = f"interleave(lambda: {items[0]}, lambda: {items[1]}, switch_at)"
            return threads if data else f"asyncio.gather({', '.join(items)})"
        return _collection(data, items)

    def as_expression(self, node: Node) -> str:
        """Even if it is usually a statement."""
        return (
            self._call(node, as_operator=False)
            if is_statement(node)
            else bare(self.expression(node))
        )

    def module(self, about: str, blocks: Sequence[str]) -> str:
        """A whole file: `about`, the imports, the stand-ins, and `blocks`."""
        blocks = [
            *filter(None, self._copies),
            *([self._clock_class()] if self._clocks else ()),
            *blocks,
        ]
        body = "\n\n\n".join(blocks)
        used = _names_in(body)
        whole = {module for (module, _), prefix in self._imports.items() if prefix}
        standard = [
            f"import {x}" for x in sorted(used.intersection(_LIBRARIES) | whole & {*_LIBRARIES})
        ]
        others = [f"import {x}" for x in sorted(whole.difference(_LIBRARIES) | used & {"pytest"})]
        by_module: dict[str, list[str]] = {}
        for (module, name), prefix in sorted(self._imports.items()):
            if not prefix and name in used:
                by_module.setdefault(module, []).append(name)
        others += [
            f"from {module} import {', '.join(names)}" for module, names in by_module.items()
        ]
        head = [f'"""{about}"""', "\n".join(standard), "\n".join(others)]
        return "\n\n".join(filter(None, head)) + f"\n\n\n{body}\n"

    def function(self, name: str, lines: Sequence[str]) -> str:
        """A test of these statements, which asks for the fixtures that they use."""
        if self._program.in_loop:
            lines = ["async def scenario():", *indented(lines), "", "asyncio.run(scenario())"]
        body = "\n".join(indented(lines))
        fixtures = _names_in(f"def _():\n{body}").intersection(_FIXTURES)
        return f"def test_{name}({', '.join(sorted(fixtures))}):\n{body}"

    def _is_made_once(self, step: Step) -> bool:
        users = (each for each in self._program.steps if step.id in program.needs(each.node))
        return all(each.times == 1 for each in users)

    def _call(self, node: Node, as_operator: bool = True) -> str:
        callee = node.parts[0]
        positional, named = program.arguments(node)
        given = [bare(self.expression(each)) for _, each in positional]
        if (
            as_operator
            and callee.kind is Kind.ATTRIBUTE
            and not named
            and OPERATORS.get(callee.data)
        ):
            form = OPERATORS[callee.data]
            if callee.data == "__setattr__":
                given[0] = positional[0][1].data
            if form.count("{") == len(given) + 1:
                return form.format(self.expression(callee.parts[0]), *given)
        for name, each in named:
            text = bare(self.expression(each))
            usable = name.isidentifier() and not keyword.iskeyword(name)
            given.append(f"{name}={text}" if usable else f"**{{{literals.source(name)}: {text}}}")
        called = callee.kind is Kind.ATTRIBUTE and callee.data == "__call__"
        text = self.expression(callee.parts[0] if called else callee)
        return f"{f'({text})' if text.startswith('lambda') else text}({', '.join(given)})"

    def _wait(self, seconds: float) -> list[str]:
        sign = "-=" if seconds < 0 else "+="
        return [
            f"{name}.{self._reading} {sign} "
            + literals.source(
                timedelta(seconds=abs(seconds)) if isinstance(at, datetime) else abs(seconds)
            )
            for name, at in self._clocks.items()
        ]

    def _clock_class(self) -> str:
        lines = ["def __init__(self, start):", f"    self.{self._reading} = start"]
        for method in sorted(self._methods | ({""} if self._patched else set())):
            lines += ["", f"def {method or '__call__'}(self):", f"    return self.{self._reading}"]
        return "\n".join(["class Clock:", *indented(lines)])

    def _variable(self, step: Step) -> str:
        title = title_of(step.node)
        made = step.node.kind is Kind.CALL and title[:1].isupper()
        word = snake(title) if made else self._roles.get(step.id, "")
        word = word if word.isidentifier() else "result"
        if keyword.iskeyword(word) or hasattr(builtins, word) or word in self._taken:
            word = f"the_{word}" if word not in self._variables.values() else word
        name = next(
            x for x in (word, *(f"{word}{n}" for n in range(2, 999))) if x not in self._taken
        )
        self._taken.add(name)
        return name


def is_statement(node: Node) -> bool:
    return node.kind is Kind.CALL and node.parts[0].data in (
        "__setitem__",
        "__delitem__",
        "__setattr__",
    )


def title_of(node: Node) -> str:
    """The name of the function, class or method that it calls."""
    while node.kind in (Kind.CALL, Kind.TOGETHER):
        node = node.parts[0]
    text = {Kind.NAME: 1, Kind.COPY: 0}
    name = (
        node.data
        if node.kind is Kind.ATTRIBUTE
        else node.data[text[node.kind]]
        if node.kind in text
        else ""
    )
    return name.rpartition(".")[2].strip("_") if name.replace(".", "_").isidentifier() else ""


def snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def bare(text: str) -> str:
    """Without the brackets that an operator was given."""
    if text[:1] != "(":
        return text
    try:
        tree = ast.parse(text, mode="eval").body
    except SyntaxError:
        return text
    return text[1:-1] if tree.col_offset == 1 else text


def repeated(statement: str, times: int) -> list[str]:
    return [statement] if times == 1 else [f"for _ in range({times}):", f"    {statement}"]


def indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" if line else "" for line in lines]


def _collection(kind: str, items: list[str]) -> str:
    if kind == "dict":
        items = [f"{key}: {each}" for key, each in zip(items[::2], items[1::2], strict=True)]
    inner = ", ".join(items)
    if kind in ("set", "frozenset") and (kind == "frozenset" or not items):
        return f"{kind}({f'{{{inner}}}' if items else ''})"
    if kind == "tuple":
        return f"({inner}{',' * (len(items) == 1)})"
    return f"[{inner}]" if kind == "list" else f"{{{inner}}}"


def _names_in(text: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
