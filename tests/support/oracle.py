"""The right verdict, the slow way: write the mutant to disk in a copy and run plain pytest.

Nothing here comes from refute.
"""

import io
import os
import shutil
import signal
import subprocess
import tempfile
import tokenize
from pathlib import Path

_CLUTTER = shutil.ignore_patterns(".git", ".venv", ".refute", "__pycache__", ".hypothesis")
_MEMORY_KIB = 1024 * 1024


def mutated(original, mutant):
    """The bytes of a file with one entry of a `--mutants` report applied."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(original).readline)
    lines = io.StringIO(original.decode(encoding), newline="").readlines()
    start, end = (
        len("".join(lines[: point["line"] - 1])) + point["column"] - 1
        for point in (mutant["location"]["start"], mutant["location"]["end"])
    )
    text = "".join(lines)
    return (text[:start] + mutant["replacement"] + text[end:]).encode(encoding)


class Oracle:
    def __init__(self, root, python, variables):
        self.pytest_args = []
        self.import_roots = ["src"]
        self.patience = 60
        """Seconds after which a mutant's run counts as one that never ends."""
        self.output = None
        self._root, self._python, self._variables = root, python, variables
        self._green = False

    def require_green(self):
        if not self._green:
            assert self._passes({}, patience=120), "plain pytest fails with no mutant"
            self._green = True

    def catches(self, path, mutant):
        self.require_green()
        original = (self._root / path).read_bytes()
        changed = mutated(original, mutant)
        assert changed != original, "the mutant changes nothing"
        return not self._passes({path: changed}, self.patience)

    def passes_alone(self, test, mutant=None):
        """Whether this test module passes in plain pytest, with the mutant if one is given."""
        changes = {"test_alone.py": test.encode()}
        if mutant:
            changes[mutant["path"]] = mutated((self._root / mutant["path"]).read_bytes(), mutant)
        return self._passes(changes, self.patience, ["test_alone.py"])

    def _passes(self, changes, patience, only=None):
        with tempfile.TemporaryDirectory() as folder:
            copy, finished = Path(folder, self._root.name), Path(folder, "finished.xml")
            shutil.copytree(self._root, copy, symlinks=True, ignore=_CLUTTER)
            for path, content in changes.items():
                (copy / path).write_bytes(content)
            roots = os.pathsep.join(str(copy / root) for root in self.import_roots)
            capped = ["sh", "-c", f'ulimit -d {_MEMORY_KIB}; exec "$@"', "sh"]
            pytest = [self._python, "-m", "pytest", "-xq", f"--junitxml={finished}"]
            with subprocess.Popen(
                [*capped, *pytest, *(only or self.pytest_args)],
                cwd=copy,
                env=self._variables | {"PYTHONPATH": roots},
                stdin=subprocess.DEVNULL,
                stdout=self.output,
                stderr=self.output,
                start_new_session=True,
            ) as process:
                try:
                    # A mutant can leave with status 0 before the tests have run.
                    return process.wait(patience) == 0 and finished.exists()
                except subprocess.TimeoutExpired:
                    return False
                finally:
                    if process.poll() is None:
                        os.killpg(process.pid, signal.SIGKILL)
