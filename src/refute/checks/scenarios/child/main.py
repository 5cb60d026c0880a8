"""The child's life: import one scenario file, then run what it is asked to."""

import ast
import contextlib
import inspect
import io
import os
import re
import resource
import signal
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

from refute.checks.scenarios import messages, program, steps
from refute.checks.scenarios.child import asserts, blame
from refute.checks.scenarios.child.imports import Imports
from refute.checks.scenarios.child.outside import Outside
from refute.checks.scenarios.messages import Account, Attempt, Listed, Load
from refute.checks.scenarios.secrets import Secrets
from refute.scenarios.internal.command import Launcher, Ran
from refute.scenarios.internal.declared import DECLARED, Body, Declared
from refute.scenarios.internal.reply import Reply
from refute.scenarios.internal.site import Site
from refute.scenarios.internal.trail import FAILED, Trail, Trouble

_WIDEST_VALUE, _WIDEST_MESSAGE = 300, 4000
_MOST_PRINTED = 40


class _Overdue(BaseException):
    """Not an Exception, so that a scenario's own handler lets it through."""


def main(descriptor: int) -> NoReturn:
    os.set_inheritable(descriptor, False)
    line = Connection(descriptor)
    # A burst needs a descriptor for each request, and the decoy one more.
    with contextlib.suppress(ValueError, OSError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most if most > 0 else 10_240, most))
    file = _File(line.recv())
    line.send(file.load())
    while True:
        line.send(file.run(line.recv()))


class _File:
    def __init__(self, load: Load) -> None:
        self._target, self._decoy, self._home = load.target, load.decoy, Path.cwd().parent
        self._secrets = Secrets(load.target.secret_names)
        self._launch: Launcher | None = None
        if load.decoy:
            from refute.checks.scenarios.child import decoy

            self._target = replace(load.target, address=load.target.address and decoy.serve())
            self._launch = decoy.do_nothing if load.target.program else None
        elif load.target.program:
            self._launch = program.launcher(load.target.program, load.target.limits.max_body)
        self._outside = Outside(load.target.address, decoy=load.decoy)
        self._imports = Imports(load.product, load.file)
        self._root = load.product.root
        self._declared: list[Declared] = []
        self._printed = io.StringIO()
        self._line: int | None = None

    def load(self) -> list[Listed] | Account:
        trail = Trail()
        with self._limited():
            self._guarded(self._imports.load, trail)
        if trail.problems:
            return replace(self._account(trail, asked=False), line=self._line)
        file = self._imports.file
        self._declared = [each for each in DECLARED if each.file == str(file)]
        # A finding points at the `def`, and a frame at the decorator above it.
        definitions = {
            line: node.lineno
            for node in ast.walk(ast.parse(file.read_bytes()))
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.decorator_list
            for line in range(node.decorator_list[0].lineno, node.lineno)
        }
        return [
            Listed(
                self._secrets.hide(each.title),
                definitions.get(each.line, each.line),
                each.weakness,
                each.skip_decoy and self._secrets.hide(each.skip_decoy),
                each.reset is not None,
            )
            for each in self._declared
        ]

    def run(self, attempt: Attempt) -> Account:
        declared, began = self._declared[attempt.number], time.monotonic()
        self._printed = io.StringIO()
        folder = Path(tempfile.mkdtemp(dir=self._home))
        with self._limited():
            if attempt.reset and declared.reset:
                trail = self._call(declared.reset, Attempt(attempt.number), folder)
                if causes := [*(each.message for each in trail.problems), *_refusals(trail)]:
                    trail.problems.clear()
                    trail.note(messages.RESET_FAILED, f"The reset hook failed.\n{causes[0]}")
                    return self._account(trail, asked=True)
            self._outside.contacts = 0
            trail = self._call(declared.function, attempt, folder)
        account = self._account(trail, asked=bool(trail.steps or self._outside.contacts))
        return replace(account, seconds=time.monotonic() - began)

    def _call(self, body: Body, attempt: Attempt, folder: Path) -> Trail:
        setting = self._target.setting(folder, self._launch)
        site, trail = Site(replace(setting, scale=attempt.scale, decoy=self._decoy)), setting.trail

        def note_expected(watch: asserts.Watch) -> None:
            trail.checks += 1
            for value in watch.values.values() if watch.expects_404() else ():
                for each in value if isinstance(value, list | tuple) else [value]:
                    if isinstance(each, Reply):
                        trail.expect_rejection(each)

        asserts.Watch.on_pass = note_expected

        def call() -> None:
            # In a replay, such a scenario is one that cannot fail.
            if _to_its_end(body(site)) is False and not self._decoy:
                raise TypeError("it returned False, and only a failed `assert` counts")

        self._guarded(call, trail)
        return trail

    @contextlib.contextmanager
    def _limited(self) -> Iterator[None]:
        def overdue(*_: object) -> None:
            raise _Overdue

        signal.signal(signal.SIGALRM, overdue)
        signal.setitimer(signal.ITIMER_REAL, self._target.deadline)
        try:
            with (
                contextlib.redirect_stdout(self._printed),
                contextlib.redirect_stderr(self._printed),
            ):
                yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _guarded(self, action: Callable[[], object], trail: Trail) -> None:
        """Run the user's code, and put however it ended on the trail."""
        self._imports.refused.clear()
        self._outside.refused.clear()
        place, earlier = "", threading.enumerate()

        def in_thread(end: threading.ExceptHookArgs) -> None:
            if end.exc_value and end.exc_type is not SystemExit and end.thread not in earlier:
                self._note(end.exc_value, trail)

        threading.excepthook = in_thread
        try:
            action()
        except BaseException as error:
            place = self._note(error, trail)
        if self._imports.refused:
            trail.problems.clear()
            cause = f"It {self._imports.refused[0]}, which is the product. A stranger could not."
            trail.note(messages.IMPORTS_PRODUCT, f"{cause}\n{place}".strip())
        elif self._outside.refused:
            trail.problems.clear()
            cause = f"It connects to {self._outside.refused[0]} by itself, which a replay may not."
            trail.note(messages.NOT_REPLAYED, cause)

    def _note(self, error: BaseException, trail: Trail) -> str:
        """Gives the place where it was raised."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        self._secrets.learn(trail.steps)
        place = self._place(error)
        if not isinstance(error, Trouble):
            rule, message = self._explained(error)
            trail.note(rule, f"{message}\n{place}".strip())
        return place

    def _explained(self, error: BaseException) -> tuple[str, str]:
        def shorten(text: str) -> str:
            return steps.cut(self._secrets.hide(text), _WIDEST_VALUE)

        if isinstance(error, _Overdue):
            return messages.OVERDUE, f"It did not end in {self._target.deadline:g} s."
        if isinstance(error, asserts.Failed):
            return FAILED, "\n".join(error.lines(shorten))
        if isinstance(error, AssertionError):
            return FAILED, "\n".join(map(shorten, (str(error) or "AssertionError").split("\n")))
        said = error.msg if isinstance(error, SyntaxError) else str(error)
        message = shorten(f"{type(error).__name__}: {said}".removesuffix(": "))
        if isinstance(error, ModuleNotFoundError):
            message += "\nScenarios run in refute's own environment, so install it there."
        elif isinstance(error, SyntaxError | ValueError) and re.search("null bytes|utf-8", said):
            message += "" if "JSON" in said else "\nIs the file saved as UTF-8?"
        return messages.CRASHED, message

    def _place(self, error: BaseException) -> str:
        frames = [
            (each.f_code.co_filename, at) for each, at in traceback.walk_tb(error.__traceback__)
        ]
        if isinstance(error, SyntaxError) and error.filename:
            frames.append((error.filename, error.lineno or 1))
        frames = [frame for frame in frames if self._imports.is_scenario(frame[0])]
        self._line = next((at for file, at in frames if file == str(self._imports.file)), 1)
        places = [f"{os.path.relpath(file, self._root)}:{at}" for file, at in frames[:-4:-1]]
        return f"At {', from '.join(places)}." if places else ""

    def _account(self, trail: Trail, *, asked: bool) -> Account:
        secrets, target = self._secrets, self._target
        secrets.learn(trail.steps)
        by_rule: dict[str, list[str]] = {}
        taken: dict[str, int] = {}
        for problem in blame.standing(trail, target, asked=asked):
            by_rule.setdefault(problem.rule, []).append(secrets.hide(problem.message))
            taken[problem.rule] = problem.after
        problems = {
            rule: "\n".join(
                [
                    steps.cut("\n".join(said), _WIDEST_MESSAGE),
                    *steps.describe(trail.steps[: taken[rule]], target, secrets),
                ]
            )
            for rule, said in by_rule.items()
        }
        log = steps.describe(trail.steps, target, secrets, everything=True)
        if printed := secrets.hide(self._printed.getvalue()).splitlines()[-_MOST_PRINTED:]:
            log += ["It printed:", *(f"    {steps.cut(each, _WIDEST_VALUE)}" for each in printed)]
        return Account(
            problems,
            log=tuple(log),
            steps=len(trail.steps),
            checked=bool(trail.checks) or self._imports.has_unwatched_checks,
            measures=tuple(replace(each, name=secrets.hide(each.name)) for each in trail.measures),
            bursts=tuple(replace(each, path=secrets.hide(each.path)) for each in trail.bursts),
        )


def _to_its_end(returned: object) -> object:
    if isinstance(returned, Coroutine):
        import asyncio

        return asyncio.run(returned)
    if inspect.isgenerator(returned) or inspect.isasyncgen(returned):
        raise TypeError("a scenario cannot yield: none of its body would run")
    return returned


def _refusals(trail: Trail) -> Iterator[str]:
    """A reset that was turned down, unnoticed, would make every later run fail."""
    for step in trail.steps:
        if isinstance(step, Ran):
            if step.status:
                yield f"It got {step!r}."
        elif step.reply and step.reply.status_code >= 400 and not step.rejection_expected:
            yield f"It got {step.reply!r}."
