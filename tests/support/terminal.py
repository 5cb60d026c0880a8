"""Running the command where it believes that a person is watching."""

import contextlib
import os
import pty
import select
import termios

from support.project import PATIENCE


def on_a_terminal(project, *arguments):
    """The exit status, and all that the command sent to its terminal."""
    project.variables["TERM"] = "xterm-256color"
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 120))
    sent = b""
    with (
        open(ours, "rb", buffering=0) as screen,
        project.started(*arguments, stdout=theirs, stderr=theirs) as process,
    ):
        os.close(theirs)
        # Linux reports the last writer's going as an error.
        with contextlib.suppress(OSError):
            while select.select([screen], [], [], PATIENCE)[0] and (more := screen.read(4096)):
                sent += more
        return process.wait(PATIENCE), sent.decode()
