"""What every verdict rests on that is known before a test runs, apart from the project's files."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

import refute
from refute.engine.project.interpreter import Interpreter
from refute.engine.saved.digests import digest, files_under, fingerprint
from refute.engine.saved.tree import Tree
from refute.engine.workspace import Project

# The tests are given other values of these, or none.
_REPLACED = frozenset({"_", "PWD", "TMPDIR", "PYTEST_CURRENT_TEST"})
_VOLATILE = re.compile(
    # A shell, a terminal or a login.
    r"OLDPWD|SHLVL|PS[1-4]|WINDOWID|STY|GPG_TTY|SECURITYSESSIONID|INVOCATION_ID|JOURNAL_STREAM"
    r"|SYSTEMD_EXEC_PID|DBUS_SESSION_BUS_ADDRESS|TERM_SESSION_ID|WT_SESSION|WSL_INTEROP|MAKELEVEL"
    r"|(SSH|TMUX|XDG_SESSION|ITERM|KITTY|WEZTERM|ALACRITTY|GNOME_TERMINAL|KONSOLE|VSCODE"
    r"|STARSHIP|ATUIN|DIRENV)(_.*)?"
    # One run of a CI job.
    r"|HOSTNAME|BUILD_(ID|NUMBER|TAG|URL)|(GITHUB|RUNNER|ACTIONS|CI|GITLAB|CIRCLE|BUILDKITE)_.*"
)
# These say which system it is, and libraries act on that.
_STEADY = frozenset({"GITHUB_ACTIONS", "GITLAB_CI"})


def surroundings(project: Project, *settings: object) -> dict[str, str]:
    """A digest of each part, by the words that name it to the user."""
    interpreter, system = project.interpreter, os.uname()
    return {
        "refute itself": _own_code(),
        "the interpreter": digest(
            str(interpreter.path),
            interpreter.version,
            interpreter.sys_path,
            fingerprint(str(interpreter.path)),
            fingerprint(str(interpreter.prefix / "pyvenv.cfg")),
            (system.sysname, system.machine, os.geteuid()),
        ),
        "the installed packages": digest(*_installed(interpreter)),
        "the options": digest(
            str(project.root),
            list(project.pytest_args),
            list(project.writable),
            project.memory_mb,
            settings,
        ),
        "the choice of files": digest(project.sources.files),
    }


def variables(tree: Tree) -> dict[str, str]:
    """One digest for all, from which no single value could be guessed."""
    counted = sorted(
        (name, value)
        for name, value in os.environ.items()
        if name not in _REPLACED
        and (name in _STEADY or not _VOLATILE.fullmatch(name) or tree.mentions(name))
    )
    return {"the environment variables": digest(counted)}


def _own_code() -> str:
    top = os.path.dirname(refute.__file__)
    return digest([(path.removeprefix(top), fingerprint(path)) for path, _ in files_under(top)])


def _installed(interpreter: Interpreter) -> Iterator[object]:
    for site in interpreter.site_folders:
        yield fingerprint(site)
        with contextlib.suppress(OSError):
            for path in sorted(Path(site).iterdir()):
                if path.suffix == ".dist-info":
                    yield [fingerprint(str(path / x)) for x in ("RECORD", "entry_points.txt")]
                elif path.suffix in (".pth", ".egg-link"):
                    yield fingerprint(str(path))
