"""Going through a shell script as the shell would, to the commands that it starts."""

import posixpath
from dataclasses import dataclass

from refute.pipeline import options, shell
from refute.pipeline.files import Files
from refute.pipeline.model import (
    Gap,
    Origin,
    Script,
    Unreadable,
    absolute,
    folder_of,
    is_known,
    resolve,
)
from refute.pipeline.scope import Scope
from refute.pipeline.syntax import (
    Body,
    Case,
    Chain,
    Function,
    Group,
    If,
    Loop,
    Node,
    Pipe,
    Simple,
)

MAX_STEPS = 20_000
_MAX_TURNS = 16
_DECLARATIONS = {"export", "local", "declare", "typeset", "readonly"}


@dataclass(frozen=True, slots=True)
class Step:
    script: Script
    """The one that holds the command, which may have been sourced."""
    node: Simple
    words: tuple[str, ...]
    folder: str | None
    variables: dict[str, str]
    flags: dict[str, bool]
    """The shell's options. `unknown` is on once anything that was not read may have set them."""
    conditional: bool
    callers: tuple[tuple[Script, Simple], ...]
    """The calls of functions, and of `source`, that lead to it."""


class Walk:
    """Raises Unreadable."""

    def __init__(self, files: Files, script: Script) -> None:
        self.steps: list[Step] = []
        self.gaps: list[Gap] = []
        self.sourced: list[str] = []
        body = shell.parse(script)
        self.bodies = [(script, body)]
        """Its own statements, and those of each file that it sources."""
        self._files, self._script, self._scope = files, script, Scope(script)
        self.functions: dict[str, tuple[Script, Function]] = {}
        self._entered: set[Function] = set()
        self._callers: list[tuple[Script, Simple]] = []
        self._left = MAX_STEPS
        self._may_be_over = False
        """An `exit 0` that may or may not run has been passed."""
        self._all(body, self._scope, script.conditional)

    def enter_unused_functions(self) -> None:
        """They may be called by a name that is computed, or by a script that sources this one."""
        for script, function in list(self.functions.values()):
            if function not in self._entered and script is self._script:
                scope = self._scope.child()
                scope.arguments = None
                scope.flags = scope.flags | {"unknown": True}
                self._all(function.body, scope, True)

    def _all(self, body: Body, scope: Scope, maybe: bool) -> None:
        for node in body:
            self._node(node, scope, maybe)

    def _node(self, node: Node, scope: Scope, maybe: bool) -> None:
        match node:
            case Simple():
                self._simple(node, scope, maybe)
            case Pipe():
                for stage in node.stages:
                    self._node(stage, scope.child() if len(node.stages) > 1 else scope, maybe)
            case Chain():
                for index, link in enumerate(node.links):
                    maybe = maybe or (index > 0 and _may_skip(node, index))
                    exits = index > 0 and isinstance(link, Simple) and link.name == "exit"
                    self._node(link, scope, maybe or exits)
            case Group():
                self._all(node.body, scope.child() if node.subshell else scope, maybe)
            case If():
                self._all(node.condition, scope, maybe)
                self._branches([node.then, node.otherwise], scope)
            case Loop():
                self._loop(node, scope, maybe)
            case Case():
                self._case(node, scope, maybe)
            case Function():
                self.functions[node.name] = self._script, node

    def _branches(self, bodies: list[Body], scope: Scope) -> None:
        start, ends = scope.folder, set()
        for body in bodies:
            scope.folder = start
            self._all(body, scope, True)
            ends.add(scope.folder)
        scope.folder = ends.pop() if len(ends) == 1 else None

    def _loop(self, node: Loop, scope: Scope, maybe: bool) -> None:
        self._all(node.condition, scope, maybe)
        values = scope.fields(node.words)
        if not 0 < len(values) <= _MAX_TURNS or any("*" in value for value in values):
            values, maybe = [f"${{{node.variable}}}"], maybe or not values
        for value in values:
            scope.values[node.variable] = [value]
            self._all(node.body, scope, maybe)

    def _case(self, node: Case, scope: Scope, maybe: bool) -> None:
        value = scope.joined(node.word.parts)
        # Any other variable may have been set in a branch that is not taken.
        if scope.arguments is None or not is_known(value) or "1" not in node.word.source:
            self._branches([[], *(body for _, body in node.arms)], scope)
            return
        for patterns, body in node.arms:
            if any(scope.matches(value, pattern) for pattern in patterns):
                self._all(body, scope, maybe)
                return

    def _simple(self, node: Simple, scope: Scope, maybe: bool) -> None:
        self._left -= 1
        if self._left < 0:
            place = self._script.place(node.row)
            raise Unreadable(place.path, place.line, f"It runs over {MAX_STEPS:,} commands.")
        for output in node.outputs():
            self._all(output.body, scope.child(), maybe)
        words = scope.fields(node.words)
        if not words or words[0] in _DECLARATIONS:
            for assignment in node.assignments:
                scope.assign(assignment)
            if words[:1] == ["export"]:
                scope.exported |= {*words[1:], *(each.name for each in node.assignments)}
            return
        own = scope.child() if node.assignments else scope
        for assignment in node.assignments:
            own.assign(assignment)
            own.exported.add(assignment.name)
        if words[0] in self.functions:
            self._call(node, words, scope, maybe)
        elif words[0] in (".", "source") and len(words) > 1:
            self._source(node, words[1], scope, maybe)
        else:
            self._may_be_over |= maybe and words == ["exit", "0"]
            maybe |= self._may_be_over
            state = scope.folder, own.environment(), scope.flags, maybe, tuple(self._callers)
            self.steps.append(Step(self._script, node, tuple(words), *state))
            _take_effect(words, scope)

    def _call(self, node: Simple, words: list[str], scope: Scope, maybe: bool) -> None:
        script, function = self.functions[words[0]]
        self._entered.add(function)
        arguments, scope.arguments = scope.arguments, tuple(words[1:])
        self._within(node, script, function.body, scope, maybe)
        scope.arguments = arguments

    def _source(self, node: Simple, word: str, scope: Scope, maybe: bool) -> None:
        path = self._files.first(scope.folder, [word])
        if path is None and self._script.arguments is None:
            path = self._files.first(folder_of(self._script.path), [posixpath.basename(word)])
        if word.endswith("/activate") or word.startswith(("~", "/etc/", "${HOME}")):
            return
        if path is None:
            scope.flags = scope.flags | {"unknown": True}
            why = f"It sources {word}, which is not found in the project."
            self.gaps.append(Gap(self._script.place(node.row), why))
            return
        try:
            script = Script(Origin.SHELL, path, self._files.text(path))
            body = shell.parse(script)
        except Unreadable as error:
            scope.flags = scope.flags | {"unknown": True}
            self.gaps.append(error.gap)
            return
        self.sourced.append(path)
        self.bodies.append((script, body))
        before = scope.values.get("BASH_SOURCE", ["${BASH_SOURCE}"])
        scope.values["BASH_SOURCE"] = [absolute(path)]
        self._within(node, script, body, scope, maybe)
        scope.values["BASH_SOURCE"] = before

    def _within(self, node: Simple, script: Script, body: Body, scope: Scope, maybe: bool) -> None:
        if any(caller is node for _, caller in self._callers):
            return
        outer, self._script = self._script, script
        self._callers.append((outer, node))
        self._all(body, scope, maybe)
        self._callers.pop()
        self._script = outer


def _may_skip(chain: Chain, index: int) -> bool:
    """After `&&`, a link is skipped in a green run only if what stood before was a question."""
    before = chain.links[index - 1]
    asks = isinstance(before, Simple) and before.name in ("[", "[[", "test", "command", "which")
    return asks or chain.operators[index - 1] == "||"


def _take_effect(words: list[str], scope: Scope) -> None:
    if words[0] == "set" or words[:3] == ["shopt", "-s", "-o"]:
        flags = options.shell_flags(words[1:] if words[0] == "set" else words[2:])
        unread = any(not is_known(word) for word in words) and "--" not in words
        scope.flags = scope.flags | flags | ({"unknown": True} if unread else {})
    match [word for word in words if word == "-" or not word.startswith("-")]:
        case ["cd" | "pushd", folder]:
            before = scope.folder
            left = scope.values.get("OLDPWD", ["$"])[0]
            scope.folder = resolve(".", left) if folder == "-" else resolve(before, folder)
            scope.values["OLDPWD"] = ["$" if before is None else before]
            if words[0] == "pushd":
                scope.values["DIRSTACK"] = scope.values["OLDPWD"] + scope.values.get("DIRSTACK", [])
        case ["popd"]:
            top, *scope.values["DIRSTACK"] = scope.values.get("DIRSTACK") or ["$"]
            scope.folder = resolve(".", top)
        case ["cd"]:
            scope.folder = None
        case ["shift"] if scope.arguments is not None:
            scope.arguments = scope.arguments[1:]
        case ["shift", _]:
            scope.arguments = None
        case ["read" | "unset", *names]:
            for name in names:
                scope.values.pop(name, None)
