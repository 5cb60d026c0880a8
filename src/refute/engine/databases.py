"""What the lanes of a run share of Django's test databases, and dropping them when it ends."""

import contextlib
import itertools
import secrets
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import refute.worker
from refute.engine.project.interpreter import Interpreter
from refute.worker.messages import SERVERS

_PROGRAM = Path(refute.worker.__file__).parent / "databases" / "server.py"
_DEADLINE = 120.0


class Identities:
    """Numbers for the runners that are alive. Each has databases, so numbers are used again."""

    def __init__(self) -> None:
        self._taken: set[int] = set()
        self._lock = threading.Lock()

    def take(self) -> int:
        with self._lock:
            number = next(each for each in itertools.count() if each not in self._taken)
            self._taken.add(number)
            return number

    def give_back(self, number: int) -> None:
        with self._lock:
            self._taken.discard(number)


class Databases:
    def __init__(self, folder: Path | None = None, mark: str = "") -> None:
        self.folder = folder
        """Where runners keep migrated databases and notes. None without Django."""
        self.mark = mark
        """In the name of each database that the run makes on a server, and of no other."""
        self.identities = Identities()


@contextlib.contextmanager
def open_databases(interpreter: Interpreter, scratch: Path) -> Iterator[Databases]:
    if "django" not in interpreter.packages:
        yield Databases()
        return
    folder = scratch / "databases"
    folder.mkdir()
    if interpreter.packages.isdisjoint({"psycopg", "psycopg2"}):
        yield Databases(folder)
        return
    mark = f"refute_{secrets.token_hex(6)}"
    with _dropped_afterwards(interpreter, mark, folder / SERVERS):
        yield Databases(folder, mark)


@contextlib.contextmanager
def _dropped_afterwards(interpreter: Interpreter, mark: str, notes: Path) -> Iterator[None]:
    # It must outlive refute, which no child of the usual launcher can, and the scratch folder.
    with notes.open("w+") as file:
        janitor = subprocess.Popen(
            [interpreter.path, "-Bc", _PROGRAM.read_text("utf-8"), mark, str(file.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd="/",
            pass_fds=[file.fileno()],
            start_new_session=True,
        )
    try:
        yield
    finally:
        try:
            said = janitor.communicate(b"\n", _DEADLINE)[0].decode(errors="replace").strip()
        except subprocess.TimeoutExpired:
            janitor.kill()
            janitor.communicate()
            said = "the server did not answer"
        if said:
            print(
                f"refute could not drop its test databases, which have {mark} in their names: "
                + said.rpartition("\n")[2],
                file=sys.stderr,
            )
