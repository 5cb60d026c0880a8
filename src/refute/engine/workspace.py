"""A project made ready to run: its scratch folder, its interpreter, and the worker beside them."""

import compileall
import contextlib
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import refute.worker
from refute.core import git
from refute.core.child import Child
from refute.core.scratch import Copy, Scratch
from refute.engine.databases import Databases, open_databases
from refute.engine.project.imports import ImportPlan, plan_imports
from refute.engine.project.interpreter import Interpreter
from refute.engine.project.sources import Sources
from refute.worker.channel import VERSION, Channel, Message
from refute.worker.sandbox.policy import Policy

_WORKER = Path(refute.worker.__file__).parent
# Another run's state, or a request to measure coverage or to keep bytecode elsewhere.
_NOT_INHERITED = (
    *("PYTEST_CURRENT_TEST", "PYTEST_XDIST_", "PYTEST_VERSION", "COV_CORE_", "COVERAGE_PROCESS_"),
    *("PYTHONPYCACHEPREFIX", "PYTHONINSPECT", "PYTHONSAFEPATH"),
    # A hook's own would lead the tests' git commands to the user's repository.
    *git.REPOSITORY_VARIABLES,
)


@dataclass(frozen=True)
class Project:
    root: Path
    interpreter: Interpreter
    sources: Sources
    pytest_args: Sequence[str] = ()
    writable: Sequence[str] = ()
    memory_mb: int | None = None


@dataclass(frozen=True)
class Worker:
    child: Child
    channel: Channel

    def greet(self, greeting: Message) -> Self:
        """Give it what its job needs. Until then it only loads itself."""
        try:
            self.channel.send({"version": VERSION, **greeting})
        except BaseException:
            self.end()
            raise
        return self

    def end(self) -> None:
        self.child.end()
        self.channel.close()


@dataclass(frozen=True)
class Workspace:
    project: Project
    scratch: Scratch
    imports: ImportPlan
    databases: Databases
    hash_seed: int | None = None
    """In place of the user's."""

    def start(
        self,
        job: str,
        copy: Copy,
        policy: Policy | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Worker:
        """Start one of the worker's jobs in `copy`. What it prints goes to `output(copy)`."""
        theirs_in, ours_out = os.pipe()
        ours_in, theirs_out = os.pipe()
        channel = Channel(ours_in, ours_out)
        boot = self.scratch.folder / "worker" / "boot.py"
        try:
            child = Child(
                [self.project.interpreter.path, boot, job, str(theirs_in), str(theirs_out)],
                cwd=copy.tree,
                env=self.environment(copy) if env is None else env,
                # Each trial has a deadline of its own, and whoever waits for an answer has one.
                deadline=None,
                output=output(copy),
                pass_fds=(theirs_in, theirs_out),
                policy=policy,
                journal=journal(copy) if policy else None,
            )
        except BaseException:
            channel.close()
            raise
        finally:
            os.close(theirs_in)
            os.close(theirs_out)
        return Worker(child, channel)

    def pytest_args(self, copy: Copy) -> list[str]:
        root = str(self.project.root)
        return [
            argument.replace(root + "/", f"{copy.tree}/") for argument in self.project.pytest_args
        ]

    def with_pytest_args(self, arguments: Sequence[str]) -> "Workspace":
        return replace(self, project=replace(self.project, pytest_args=arguments))

    def as_the_user_knows_it(self, text: str, copy: Copy) -> str:
        return text.replace(f"{copy.tree}/", "").replace(str(copy.tree), str(self.project.root))

    def environment(self, copy: Copy) -> dict[str, str]:
        env = {
            key: value for key, value in os.environ.items() if not key.startswith(_NOT_INHERITED)
        }
        # Every process must iterate sets in one order, or the baseline says nothing of the others.
        if self.hash_seed or env.get("PYTHONHASHSEED", "random") == "random":
            env["PYTHONHASHSEED"] = str(self.hash_seed or 0)
        env |= {"TMPDIR": str(copy.tmp), "PWD": str(copy.tree), "PYTHONDONTWRITEBYTECODE": "1"}
        return env | self.imports.environment(copy)


def output(copy: Copy) -> Path:
    return copy.private / "output"


def journal(copy: Copy) -> Path:
    return copy.private / "journal"


def last_output(copy: Copy, most: int = 3000) -> str:
    with contextlib.suppress(OSError), output(copy).open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - most, 0))
        return file.read().decode("utf-8", "replace").strip()
    return ""


def _compile_the_worker(interpreter: Interpreter) -> None:
    """Some installers leave that to the first import, which for the worker is always of a copy."""
    ours = tuple(interpreter.version[:2]) == sys.version_info[:2]
    if ours and not sys.dont_write_bytecode and os.access(_WORKER, os.W_OK):
        compileall.compile_dir(_WORKER, quiet=2)


@contextlib.contextmanager
def open_workspace(project: Project) -> Iterator[Workspace]:
    imports = plan_imports(project.root, project.interpreter, project.sources)
    with Scratch(project.root, needed=project.sources.files) as scratch:
        # Under another name, the worker cannot clash with a project that is or uses refute.
        folder = scratch.folder / "worker"
        _compile_the_worker(project.interpreter)
        shutil.copytree(_WORKER, folder / "_refute_worker")
        shutil.copy(_WORKER / "boot.py", folder)
        with open_databases(project.interpreter, scratch.folder) as databases:
            yield Workspace(project, scratch, imports, databases)
