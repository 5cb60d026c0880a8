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

# Output goes to files, so that a command that never stops printing cannot fill the memory.
_REDIRECT = 'out=$1 err=$2; shift 2; exec "$@" >"$out" 2>"$err"'
_SCRIPT = re.compile(r"[^-].*\.(py|sh|js|mjs|rb|pl|php)")


def launcher(program: Program, max_output: int) -> Launcher:
    # Imported late: a scenario that only makes requests starts sooner without it.
    from refute.core import child

    def launch(
        args: Sequence[str], folder: Path, more: Mapping[str, str], input: bytes, timeout: float
    ) -> tuple[int, str, str]:
        name = " ".join([program.shown, *args])
        env = {**os.environ, **program.env, **more, "PWD": str(folder)}
        with tempfile.TemporaryDirectory(dir=folder.parent) as beside:
            files = [Path(beside, "stdout"), Path(beside, "stderr")]
            argv = ["/bin/sh", "-c", _REDIRECT, "sh", *map(str, files), *program.argv, *args]
            done = child.run(argv, cwd=folder, env=env, deadline=timeout, input=input)
            if done.timed_out:
                raise Trouble("command-timeout", f"`{name}` did not end in {timeout:g} s.")
            if any(file.stat().st_size > max_output for file in files):
                raise Trouble(TOO_LARGE, f"`{name}` printed more than `max_body_mb` allows.")
            stdout, stderr = (file.read_bytes().decode("utf-8", "replace") for file in files)
        return done.status, stdout, stderr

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
