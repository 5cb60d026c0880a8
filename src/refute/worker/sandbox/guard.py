"""The process between refute and a command. It outlives both, to end what they leave behind.

It reads one plan from the lifeline and answers twice: `(pid, errno, filename)` once the command has
started or failed to, and `(status, timed_out)` once every descendant is gone. The end of the
lifeline, for whatever reason, is the order to stop.
"""

from __future__ import annotations

import _socket
import _thread
import errno
import marshal
import os
import select
import sys
import time

from . import kernel, landlock, processes, seccomp

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from typing import NoReturn
else:
    import _signal as signal

GUARD_VARIABLE = "REFUTE_SANDBOX_GUARD"
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_LONGEST_WAIT = 3600.0


class Plan:
    """What to start, and how. A plain class, since `dataclasses` is slow to import."""

    argv: list[bytes]
    executables: list[bytes]
    cwd: str
    env: dict[bytes, bytes]
    deadline: float | None
    pass_fds: list[int]

    #: The paths for Landlock to grant, or None to go without it.
    grants: list[str] | None = None
    fence_signals: bool = False
    #: The seccomp filter, and the terms by which to answer it.
    program: bytes | None = None
    terms: str = ""
    #: Added to the environment if there is no filter, for the audit hook to read.
    audit_env: dict[str, str] | None = None


def send(fd: int, message: object) -> None:
    body = marshal.dumps(message)  # type: ignore[arg-type]
    data = len(body).to_bytes(4, "big") + body
    while data:
        data = data[os.write(fd, data) :]


def receive(fd: int) -> object:
    """Raises EOFError if the other side has gone."""
    return marshal.loads(_read_exactly(fd, int.from_bytes(_read_exactly(fd, 4), "big")))


def _read_exactly(fd: int, size: int) -> bytes:
    data = b""
    while len(data) < size:
        try:
            more = os.read(fd, size - len(data))
        except ConnectionError:
            more = b""
        if not more:
            raise EOFError
        data += more
    return data


def main(inherited: int) -> NoReturn:
    # The duplicate closes on exec, and has a number low enough for `select`.
    lifeline = os.dup(inherited)
    os.close(inherited)
    try:
        fields = receive(lifeline)
    except EOFError:
        os._exit(0)
    assert isinstance(fields, dict)
    plan = Plan()
    vars(plan).update(fields)

    adopts_orphans = processes.become_subreaper()
    signals = _signals_as_bytes()
    try:
        command = _start(plan)
    except OSError as error:
        processes.end_descendants()
        _report(lifeline, (0, error.errno, error.filename))
        os._exit(0)
    try:
        _report(lifeline, (command, 0, None))
        ending = _watch(command, lifeline, signals, plan.deadline)
    finally:
        processes.end_descendants()
        if not adopts_orphans:
            processes.end_session(os.getpid())
    _report(lifeline, ending)
    os._exit(0)


def _report(lifeline: int, message: object) -> None:
    try:
        send(lifeline, message)
    except ConnectionError:
        return


def _signals_as_bytes() -> int:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, *_STOP_SIGNALS):
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    return reader


def _watch(command: int, lifeline: int, signals: int, deadline: float | None) -> tuple[int, bool]:
    """Returns the command's status, and whether it ran out of time, as soon as either is known."""
    due = time.monotonic() + (float("inf") if deadline is None else deadline)
    stopped = False
    while True:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == command:
                return os.waitstatus_to_exitcode(ended[1]), False
        left = due - time.monotonic()
        if stopped or left <= 0:
            return -processes.SIGKILL, not stopped
        for fd in select.select([lifeline, signals], [], [], min(left, _LONGEST_WAIT))[0]:
            if fd == lifeline or any(number in _STOP_SIGNALS for number in os.read(signals, 4096)):
                stopped = True


def _start(plan: Plan) -> int:
    ours, theirs = _socket.socketpair()
    guard = os.getpid()
    command = os.fork()
    if command == 0:
        try:
            _become_command(plan, guard, theirs)
        except OSError as error:
            send(theirs.fileno(), (error.errno, error.filename))
        except BaseException:
            sys.excepthook(*sys.exc_info())
        finally:
            os._exit(127)
    theirs.close()
    for fd in plan.pass_fds:
        os.close(fd)
    _, passed, _, _ = ours.recvmsg(1, _socket.CMSG_SPACE(4))
    try:
        failure = receive(ours.fileno())
    except EOFError:
        for _, _, listener in passed:
            _thread.start_new_thread(_supervise, (int.from_bytes(listener, sys.byteorder), plan))
        return command
    assert isinstance(failure, tuple)
    raise OSError(failure[0], "", failure[1])


def _become_command(plan: Plan, guard: int, channel: _socket.socket) -> None:
    passed = []
    try:
        # In a group of its own, a command that signals its group does not hit the guard.
        os.setpgid(0, 0)
        for number in (signal.SIGPIPE, signal.SIGXFSZ, *_STOP_SIGNALS):
            signal.signal(number, signal.SIG_DFL)
        if kernel.LINUX:
            kernel.prctl(kernel.PR_SET_PDEATHSIG, processes.SIGKILL)
        os.chdir(plan.cwd)
        if plan.grants is not None:
            landlock.restrict(plan.grants, fence_signals=plan.fence_signals)
        listener = _install_filter(plan.program)
        if listener is not None:
            rights = listener.to_bytes(4, sys.byteorder)
            passed.append((_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights))
        elif plan.audit_env is not None:
            added = {**plan.audit_env, GUARD_VARIABLE: str(guard)}
            plan.env.update({name.encode(): value.encode() for name, value in added.items()})
    finally:
        channel.sendmsg([b"."], passed)
    code = errno.ENOENT
    for executable in plan.executables:
        try:
            os.execve(executable, plan.argv, plan.env)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            code = error.errno or code
    raise OSError(code, "", os.fsdecode(plan.argv[0]))


def _install_filter(program: bytes | None) -> int | None:
    try:
        return None if program is None else seccomp.install(program)
    except OSError:
        return None


def _supervise(listener: int, plan: Plan) -> None:
    """Runs on a thread, so that a stalled file system cannot hold up the deadline."""
    try:
        # Imported only now, while the command is busy with its own start.
        from .supervisor import serve

        serve(listener, plan.terms)
    except BaseException:
        # With nobody to answer it, the command would hang at its next write.
        sys.excepthook(*sys.exc_info())
        os.kill(os.getpid(), signal.SIGTERM)
