import os
import socket
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

import refute.worker
from refute.core.child import Child
from refute.worker.sandbox.journal import Allowance, Journal
from refute.worker.sandbox.policy import Policy
from refute.worker.sandbox.support import Protection, protection

# Loads the sandbox under another name, as the runner does. `refused` runs one statement.
PRELUDE = f"""
import os, socket, sys
sys.path.append({str(Path(refute.worker.__file__).parent)!r})
from sandbox import audit
audit.install()
sys.dont_write_bytecode = True

def refused(statement):
    try:
        exec(statement, globals())
    except PermissionError:
        return True
    return False

def put(path, text="new", mode="w"):
    with open(path, mode) as file:
        file.write(text)
"""

FRONT_ENDS = {
    "seccomp": Protection(landlock=True, seccomp=True),
    "seccomp-alone": Protection(landlock=False, seccomp=True),
    "landlock": Protection(landlock=True, seccomp=False),
    "audit": Protection(landlock=False, seccomp=False),
}


@dataclass
class Box:
    """Runs Python in `scratch`, with `../tree` protected and `../outside` neither."""

    root: Path
    runs: int = 0

    def run(self, code, allowance, *, writable=(), **options):
        """Fails the test unless the code succeeds. Returns the journal's events."""
        self.runs += 1
        output, journal = self.root / f"output{self.runs}", self.root / f"journal{self.runs}"
        policy = Policy(
            protected=(str(self.root / "tree"),),
            free=(str(self.root / "scratch"),),
            allowance=allowance,
            writable=tuple(str(self.root / path) for path in writable),
        )
        python = os.environ.get("REFUTE_TEST_PYTHON", sys.executable)
        with Child(
            [python, "-I", "-S", "-c", PRELUDE + textwrap.dedent(code)],
            cwd=self.root / "scratch",
            env={**os.environ, "TMPDIR": str(self.root / "scratch")},
            deadline=30,
            output=output,
            policy=policy,
            journal=journal,
            **options,
        ) as child:
            assert child.wait() == 0, output.read_text()
        return Journal(journal).read_new()

    def observe(self, code, **options):
        return Allowance.from_events(self.run(code, None, **options))

    def words(self, events):
        return [
            ("DENIED " if event.denied else "") + event.describe().replace(f"{self.root}/", "")
            for event in events
        ]


@pytest.fixture(params=["seccomp", "audit"])
def front_end(request, monkeypatch):
    wanted = FRONT_ENDS[request.param]
    monkeypatch.setenv("REFUTE_SANDBOX", request.param)
    found = protection()
    if found.landlock < wanted.landlock or found.seccomp < wanted.seccomp:
        pytest.skip(f"this machine lacks the kernel features for {request.param}")
    if request.param == "seccomp-alone":
        monkeypatch.setattr("refute.core.child.protection", lambda: wanted)
    return request.param


@pytest.fixture
def box(tmp_path_factory, front_end):
    # A short path, since that of a unix socket is limited to about 100 bytes.
    root = tmp_path_factory.mktemp("box")
    for folder in ("tree", "scratch", "outside"):
        (root / folder).mkdir()
        (root / folder / "old").write_text("old")
    return Box(root)


@pytest.fixture
def serve():
    """Starts a server that does not belong to the sandbox."""
    servers = []

    def start(address=("127.0.0.1", 0), kind=socket.SOCK_STREAM):
        server = socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET, kind)
        servers.append(server)
        server.bind(address)
        if kind == socket.SOCK_STREAM:
            server.listen()
        server.setblocking(False)
        return server

    yield start
    for server in servers:
        server.close()
