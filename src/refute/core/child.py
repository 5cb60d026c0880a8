"""The one way in which refute starts a process, so that none is ever left behind."""

import contextlib
import errno
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, cast

from refute.worker.sandbox import audit, guard, processes, seccomp, syscalls, zones
from refute.worker.sandbox.policy import Policy, Terms
from refute.worker.sandbox.support import protection

Argument = str | os.PathLike[str]

# The sandbox is loaded as a package of its own, so that no `__init__` above it slows the guard.
_BOOT = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from sandbox.guard import main; main(int(sys.argv[2]))"
)
_WORKER = str(Path(guard.__file__).absolute().parent.parent)

#: How to end each process that is running now.
_running: set[Callable[[], None]] = set()
_lifelines: set[socket.socket] = set()


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: bytes
    stderr: bytes
    timed_out: bool


class _Guarded:
    """A command under a guard process."""

    def __init__(self, plan: guard.Plan, stdin: int, stdout: int, stderr: int) -> None:
        self.timed_out = False
        self._status: int | None = None
        self._gone = threading.Event()
        # Re-entrant, since a signal handler may call `end` in the middle of `end`.
        self._lock = threading.RLock()
        self._lifeline, theirs = socket.socketpair()
        self._lifeline.setblocking(True)
        theirs.setblocking(True)
        _lifelines.add(self._lifeline)
        try:
            with theirs:
                self._guard = subprocess.Popen(
                    [sys.executable, "-I", "-S", "-c", _BOOT, _WORKER, str(theirs.fileno())],
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd="/",
                    pass_fds=[theirs.fileno(), *plan.pass_fds],
                    start_new_session=True,
                )
        except BaseException:
            self._release()
            raise
        self._failure: OSError | None = None
        self._started = threading.Event()
        # One thread does all the talking, so that an interrupt can never split a message.
        threading.Thread(target=self._follow, args=(plan,), daemon=True).start()
        try:
            self._started.wait()
            if self._failure is not None:
                raise self._failure
        except BaseException:
            self.end()
            with self._guard:
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()

    def wait(self, timeout: float | None = None) -> int | None:
        """The status, negative for a signal, once the command and all its descendants are gone.

        None if that takes longer than `timeout`.
        """
        self._gone.wait(timeout)
        return self._status

    def end(self) -> None:
        """Kills the command and all its descendants, and returns once they are gone."""
        with self._lock, contextlib.suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_WR)
        self._gone.wait()

    def _follow(self, plan: guard.Plan) -> None:
        _running.add(self.end)
        fd, command, status = self._lifeline.fileno(), 0, -signal.SIGKILL.value
        try:
            guard.send(fd, vars(plan))
            command, code, filename = cast("tuple[int, int, str | None]", guard.receive(fd))
            if not command:
                self._failure = OSError(code, os.strerror(code), filename)
                return
            self._started.set()
            status, self.timed_out = cast("tuple[int, bool]", guard.receive(fd))
        except (EOFError, OSError):
            if command:
                # The guard was killed. Its session is the best trace left of its descendants.
                processes.end_session(self._guard.pid)
            else:
                self._failure = OSError(errno.ECHILD, "refute's guard process ended at its start")
        finally:
            self._guard.wait()
            self._status = status
            self._release()
            self._started.set()

    def _release(self) -> None:
        _running.discard(self.end)
        with self._lock:
            _lifelines.discard(self._lifeline)
            self._lifeline.close()
        self._gone.set()


class Child(_Guarded):
    """A running command. Use it as a context manager, from any thread.

    The command and everything it started are killed when it exits, when `deadline` seconds have
    passed, on `end`, and when refute itself ends in any way. Its input is empty, and what it prints
    is appended to `output`. With a `policy` it is sandboxed, and `journal` records what it did.

    Raises OSError if the command cannot be started.
    """

    def __init__(
        self,
        argv: Sequence[Argument],
        *,
        cwd: Argument,
        env: Mapping[str, str] | None,
        deadline: float | None,
        output: Path | None = None,
        pass_fds: Iterable[int] = (),
        policy: Policy | None = None,
        journal: Path | None = None,
    ) -> None:
        plan = _plan(argv, cwd, env, deadline, pass_fds)
        with open(output or os.devnull, "ab") as sink:
            if policy is not None:
                _add_sandbox(plan, policy, journal, output)
            super().__init__(plan, subprocess.DEVNULL, sink.fileno(), sink.fileno())


def run(
    argv: Sequence[Argument],
    *,
    cwd: Argument,
    env: Mapping[str, str] | None = None,
    deadline: float | None,
    input: bytes = b"",
    trusted: bool = False,
) -> Finished:
    """Runs a command to its end, or for `deadline` seconds. Raises OSError if it cannot start.

    `trusted` is for short tools of refute's own choosing, such as git. It saves the guard process,
    so only the command's process group is ended.
    """
    if trusted:
        return _run_trusted(argv, cwd, env, deadline, input)
    pipe = subprocess.PIPE
    child = _Guarded(_plan(argv, cwd, env, deadline, ()), pipe, pipe, pipe)
    with child._guard, child:
        stdout, stderr = child._guard.communicate(input)
        status = child.wait()
    assert status is not None
    return Finished(status, stdout, stderr, child.timed_out)


def end_all() -> None:
    """Ends every command that is running, whichever thread started it."""
    for end in _running.copy():
        end()


def _run_trusted(
    argv: Sequence[Argument],
    cwd: Argument,
    env: Mapping[str, str] | None,
    deadline: float | None,
    input: bytes,
) -> Finished:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    ) as process:

        def end() -> None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)

        _running.add(end)
        try:
            stdout, stderr = process.communicate(input, deadline)
        except subprocess.TimeoutExpired as late:
            end()
            return Finished(process.wait(), late.stdout or b"", late.stderr or b"", True)
        except BaseException:
            end()
            process.wait()
            raise
        finally:
            _running.discard(end)
        return Finished(process.returncode, stdout, stderr, False)


def _plan(
    argv: Sequence[Argument],
    cwd: Argument,
    env: Mapping[str, str] | None,
    deadline: float | None,
    pass_fds: Iterable[int],
) -> guard.Plan:
    env = os.environ if env is None else env
    plan = guard.Plan()
    plan.argv = [os.fsencode(argument) for argument in argv]
    plan.env = {os.fsencode(name): os.fsencode(value) for name, value in env.items()}
    if not plan.argv or any(b"\0" in word for word in (*plan.argv, *plan.env, *plan.env.values())):
        raise OSError(errno.EINVAL, "the command is empty, or holds a NUL character")
    folders = [""] if b"/" in plan.argv[0] else os.get_exec_path(env)
    plan.executables = [os.path.join(os.fsencode(folder), plan.argv[0]) for folder in folders]
    plan.cwd = os.path.abspath(cwd)
    plan.deadline = deadline
    plan.pass_fds = sorted(set(pass_fds))
    return plan


def _add_sandbox(
    plan: guard.Plan, policy: Policy, journal: Path | None, output: Path | None
) -> None:
    available = protection()
    if journal is not None:
        journal.touch()
    # The command reaches its output as /dev/stdout, and the audit hook writes the journal.
    own = tuple(str(path) for path in (output, journal) if path is not None)
    policy = zones.resolved(replace(policy, free=policy.free + own))
    enforcing = policy.allowance is not None
    # Without seccomp, only Landlock can keep the children of an observed run out of the tree.
    confined = enforcing or (available.landlock and not available.seccomp)
    grants = zones.Zones(policy).grants() if confined else None
    if available.landlock and grants is not None:
        plan.grants = list(grants)
        plan.fence_signals = enforcing
    if available.seccomp:
        plan.program = syscalls.program(seccomp.MACHINE)
    record = None if journal is None else os.path.realpath(journal)
    plan.terms = Terms(policy, record, grants).to_json()
    plan.audit_env = audit.environment(plan.terms)


def _forget_in_fork() -> None:
    """A fork that kept a lifeline open would keep its command alive after refute had gone."""
    for lifeline in _lifelines:
        lifeline.close()
    _lifelines.clear()
    _running.clear()


os.register_at_fork(after_in_child=_forget_in_fork)
