"""The child that has imported one scenario file, as refute sees it."""

import contextlib
import os
import socket
import sys
import tempfile
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from refute.checks.scenarios.messages import (
    CRASHED,
    FOLDER,
    OVERDUE,
    Account,
    Attempt,
    Listed,
    Load,
)
from refute.checks.scenarios.secrets import dummies
from refute.core.child import Child

_BOOT = (
    "import sys; line, *sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
    "from refute.checks.scenarios.child.main import main; main(int(line))"
)
# The child ends a late scenario itself, and can then say what it had done.
_GRACE = 10


class Runner:
    """It starts when first needed, and again after a scenario has taken it down."""

    def __init__(self, load: Load, home: Path) -> None:
        self._load, self._home = load, home
        self._running = contextlib.ExitStack()
        self._listed: list[Listed] | None = None

    def listed(self) -> list[Listed] | Account:
        """The file's scenarios, or why it could not be imported."""
        if self._listed is None:
            self._start()
            answer = self._ask(self._load)
            if isinstance(answer, Account):
                self.close()
                return answer
            self._listed = answer
        return self._listed

    def run(self, attempt: Attempt, expected: Listed) -> Account:
        listed = self.listed()
        if isinstance(listed, Account):
            return listed
        if listed[attempt.number : attempt.number + 1] != [expected]:
            return Account({CRASHED: "The file declares other scenarios each time it is imported."})
        account: Account = self._ask(attempt)
        if OVERDUE in account.problems:
            # Its threads may still be at work.
            self.close()
        return account

    def close(self) -> None:
        self._running.close()
        self._listed = None

    def _start(self) -> None:
        # Of the project, a relative path reaches only the scenarios and their data.
        folder = Path(tempfile.mkdtemp(dir=self._home))
        (folder / FOLDER).symlink_to(self._load.product.root / FOLDER)
        env = os.environ | (dummies(self._load.target.secret_names) if self._load.decoy else {})
        ours, theirs = socket.socketpair()
        self._line = self._running.enter_context(Connection(ours.detach()))
        with theirs:
            argv = [sys.executable, "-P", "-B", "-c", _BOOT, str(theirs.fileno())]
            argv += map(os.path.abspath, sys.path)
            child = Child(argv, cwd=folder, env=env, deadline=None, pass_fds=[theirs.fileno()])
            self._child = self._running.enter_context(child)

    def _ask(self, message: Load | Attempt) -> Any:
        deadline = self._load.target.deadline
        try:
            self._line.send(message)
            if self._line.poll(deadline + _GRACE):
                return self._line.recv()
            problem = {OVERDUE: f"It did not end in {deadline:g} s."}
        except (EOFError, OSError):
            problem = {CRASHED: f"Its process ended, with status {self._child.wait(_GRACE)}."}
        self.close()
        return Account(problem)
