"""Starting the command-line product, for a scenario or for its fingerprint."""

import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from refute.checks.scenarios.messages import Program
from refute.scenarios.internal.command import Launcher
from refute.scenarios.internal.trail import Trouble
from refute.scenarios.internal.transport import TOO_LARGE

# Output goes to files that are watched, so that endless printing fills neither memory nor disk.
_REDIRECT = 'in=$1 out=$2 err=$3; shift 3; exec "$@" <"$in" >"$out" 2>"$err"'
_WATCH_SECONDS = 0.05
_SCRIPT = re.compile(r"[^-].*\.(py|sh|js|mjs|rb|pl|php)")


def launcher(program: Program, max_output: int) -> Launcher:
    # Imported late: a scenario that only makes requests starts sooner without it.
    from refute.core.child import Child

    def launch(
        args: Sequence[str], folder: Path, more: Mapping[str, str], input: bytes, timeout: float
    ) -> tuple[int, str, str]:
        name = " ".join([program.shown, *args])
        env = {**os.environ, **program.env, **more, "PWD": str(folder)}
        with tempfile.TemporaryDirectory(dir=folder.parent) as beside:
            fed, *files = (Path(beside, each) for each in ("stdin", "stdout", "stderr"))
            fed.write_bytes(input)
            argv: list[str | Path] = ["/bin/sh", "-c", _REDIRECT, "sh", fed, *files]
            status = None
            with Child([*argv, *program.argv, *args], cwd=folder, env=env, deadline=timeout) as run:
                while status is None:
                    status = run.wait(_WATCH_SECONDS)
                    if any(file.exists() and file.stat().st_size > max_output for file in files):
                        message = f"`{name}` printed more than `max_body_mb` allows."
                        raise Trouble(TOO_LARGE, message)
            if run.timed_out:
                raise Trouble("command-timeout", f"`{name}` did not end in {timeout:g} s.")
            stdout, stderr = (file.read_bytes().decode("utf-8", "replace") for file in files)
        return status, stdout, stderr

    return launch


def located(words: Sequence[str], shown: str, tree: Path, env: Mapping[str, str]) -> Program:
    """The command runs in an empty folder, so the project's files are named in full."""

    def whole(word: str, first: bool) -> str:
        # A bare word such as `build` is the command's own, even if the project has such a file.
        is_path = "/" in word or (not first and "." in word)
        if is_path and os.path.isfile(tree / word):
            return str(tree / word)
        return word.replace("{project}", str(tree))

    argv = [whole(word, not number) for number, word in enumerate(words)]
    if not (found := shutil.which(argv[0], path=env["PATH"])):
        raise Trouble("command-missing", f"{words[0]!r} is not a command that can be run.")
    # An interpreter's complaint about a missing script would pass for the product's answer.
    if argv[1:] and _SCRIPT.fullmatch(argv[1]) and not os.path.isfile(tree / argv[1]):
        raise Trouble("command-missing", f"There is no script {words[1]!r}.")
    return Program((os.path.abspath(found), *argv[1:]), env, shown)
