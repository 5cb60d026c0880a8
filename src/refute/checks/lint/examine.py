"""Putting one file before the rules that read its kind."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from refute.checks.lint import rules
from refute.checks.lint.python_file import PythonFile
from refute.checks.lint.rule import Hit
from refute.checks.lint.rules.typescript_never_checked import is_bundler
from refute.checks.lint.scope import Form, form_of
from refute.checks.lint.shells import Shell
from refute.checks.lint.subjects import Document, Facts, Make, Reader, Task
from refute.core.texts import Unread
from refute.pipeline import (
    follow,
    github,
    gitlab,
    make,
    nox,
    options,
    package,
    precommit,
    tox,
    tox_file,
    yaml_file,
)
from refute.pipeline.model import Call, Gap, Origin, Place, Script, Unreadable, folder_of, resolve
from refute.pipeline.walk import Step
from refute.pipeline.wrappers import program, unwrap

_TEST_FILE = re.compile(r"(^|/)(test[^/]*|[^/]*_tests?)\.py$")
_TEST_FOLDER = re.compile(r"(^|/)(tests?|testing|e2e)/|conftest\.py$")
_CONCERNS = re.compile(
    r"urlopen|return_?code|exit_?(code|status)|\.poll\(\)|\.wait\(\) or|.rc.[])] or "
)
"""What a Python file that holds no test must mention for any rule to need its syntax."""
_DATA = (Form.TEXT, Form.YAML)
_MAX_NESTING = 4


@dataclass
class Examined:
    path: str
    form: Form | None = None
    """None for a link or a binary file."""
    hits: list[tuple[str, Hit]] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)
    unread: dict[str, Unread] = field(default_factory=dict)
    includes: set[str] = field(default_factory=set)
    """Files that were read as a part of this one, and so with the right settings."""
    lends: dict[str, dict[str, bool]] = field(default_factory=dict)
    """The options with which it starts other scripts, as in `bash -e ci.sh`."""
    newer_syntax: bool = False


def examine(
    reader: Reader, path: str, lent: Mapping[str, bool] = {}, tree: ast.Module | None = None
) -> Examined:
    """`tree` is for Python that only another interpreter could parse."""
    found = Examined(path)
    text = reader.texts.read(path)
    if text is None:
        unread = reader.texts.unread.pop(path, None)
        # Text of that size is data, and no rule but the one on conflicts would have read it.
        if unread and (form := form_of(path, reader.texts.first_line(path))) not in _DATA:
            found.form, found.unread[path] = form, unread
        return found
    found.form = form_of(path, text)
    examiner = _Examiner(Document(path, text, reader), found)
    examiner.guarded(examiner.document(found.form, lent, tree))
    return found


def _is_in_a_script(call: Call, caller: Place) -> bool:
    """Whether it is written in a shell file that `caller` starts."""
    return call.origin is Origin.SHELL and len(call.via) == 1 and call.place.path != caller.path


@dataclass
class _Examiner:
    file: Document
    found: Examined

    def guarded(self, scripts: Iterable[Script | Gap]) -> list[Call]:
        """Examine each script. One that cannot be read is recorded, and the rest go on."""
        calls = []
        try:
            for script in scripts:
                try:
                    calls += self._script(script, 0) if isinstance(script, Script) else []
                except Unreadable as error:
                    self._give_up(error.gap)
        except Unreadable as error:
            self._give_up(error.gap)
        except RecursionError:
            self._give_up(Gap(Place(self.file.path, 1), "It is nested too deeply."))
        return calls

    def _give_up(self, gap: Gap) -> None:
        cause = gap.why[0].lower() + gap.why[1:].rstrip(".")
        self.found.unread.setdefault(gap.place.path, Unread(cause, gap.place.line))

    def document(
        self, form: Form, lent: Mapping[str, bool], tree: ast.Module | None
    ) -> Iterator[Script | Gap]:
        path, follower = self.file.path, self.file.reader.follower
        files = follower.files
        for rule in rules.BY_FORM.get(form, ()) + rules.ANY_TEXT:
            self.found.hits += rule.hits(self.file)
        match form:
            case Form.SHELL:
                script = follow.shell_file(files, path)
                errexit = script.errexit or lent.get("errexit", False)
                pipefail = script.pipefail or lent.get("pipefail", False)
                script = replace(script, errexit=errexit, pipefail=pipefail)
                self._task(Place(path, 0), "", path, [script])
            case Form.GITHUB:
                self.found.facts.pipelines[path] = follower.ci(path)
                top = yaml_file.read(files, path)
                for job in github.jobs(top):
                    for step in job.steps:
                        scripts = github.step_scripts(files, path, top, job, step)
                        yield from (self._unless_asked(each, job, step) for each in scripts)
            case Form.GITLAB:
                self.found.facts.pipelines[path] = follower.ci(path)
                for each in gitlab.read(files, path):
                    if isinstance(each, Script):
                        self.found.includes |= {place.path for place in each.places} - {path}
                        yield each
            case Form.MAKE:
                self._make()
            case Form.TOX:
                self._tox()
            case Form.NOX:
                for name, session in files.parsed(nox.sessions, path).items():
                    place = session.scripts[0].place(0) if session.scripts else Place(path, 1)
                    self._task(place, name, f"nox -s {name}", session.scripts)
            case Form.PRE_COMMIT:
                yield from (script for script, _, _ in precommit.hooks(files, path))
            case Form.PACKAGE:
                for name, script in files.parsed(package.scripts, path).items():
                    self._task(script.place(0), name, f"npm run {name}", [script])
            case Form.PYTHON:
                self._python(tree)

    def _unless_asked(
        self, script: Script | Gap, job: github.Job, step: yaml_file.Node
    ) -> Script | Gap:
        """A step may go on after a failure so that a later one can act on its outcome."""
        if isinstance(script, Gap) or not script.waiver:
            return script
        step_id, job_id = re.escape(yaml_file.text(step, "id")), re.escape(job.name)
        asks = rf"steps\.{step_id}\.outcome|needs\.{job_id}\.(result|outputs)"
        return replace(script, waiver=None) if re.search(asks, self.file.text) else script

    def _unless_experimental(self, script: Script) -> Script:
        """`ignore_outcome` for some factors only is how tox tries out unreleased versions."""
        line = self.file.text.split("\n")[script.waiver.place.line - 1] if script.waiver else ""
        return replace(script, waiver=None) if re.search(r"(?i)[\w}]: +true", line) else script

    def _make(self) -> None:
        makefile = self.file.reader.follower.files.parsed(make.read, self.file.path)
        self.found.includes |= set(makefile.included) - {self.file.path}
        for name, target in makefile.rules.items():
            self._task(target.place, name, f"make {name}", make.recipe(makefile, name))
        for rule in rules.MAKE:
            self.found.hits += rule.hits(Make(makefile, self.file.reader))

    def _tox(self) -> None:
        path = self.file.path
        config = self.file.reader.follower.files.parsed(tox_file.read, path)
        seen = set()
        for name in dict.fromkeys([*config.named(), *(config.listed() or ["py"])]):
            scripts = list(map(self._unless_experimental, tox.commands(config, path, name)))
            key = tuple((script.places, script.waiver) for script in scripts)
            if scripts and key not in seen:
                seen.add(key)
                self._task(scripts[0].place(0), name, f"tox -e {name}", scripts)

    def _python(self, tree: ast.Module | None) -> None:
        path, text = self.file.path, self.file.text
        holds_tests = bool(_TEST_FILE.search(path))
        if not holds_tests and not _CONCERNS.search(text):
            return
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = tree or ast.parse(text)
        except (SyntaxError, ValueError, MemoryError) as error:
            self.found.newer_syntax = True
            why = f"It is not valid Python: {getattr(error, 'msg', None) or 'too complex'}"
            raise Unreadable(path, getattr(error, "lineno", 1) or 1, why) from None
        packaged = posixpath.join(posixpath.dirname(path), "__init__.py") in self.file.reader.texts
        is_library = packaged and not holds_tests and not _TEST_FOLDER.search(path)
        file = PythonFile(path, text, tree, holds_tests, is_library)
        for rule in rules.PYTHON:
            self.found.hits += rule.hits(file)

    def _task(self, place: Place, name: str, label: str, scripts: Iterable[Script]) -> None:
        if calls := self.guarded(scripts):
            self.found.facts.tasks.append(Task(place, name, label, tuple(calls)))

    def _script(self, script: Script, depth: int) -> list[Call]:
        reader = self.file.reader
        shell = Shell(reader.follower, reader.verdicts, script)
        self.found.includes |= set(shell.walk.sourced) - {self.file.path}
        for rule in rules.SHELL:
            self.found.hits += rule.hits(shell)
        calls = []
        for step, trail in zip(shell.steps, shell.trails, strict=True):
            words = unwrap(step.words).words
            place = step.script.place(step.node.row)
            self._note(step, words, place)
            for call in (each for each in trail.commands if not each.via):
                own = reader.verdicts.is_own(step.words)
                calls += [call] if call.kinds or own else []
                self.found.facts.calls += [call] if call.kinds or is_bundler(call) else []
            if script.origin is not Origin.SHELL:
                calls += (each for each in trail.calls if _is_in_a_script(each, place))
            inner = follow.inline(words, place) if words[0] != "eval" else None
            if inner and depth < _MAX_NESTING:
                inner = replace(inner, folder=step.folder, name=script.name)
                calls += self._script(inner, depth + 1)
        return calls

    def _note(self, step: Step, words: list[str], place: Place) -> None:
        name, facts = program(words[0]), self.found.facts
        if name == "chmod" or any(word.startswith("--chmod") for word in words):
            facts.made_executable += ["*"] if "-R" in words else words[1:]
        elif name in follow.SHELLS:
            flags, operands = follow.shell_arguments(words[1:])
            if flags and operands and (path := resolve(step.folder, operands[0])):
                self.found.lends[path] = options.shell_flags(flags)
        elif "/" in words[0] and not any(
            program(word) == "python" or word in ("run", "-m") for word in step.words[: -len(words)]
        ):
            path = resolve(step.folder, words[0])
            if (path or "") not in self.file.reader.texts and step.script.arguments is None:
                path = resolve(folder_of(step.script.path), words[0])
            if path and path in self.file.reader.texts:
                facts.executed.append((place, path))
