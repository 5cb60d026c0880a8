"""Following a command, or a CI file, to each program that it starts."""

import contextlib
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from refute.pipeline import github, gitlab, make, nox, options, package, precommit, tools, tox
from refute.pipeline.files import Files
from refute.pipeline.model import (
    ROOT,
    Call,
    Gap,
    Origin,
    Place,
    Script,
    Trail,
    Unreadable,
    absolute,
    is_known,
    resolve,
)
from refute.pipeline.request import Request, quoted
from refute.pipeline.walk import Step, Walk
from refute.pipeline.wrappers import program, unwrap

SHELLS = ("sh", "bash", "dash", "ksh", "zsh", "ash")
MAX_DEPTH = 24
MAX_SCRIPTS = 5_000
"""That one command may lead to."""
_RUNNERS: Mapping[str, Callable[[Request], Iterator[Script | Gap]]] = {
    "make": make.run,
    "tox": tox.run,
    "nox": nox.run,
    "pre-commit": precommit.run,
    **dict.fromkeys(package.MANAGERS, package.run),
    **dict.fromkeys(package.BATCHES, package.run_batch),
}
_NOT_READ = {"just", "task", "invoke", "inv", "poe", "rake", "turbo", "nx", "lerna", "doit", "spin"}
_HAVE_SCRIPTS = {"hatch", "pdm", "pixi", "rye"}
_INTERPRETERS = ("python", "node", "ruby", "perl")


def follow_command(root: Path, command: str | Sequence[str], folder: str = ".") -> Trail:
    """`command` is a line of shell, or a list of words."""
    text = command if isinstance(command, str) else quoted(command)
    script = Script(Origin.SHELL, "", text, folder=folder, arguments=())
    return Follower(Files(root)).scripts([script])


def follow_ci(root: Path, path: str) -> Trail:
    """`path` is a GitHub workflow or a GitLab pipeline, relative to `root`."""
    return Follower(Files(root)).ci(path)


def is_ci(path: str) -> bool:
    return github.is_workflow(path) or gitlab.is_pipeline(path)


def shebang(text: str) -> list[str]:
    """The interpreter that a script's first line names, by its usual name, and its arguments."""
    words = text[2:].partition("\n")[0].split() if text.startswith("#!") else []
    if words and program(words[0]) == "env":
        words = options.split(words[1:], (), stop=True)[1]
    return [program(words[0]), *words[1:]] if words else []


def shell_file(files: Files, path: str, flags: Sequence[str] | None = None) -> Script:
    """With `flags`, it is handed to a shell, which takes no notice of its first line."""
    text = files.text(path)
    on = options.shell_flags(shebang(text)[1:] if flags is None else flags)
    errexit, pipefail = on.get("errexit", False), on.get("pipefail", False)
    return Script(Origin.SHELL, path, text, errexit=errexit, pipefail=pipefail)


def inline(words: Sequence[str], place: Place) -> Script | None:
    """The script in `bash -c SCRIPT` or `eval SCRIPT`."""
    if words[0] == "eval":
        return Script(Origin.SHELL, place.path, " ".join(words[1:]), (place,))
    if program(words[0]) not in SHELLS:
        return None
    flags, operands = shell_arguments(words[1:])
    on = options.shell_flags(flags)
    if not on.get("c") or not operands:
        return None
    errexit, pipefail = on.get("errexit", False), on.get("pipefail", False)
    script = Script(Origin.SHELL, place.path, operands[0], (place,), arguments=tuple(operands[2:]))
    return replace(script, errexit=errexit, pipefail=pipefail)


def shell_arguments(words: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    index = 0
    while index < len(words) and words[index].startswith(("-", "+")):
        index += 2 if re.fullmatch(r"[-+][a-zA-Z]*o", words[index]) else 1
    return words[:index], words[index:]


def joined(trails: Iterable[Trail]) -> Trail:
    trails = list(trails)
    if len(trails) == 1:
        return trails[0]
    return Trail(
        tuple(dict.fromkeys(call for trail in trails for call in trail.commands)),
        tuple(dict.fromkeys(gap for trail in trails for gap in trail.gaps)),
        frozenset().union(*(trail.reached for trail in trails)),
    )


class Follower:
    def __init__(self, files: Files) -> None:
        self.files = files
        self._known: dict[object, Trail] = {}
        self._open: list[object] = []
        self._left = MAX_SCRIPTS

    def ci(self, path: str) -> Trail:
        reader = gitlab.read if gitlab.is_pipeline(path) else github.read
        return self.scripts(reader(self.files, path))

    def scripts(self, found: Iterable[Script | Gap], inherited: Mapping[str, str] = {}) -> Trail:
        trails = []
        try:
            for each in found:
                if isinstance(each, Gap):
                    trails.append(Trail(gaps=(each,)))
                else:
                    variables = {**inherited, **each.variables}
                    trails.append(self._script(replace(each, variables=variables)))
        except Unreadable as error:
            trails.append(Trail(gaps=(error.gap,)))
        return joined(trails)

    def _script(self, script: Script) -> Trail:
        entered = Trail(reached=frozenset({(script.path, script.name)}))
        identity = script.path, script.name, script.places, script.text, script.arguments
        key = *identity, script.folder, script.conditional, frozenset(script.variables.items())
        if key in self._known:
            return self._known[key]
        if identity in self._open or not script.text:
            return entered
        self._left = self._left - 1 if self._open else MAX_SCRIPTS
        if len(self._open) >= MAX_DEPTH or self._left < 0:
            why = f"It lies over {MAX_DEPTH} scripts deep, or after {MAX_SCRIPTS:,} others."
            return Trail(gaps=(Gap(script.place(0), why),))
        self._open.append(identity)
        try:
            walk = Walk(self.files, script)
            own = Trail((), tuple(walk.gaps), frozenset((path, "") for path in walk.sourced))
            trail = joined([entered, own, *map(self.step, walk.steps)])
        except Unreadable as error:
            trail = replace(entered, gaps=(error.gap,))
        except RecursionError:
            trail = replace(entered, gaps=(Gap(script.place(0), "It is nested too deeply."),))
        finally:
            self._open.pop()
        self._known[key] = trail
        return trail

    def step(self, step: Step) -> Trail:
        """Where one command leads."""
        found = unwrap(step.words)
        folder = step.folder
        for each in found.folders:
            folder = resolve(folder, each)
        # `run pytest`, where `run` is a function, is a call at that line and not in the function.
        callers = [*step.callers, (step.script, step.node)]
        word = posixpath.basename(found.words[0])
        named = [each for each in callers if word in each[1].source]
        script, node = (named or callers)[-1]
        name, arguments = tools.named(program(found.words[0]), found.words[1:])
        variables = step.variables | found.variables
        request = Request(
            self.files, name, tuple(arguments), folder, variables, script.place(node.row)
        )
        kinds = tools.kinds(name, arguments, found.wrappers)
        own_file = "/" in found.words[0] and not re.search(r"(env|_modules)[^/]*/", found.words[0])
        inner = self._inner(request, found.words) if own_file or not kinds else None
        if (
            inner is None
            and not kinds
            and _HAVE_SCRIPTS.intersection(found.wrappers[-1:])
            and name != "python"
        ):
            why = f"{name} may be one of {found.wrappers[-1]}'s scripts, which are not read."
            inner = Trail(gaps=(request.gap(why),))
        if kinds and inner and not inner.calls:
            inner = None
        if inner is not None and (inner.reached or not inner.gaps):
            via = (request.place,) if request.place.path else ()
            calls = (
                replace(call, via=via + call.via, conditional=call.conditional or step.conditional)
                for call in inner.commands
            )
            return replace(inner, commands=tuple(calls))
        words = [_relative(word, folder) for word in (*found.launcher, *found.words)]
        start = len(words) - len(arguments)
        call = Call(
            name,
            kinds,
            tuple(words[start:]),
            folder,
            request.place,
            tuple(words[:start]),
            variables,
            tools.writes(name, arguments, kinds),
            script.origin,
            conditional=step.conditional,
            within=script.name,
        )
        return Trail((call,), inner.gaps if inner else ())

    def _inner(self, request: Request, words: Sequence[str]) -> Trail | None:
        """None if the command is an ordinary program."""
        name = request.program
        if (name, *words[1:2]) == ("bun", "build"):
            return None
        if runner := _RUNNERS.get(name):
            return self.scripts(runner(request), request.variables)
        if script := inline(words, request.place):
            return self.scripts([replace(script, folder=request.folder)], request.variables)
        flags = None
        if name in SHELLS:
            flags, words = shell_arguments(words[1:])
            if not words or options.shell_flags(flags).get("n"):
                return None
        elif not is_known(name):
            return Trail(gaps=(request.gap(f"Which program {words[0]} starts is not known."),))
        elif name in _NOT_READ:
            return Trail(gaps=(request.gap(f"The tasks of {name} are not read."),))
        elif name in _INTERPRETERS:
            operands = options.split(words[1:], ("-c", "-e", "-W", "-X"), stop=True)[1]
            if path := self.files.first(request.folder, operands[:1]):
                return self._foreign(request, path)
            return None
        elif "/" not in words[0] and not name.endswith((".sh", ".bash")):
            return None
        return self._file(request, words, flags)

    def _file(
        self, request: Request, words: Sequence[str], flags: Sequence[str] | None
    ) -> Trail | None:
        path = self.files.first(request.folder, words[:1])
        if path is None:
            if flags is None and not words[0].endswith((".sh", ".bash")):
                return None
            return Trail(gaps=(request.gap(f"{words[0]} is not found in the project."),))
        if re.search(r"(^|/)(\.?venv[^/]*|node_modules|\.tox)/", path):
            return None
        try:
            script = shell_file(self.files, path, flags)
        except Unreadable as error:
            return Trail(gaps=(error.gap,))
        if flags is None and (shebang(script.text) or ["sh"])[0] not in SHELLS:
            return self._foreign(request, path)
        script = replace(script, folder=request.folder, arguments=tuple(words[1:]))
        return self.scripts([script], request.variables)

    def _foreign(self, request: Request, path: str) -> Trail:
        gap = request.gap(f"{path} is not shell, so it is not read.")
        with contextlib.suppress(Unreadable):
            gap = replace(gap, text=self.files.text(path))
        return Trail(gaps=(gap,))


def _relative(word: str, folder: str | None) -> str:
    if ROOT not in word:
        return word
    here = absolute(folder or ".")
    found = re.sub(rf"{ROOT}[^\s:,]*", lambda match: posixpath.relpath(match[0], here), word)
    return found if folder is not None else word.replace(ROOT, "${project}")
