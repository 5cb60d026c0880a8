"""What the exempted files cost: each is run once, alone, in a scratch copy."""

import os
import re
import shlex
import time
from collections.abc import Callable
from functools import cached_property

from refute.checks.exemptions.policy import Policy
from refute.checks.exemptions.prices import Cost
from refute.core import child, git
from refute.core.context import Context
from refute.core.errors import CannotCheck
from refute.core.scratch import Copy, Scratch
from refute.core.tables.exemptions import PLACEHOLDER
from refute.core.words import duration
from refute.engine.project.imports import ImportPlan, plan_imports
from refute.engine.project.interpreter import find_interpreter
from refute.engine.project.roles import Roles
from refute.engine.project.sources import find_sources

_RUNNERS = {".sh": "bash", ".bash": "bash", ".bats": "bats", ".js": "node", ".mjs": "node"}


def costs(
    context: Context, policies: list[Policy], first_line: Callable[[str], str]
) -> dict[str, dict[str, Cost]]:
    """By policy and path. Raises CannotCheck."""
    found: dict[str, dict[str, Cost]] = {policy.name: {} for policy in policies}
    wanted = [
        (policy, path)
        for policy in policies
        for path, item in policy.items.items()
        if policy.exempts(item)
    ]
    if not wanted:
        return found
    context.progress.stage("Timing the exempted files", len(wanted))
    with Scratch(context.root) as scratch:
        bench = _Bench(context, scratch.copy())
        for done, (policy, path) in enumerate(wanted):
            context.progress.advance(done)
            found[policy.name][path] = bench.cost(policy, path, first_line(path))
    return found


class _Bench:
    def __init__(self, context: Context, copy: Copy) -> None:
        self._context, self._copy = context, copy

    @cached_property
    def _imports(self) -> ImportPlan | CannotCheck:
        """A project of shell scripts needs no interpreter, so the lack of one may not matter."""
        root = self._context.root
        try:
            interpreter = find_interpreter(root, self._context.python)
            return plan_imports(root, interpreter, find_sources(root, self._context.source.files))
        except CannotCheck as error:
            return error

    def cost(self, policy: Policy, path: str, first_line: str) -> Cost:
        copy, timeout = self._copy, policy.config.cost_timeout
        copy.reset()
        env = {
            key: value for key, value in os.environ.items() if key not in git.REPOSITORY_VARIABLES
        }
        env |= {"TMPDIR": str(copy.tmp), "PWD": str(copy.tree), "PYTHONDONTWRITEBYTECODE": "1"}
        if isinstance(self._imports, ImportPlan):
            env |= self._imports.environment(copy)
        try:
            argv = self._command(policy, path, first_line)
        except CannotCheck as error:
            return Cost(None, str(error))
        started = time.monotonic()
        try:
            done = child.run(argv, cwd=copy.tree, env=env, deadline=timeout)
        except OSError as error:
            return Cost(None, f"{argv[0]} could not be started: {error.strerror}.")
        seconds = time.monotonic() - started
        if done.timed_out:
            return Cost(None, f"It was stopped after {duration(timeout)}, the `cost_timeout`.")
        if done.status:
            said = (done.stderr.strip() or done.stdout.strip())[-300:].decode(errors="replace")
            last = said.rpartition("\n")[2].replace(f"{copy.tree}/", "")
            return Cost(None, f"It exited {done.status} after {duration(seconds)}. {last}".strip())
        return Cost(round(seconds, 3))

    def _command(self, policy: Policy, path: str, first_line: str) -> list[str]:
        own = f"./{path}" if path.startswith("-") or "/" not in path else path
        if policy.config.cost_command:
            words = shlex.split(policy.config.cost_command)
            return [word.replace(PLACEHOLDER, own) for word in words]
        if path.endswith(".py"):
            is_test = Roles(self._context.root, ()).named_as_test(path)
            if isinstance(self._imports, ImportPlan):
                return [self._imports.executable(self._copy), *["-m", "pytest"] * is_test, own]
            if is_test:
                raise self._imports
            return [str(self._context.python or "python3"), own]
        if shebang := re.match(r"#!\s*(\S+)\s*(.*\S)?", first_line):
            return [*filter(None, shebang.groups()), own]
        if runner := _RUNNERS.get(os.path.splitext(path)[1]):
            return [runner, own]
        raise CannotCheck(
            "", "refute does not know how to run it. Set the policy's `cost_command`."
        )
