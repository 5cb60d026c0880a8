"""A mutant harms neither the user's tree nor what the unmutated suite left alone."""

import contextlib
import select
import socketserver
import threading
import time

import pytest
from support.samples import CALC, calc_tests


class Visit(socketserver.BaseRequestHandler):
    def handle(self):
        with self.server.door:
            # A client sends nothing, so one that is readable has gone: its trial was ended.
            gone, _, _ = select.select(self.server.visitors, [], [], 0)
            self.server.crowds.append(len(self.server.visitors) - len(gone) + 1)
            self.server.visitors.append(self.request)
        time.sleep(0.02)
        with self.server.door:
            self.server.visitors.remove(self.request)
        self.request.sendall(b"!")


@pytest.fixture
def serve():
    """Start a loopback server. Its `crowds` says how many were there as each visitor came."""
    with contextlib.ExitStack() as stack:

        def start():
            server = stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Visit))
            server.visitors, server.crowds, server.door = [], [], threading.Lock()
            server.port = server.server_address[1]
            threading.Thread(target=server.serve_forever, args=[0.02]).start()
            stack.callback(server.shutdown)
            return server

        yield start


def client_of(usual, other):
    return {
        "client.py": f"""
            import socket

            def ask(n):
                port = {other.port} if n > 100 else {usual.port}
                with socket.create_connection(("127.0.0.1", port)) as server:
                    return server.recv(1), n + 1 + 2 + 3 + 4
        """,
        "test_client.py": "from client import ask\ndef test_ask(): assert ask(1)[0] == b'!'",
    }


def test_mutants_take_turns_at_a_server_that_the_tests_share(make_project, serve):
    server = serve()
    run = make_project(client_of(server, server)).mutate("--jobs=2")
    assert run.statuses == {"Survived"}
    assert len(server.crowds) > len(run.mutants)
    assert max(server.crowds) == run.measurements["jobs"] == 1, server.crowds
    assert "one at a time" in run.stdout


def test_a_mutant_reaches_no_second_server_and_the_refusal_is_no_kill(make_project, serve):
    usual, other = serve(), serve()
    project = make_project(client_of(usual, other))
    run = project.mutate(operators=["comparison-negated"])
    assert other.crowds == []
    mutant = run.mutant("n > 100")
    assert mutant["status"] == "RuntimeError"
    assert str(other.port) in mutant["statusReason"]

    assert not project.oracle.catches("client.py", mutant)
    assert other.crowds == [1]


def test_a_mutant_cannot_write_to_the_users_tree_or_to_a_file_outside(make_project):
    files = {
        "notes.py": """
            import os
            from pathlib import Path

            def save(n):
                if n > 100: Path(os.environ["OUTSIDE"], "precious").write_text("lost")
                if n > 200: Path(os.environ["OUTSIDE"], "precious").unlink()
                if n > 300: Path(os.environ["ORIGINAL"], "notes.py").write_text("lost")
        """,
        "test_notes.py": "from notes import save\ndef test_save(): save(1)",
    }
    project = make_project(files)
    project.variables["ORIGINAL"] = str(project.root)
    (project.outside / "precious").write_text("kept")
    run = project.mutate(operators=["comparison-negated"])
    assert (project.outside / "precious").read_text() == "kept"
    assert [mutant["status"] for mutant in run.mutants] == ["RuntimeError"] * 3


def test_what_one_mutant_leaves_outside_does_not_decide_the_next(make_project):
    files = {
        "lock.py": """
            import os

            def locked(n):
                path = os.path.join(os.environ["OUTSIDE"], "job.lock")
                open(path, "x").close()
                os.remove(path)
                return n + 1
        """,
        "test_lock.py": "from lock import locked\ndef test_twice(): locked(1), locked(2)",
    }
    project = make_project(files)
    run = project.mutate("--jobs=2", operators=["call-removed", "arithmetic"])
    assert (run.measurements["jobs"], list(project.outside.iterdir())) == (1, [])
    assert (run.verdict("n + 1"), run.verdict("os.remove")) == ("Survived", "Killed")


def test_a_mutant_that_deletes_the_project_deletes_only_a_copy(make_project):
    files = {
        "a_paths.py": """
            import os

            def scratch(depth):
                here = os.path.dirname(os.path.abspath(__file__))
                return os.path.join(here, "scratch") if depth > 0 else here
        """,
        "test_paths.py": """
            import os, shutil
            from a_paths import scratch

            def test_scratch():
                folder = scratch(1)
                shutil.rmtree(folder, ignore_errors=True)
                assert os.path.basename(folder) == "scratch"
        """,
        "calc.py": CALC,
        "test_calc.py": calc_tests(),
    }
    run = make_project(files).mutate("--jobs=1", operators=["comparison-negated", "arithmetic"])
    assert (run.verdict("depth > 0"), run.verdict("n + 9")) == ("Killed", "Survived")
