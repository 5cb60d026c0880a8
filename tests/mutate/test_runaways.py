"""Mutants that never end, end too soon, or only take their time."""

from support.run import CAUGHT

NEVER = 3
"""How long the oracle waits for a mutant that plainly cannot end."""


def test_an_endless_loop_is_caught(make_project):
    files = {
        "loop.py": """
            def drain(n):
                while n != 0:
                    n -= 1
                return n
        """,
        "test_loop.py": "from loop import drain\ndef test_drain(): assert drain(3) == 0",
    }
    project = make_project(files)
    project.oracle.patience = NEVER
    run = project.mutate(operators=["arithmetic", "statement-removed"])
    assert run.verdict("n -= 1", mutatorName="statement-removed") == "Timeout"
    assert run.mutant("n -= 1", mutatorName="arithmetic")["status"] == "Timeout"


def test_a_deadlock_is_caught(make_project):
    files = {
        "turns.py": """
            import threading

            def take_twice():
                turn = threading.Lock()
                turn.acquire()
                turn.release()
                return turn.acquire()
        """,
        "test_turns.py": "from turns import take_twice\ndef test_turns(): assert take_twice()",
    }
    project = make_project(files)
    project.oracle.patience = NEVER
    assert project.mutate(operators=["call-removed"]).verdict("turn.release()") == "Timeout"


def test_a_mutant_that_is_slow_but_ends_survives(make_project):
    files = {
        "slow.py": """
            import time

            def nap():
                time.sleep(0.501 - 0.5)

            def count():
                for _ in range(3_000_010 - 3_000_000):
                    pass
        """,
        "test_slow.py": """
            import time
            import slow

            def test_nap():
                time.sleep(0.005)
                slow.nap()

            def test_count():
                time.sleep(0.005)
                slow.count()
        """,
    }
    run = make_project(files).mutate()
    assert (run.verdict("time.sleep"), run.verdict("range")) == ("Survived", "Survived")


def test_a_mutant_that_eats_memory_is_caught_and_harms_no_other(make_project):
    files = {
        "refute.toml": "mutate.memory_mb = 400",
        "hog.py": """
            def blocks(n):
                kept = []
                while n:
                    kept.append(bytearray(10_000_000))
                    n -= 1
                return len(kept) + 9
        """,
        "test_hog.py": "from hog import blocks\ndef test_blocks(): blocks(2)",
    }
    run = make_project(files).mutate("--jobs=1")
    assert run.verdict("n -= 1") in CAUGHT
    assert run.verdict("+ 9") == "Survived"


def test_leaving_before_the_tests_end_is_a_kill_whatever_the_status(make_project):
    files = {
        "leave.py": """
            import os, signal, sys

            def stay(n):
                if n > 100: os._exit(0)
                if n > 200: sys.exit(0)
                if n > 300: os.kill(os.getpid(), signal.SIGKILL)
                if n > 400: raise KeyboardInterrupt
                if n > 500: n = 0
        """,
        "test_leave.py": "from leave import stay\ndef test_stay(): stay(1)",
    }
    run = make_project(files).mutate(operators=["comparison-negated"])
    for way in ("os._exit", "sys.exit", "SIGKILL", "KeyboardInterrupt"):
        assert run.verdict(way) == "Killed"
    assert run.verdict("n = 0") == "Survived"
