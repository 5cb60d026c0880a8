"""Modules that the project ships and that cannot be imported."""

import ast
import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from refute.checks.suite.bench import Bench
from refute.checks.suite.generated import Generated
from refute.checks.suite.modules import Module
from refute.checks.suite.runs import Conditions
from refute.checks.suite.telling import some
from refute.core.finding import Finding, Standing, finding_id

_MOST_CONFIRMED = 30
_BAD_SYNTAX = ("SyntaxError", "IndentationError", "TabError")
_BROKEN = (*_BAD_SYNTAX, "ImportError", "ModuleNotFoundError", "NameError", "AttributeError")
_PLATFORM_IN_A_NAME = re.compile(r"(?<![a-z])(win(32|64|dows)?|darwin|mac(os)?|osx)(?![a-z])")
_PLATFORM_IN_CODE = re.compile(r"\bplatform\b|\bos\.name\b|\bversion_info\b|\bimplementation\b")
_OF_WINDOWS = re.compile(r"(?i)windll|winfunctype|oledll|winerror|hresult")
# Of a module of the project, whose path is relative. A package may lack a compiled submodule.
_NO_SUCH_NAME = re.compile(
    r"cannot import name '(?P<name>\w+)' from '[\w.]+' \((?P<file>[^/].*(?<!__init__)\.py)\)"
)
_NOT_SET_UP = re.compile(
    "ImproperlyConfigured|AppRegistryNotReady|explicit app_label|Database access not allowed"
)


@dataclass(frozen=True)
class _Error:
    kind: str
    """The exception's class. Empty if the module was never tried."""
    words: str
    steps: Sequence[tuple[str, int]] = ()
    """The traceback's lines in the project."""
    deliberate: bool = False
    missing: str = ""
    from_package: bool = False
    """What is missing would be part of a package that is there."""

    @property
    def origin(self) -> tuple[object, ...]:
        return self.kind, self.words, *(self.steps[-1] if self.steps else ())

    @property
    def misnamed(self) -> bool:
        return not self.kind or "attempted relative import" in self.words

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.kind, self.words]))


@dataclass
class Imports:
    bench: Bench
    modules: Sequence[Module]
    generated: Generated
    seed: int
    replay: str
    findings: list[Finding] = field(default_factory=list)
    completed: int = 0
    _trouble: str = ""

    def check(self) -> None:
        """All are tried in forks. One failure of each kind is then tried with no fork."""
        groups: dict[object, list[tuple[Module, _Error]]] = {}
        for module, error in self._errors(self.modules, fork=True).items():
            if module.may_be_script and error.kind not in _BROKEN:
                continue  # It may only lack the input that it is run with.
            groups.setdefault(error.origin if error.steps else module, []).append((module, error))
        if self._trouble:
            message = f"No module was imported, since pytest does not start:\n{self._trouble}"
            identity = finding_id("suite", "import-unchecked")
            self.findings.append(
                Finding(
                    identity, "import-unchecked", Standing.UNVERIFIED, message, next=self.replay
                )
            )
            return
        self.completed, confirmed = len(self.modules), 0
        for group in groups.values():
            group.sort(key=lambda pair: len(pair[1].steps) if _own_line(*pair) else 1 << 30)
            module, error = group[0]
            rule, standing, why = self._judge(module, error)
            if standing is Standing.REFUTED or not error.kind:
                confirmed += 1
                if confirmed > _MOST_CONFIRMED:
                    rule, standing = "import-unchecked", Standing.UNVERIFIED
                    why = "There were too many failures to try this one afresh."
                elif again := self._errors([module], fork=False).get(module):
                    group[0] = module, again
                    rule, standing, why = self._judge(module, again)
                else:
                    continue
            self._report(group, rule, standing, why)

    def _errors(self, modules: Sequence[Module], fork: bool) -> dict[Module, _Error]:
        """Of those that fail under each of their names, the error under the likeliest."""
        errors: dict[Module, _Error] = {}
        for rank in range(max((len(module.names) for module in modules), default=0)):
            left = [it for it in modules if len(it.names) > rank and (it in errors or not rank)]
            if not left or self._trouble:
                break
            answers = self._ask([module.names[rank] for module in left], fork)
            for module in left:
                silent = _Error("", "it ends the interpreter, or takes over a minute")
                error = answers.get(module.names[rank], silent)
                if error is None:
                    errors.pop(module, None)
                elif module not in errors or (error.kind and errors[module].misnamed):
                    errors[module] = error
        return errors

    def _ask(
        self, names: Sequence[tuple[str, str]], fork: bool
    ) -> dict[tuple[str, str], _Error | None]:
        bench, answers, started = self.bench, {}, False
        conditions = Conditions(self.seed)
        with bench.prepared(conditions) as (copy, env):
            task = {"modules": names, "fork": fork}
            for message in bench.messages(copy, env, conditions, bench.config.timeout, **task):
                started |= message["event"] == "start"
                if message["event"] == "module":
                    if error := message["error"]:
                        error["words"] = bench.workspace.as_the_user_knows_it(error["words"], copy)
                    answers[tuple(message["module"])] = _Error(**error) if error else None
            if not started:
                self._trouble = bench.printed(copy) or "It gave no reason."
        return answers

    def _judge(self, module: Module, error: _Error) -> tuple[str, Standing, str]:
        if why := self._excuse(module, error):
            return "import-optional", Standing.NOTE, why
        if not error.kind:
            why = ""
        elif self._is_required(error.missing):
            why = "The project requires that package, so this environment is incomplete."
        elif _NOT_SET_UP.search(str(error)):
            why = "It may need other settings than those of the tests."
        elif error.kind == "PermissionError":
            why = "The sandbox may have refused that."
        elif module.may_be_data:
            why = "Its folder has no __init__.py, so it may be data and no module."
        else:
            return "import-fails", Standing.REFUTED, ""
        return "import-unchecked", Standing.UNVERIFIED, why

    def _excuse(self, module: Module, error: _Error) -> str:
        if error.missing and not self._is_required(error.missing):
            root = self.bench.workspace.project.root
            stems = [
                os.path.normpath(f"{folder}/{error.missing.replace('.', '/')}")
                for folder, _ in module.names
            ]
            if any(map(self.generated.covers_module, stems)):
                return f"The package's build makes {error.missing}, and has not been run here."
            beside = "." in error.missing and any(
                any((root / stem).parent.glob("*.py")) for stem in stems
            )
            if not error.from_package and not beside:
                return f"It needs {error.missing}, which is not installed."
        if self._fails_anywhere(error):
            return ""
        by_name = _PLATFORM_IN_A_NAME.search(module.path.lower()) or _OF_WINDOWS.search(error.words)
        if error.kind == "Skipped" or (error.kind and by_name) or self._refuses(error):
            return "It seems to be meant for another platform or set-up."
        return ""

    def _fails_anywhere(self, error: _Error) -> bool:
        """Then it is no excuse that the file is called `windows.py` or `mac.py`."""
        root = self.bench.workspace.project.root
        if error.deliberate:
            return False
        if lacking := _NO_SUCH_NAME.fullmatch(error.words):
            with contextlib.suppress(OSError):
                source = (root / lacking["file"]).read_bytes()
                return not re.search(rf"\b{lacking['name']}\b|import \*".encode(), source)
        return error.kind in _BAD_SYNTAX

    def _refuses(self, error: _Error) -> bool:
        """Whether the module raised the error itself, after asking where it runs."""
        if not (error.deliberate and error.steps):
            return False
        path, line = error.steps[-1]
        with contextlib.suppress(OSError, SyntaxError, ValueError, RecursionError):
            tree = ast.parse((self.bench.workspace.project.root / path).read_bytes())
            around = [
                node
                for node in ast.walk(tree)
                if isinstance(node, ast.If | ast.Assert | ast.Raise)
                and node.lineno <= line <= (node.end_lineno or 0)
            ]
            tests = [ast.unparse(node.test) for node in around if not isinstance(node, ast.Raise)]
            declines = error.kind in ("ImportError", "ModuleNotFoundError") and any(
                isinstance(node, ast.Raise) and node.col_offset for node in around
            )
            return declines or any(map(_PLATFORM_IN_CODE.search, tests))
        return False

    def _is_required(self, missing: str) -> bool:
        project = self.generated.pyproject.get("project")
        required = project.get("dependencies") if isinstance(project, dict) else None
        pattern = re.escape(missing).replace("_", "[-_.]") + r"(?![\w.-])[^;]*"
        return bool(missing) and any(
            re.fullmatch(pattern, str(each), re.IGNORECASE)
            for each in (required if isinstance(required, list) else ())
        )

    def _report(
        self, group: Sequence[tuple[Module, _Error]], rule: str, standing: Standing, why: str
    ) -> None:
        """A module that only falls with its package gets no finding of its own."""
        own = [group[0], *(pair for pair in group[1:] if _own_line(*pair))]
        own = own if standing is Standing.REFUTED else own[:1]
        rest = [module.names[0][1] for module, error in group if (module, error) not in own]
        for module, error in own:
            lines = [f"`import {module.names[0][1]}` fails: {error}"]
            if not error.kind:
                lines = [f"`import {module.names[0][1]}` could not be judged: {error}."]
            if error.steps and error.steps[-1][0] != module.path:
                lines.append("The error is at {}:{}.".format(*error.steps[-1]))
            if rest and module is own[0][0]:
                lines.append(f"It stops the import of {some(rest)} too.")
            identity = finding_id("suite", rule, module.path)
            message = "\n".join(filter(None, [*lines, why]))
            line = _own_line(module, error)
            self.findings.append(
                Finding(identity, rule, standing, message, module.path, line, self.replay)
            )


def _own_line(module: Module, error: _Error) -> int | None:
    return next((line for path, line in error.steps if path == module.path), None)
