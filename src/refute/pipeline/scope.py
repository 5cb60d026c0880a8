"""What can be known of a shell's variables and folder without running it."""

import copy
import fnmatch
import posixpath
import re
from collections.abc import Iterable

from refute.pipeline.model import ROOT, Origin, Script, absolute, is_known, resolve
from refute.pipeline.syntax import (
    Assignment,
    Body,
    Chain,
    Output,
    Part,
    Simple,
    Text,
    Variable,
    Word,
)

MAX_VALUE = 20_000
"""Characters in a variable, past which it counts as not known."""


class Scope:
    def __init__(self, script: Script) -> None:
        self.folder = script.folder
        self.arguments = script.arguments
        self.values = {name: [value] for name, value in script.variables.items()}
        self.exported = set(script.variables)
        self.flags = {"errexit": script.errexit, "pipefail": script.pipefail}
        """Replaced and never changed, since steps share it."""
        if script.origin is Origin.SHELL and script.path:
            self.values["0"] = self.values["BASH_SOURCE"] = [absolute(script.path)]

    def child(self) -> "Scope":
        child = copy.copy(self)
        child.values, child.exported = dict(self.values), set(self.exported)
        return child

    def environment(self) -> dict[str, str]:
        return {name: " ".join(self.values[name]) for name in self.exported & self.values.keys()}

    def assign(self, assignment: Assignment) -> None:
        before = self.values.get(assignment.name, []) if assignment.appends else []
        if assignment.array:
            values = before + self.fields(assignment.values)
        else:
            values = ["".join([*before, *(self.joined(word.parts) for word in assignment.values)])]
        if sum(len(value) + 1 for value in values) > MAX_VALUE:
            values = [f"${{{assignment.name}}}"]
        self.values[assignment.name] = values

    def fields(self, words: Iterable[Word]) -> list[str]:
        """The arguments that these words become."""
        fields: list[str] = []
        for word in words:
            own: list[str] = []
            for part in word.parts:
                pieces = self._values(part)
                if not isinstance(part, Text) and not part.quoted:
                    pieces = re.split(r"\s+", " ".join(pieces)) if any(pieces) else []
                if own and pieces:
                    own[-1:] = [own[-1] + pieces[0], *pieces[1:]]
                else:
                    own += pieces
            fields += (each for each in own if each or word.source in ('""', "''"))
        return fields

    def joined(self, parts: Iterable[Part]) -> str:
        return "".join(" ".join(self._values(part)) for part in parts)

    def _values(self, part: Part) -> list[str]:
        if isinstance(part, Text):
            return [part.value]
        if isinstance(part, Output):
            return [self.child()._output(part.body) or "${output}"]
        values, operator = self._lookup(part.name), part.operator
        if operator.endswith(("-", "=")) and not (values and any(values)):
            return [self.joined(part.operand)]
        if values is None:
            return [f"${{{part.name}}}"]
        if operator.endswith(("-", "=", "?")) or not operator:
            return values
        return [self._edited(" ".join(values), part)]

    def _edited(self, value: str, part: Variable) -> str:
        operand = self.joined(part.operand)
        if part.operator.endswith("+"):
            return operand if value else ""
        if part.operator == "%" and operand == "/*" and "/" in value:
            return posixpath.dirname(value)
        return f"${{{part.name}}}"

    def _lookup(self, name: str) -> list[str] | None:
        if name == "PWD":
            return None if self.folder is None else [absolute(self.folder)]
        if self.arguments is not None and name in ("@", "*"):
            return list(self.arguments)
        if self.arguments is not None and name.isdecimal() and int(name):
            return list(self.arguments[int(name) - 1 : int(name)])
        return self.values.get(name)

    def _output(self, body: Body) -> str | None:
        """What the few commands print with which scripts find their folder and their tools."""
        printed = None
        for node in body:
            links = node.links if isinstance(node, Chain) else [node]
            if isinstance(node, Chain) and "||" in node.operators:
                links = links[: node.operators.index("||") + 1]
            for link in links:
                if not isinstance(link, Simple):
                    return None
                printed = self._printed(self.fields(link.words))
        return printed

    def _printed(self, words: list[str]) -> str | None:
        match [word for word in words if not word.startswith("-")]:
            case ["cd", folder]:
                self.folder = resolve(self.folder, folder)
            case ["pwd"] if self.folder is not None:
                return absolute(self.folder)
            case ["dirname", path] if is_known(path):
                return posixpath.dirname(path) or "."
            case ["realpath" | "readlink", path] if found := resolve(self.folder, path):
                return absolute(found)
            case ["git", "rev-parse"] if "--show-toplevel" in words:
                return ROOT
            case ["which" | "command", name] if words[0] == "which" or "-v" in words:
                return name
        return None

    def matches(self, value: str, pattern: Word) -> bool:
        return fnmatch.fnmatchcase(value, self.joined(pattern.parts))
