"""The test that notices a mutant may never run its line."""

from dataclasses import dataclass

import pytest


@dataclass(frozen=True)
class Place:
    """Somewhere for `value` to outlive a test."""

    write: str
    read: str
    setup: str = ""


PLACES = {
    "module global": Place("global last; last = value", "lib.last", "last = None"),
    "class attribute": Place("Box.last = value", "lib.Box.last", "class Box: last = None"),
    "lru_cache": Place(
        "source.append(value); first(); source.pop()",
        "lib.first()",
        "source = []; first = functools.lru_cache(lambda: sum(source))",
    ),
    "shared fixture": Place("shared.append(value)", "sum(shared)"),
    "environment": Place("os.environ['LEFT'] = str(value)", "int(os.environ.get('LEFT', 0))"),
    "working directory": Place("os.chdir(str(value))", "os.getcwd().endswith('/6') and 6"),
    "file": Place("Path('left').write_bytes(bytes(value))", "len(Path('left').read_bytes())"),
    "lazy import": Place("import late; late.last = value", "__import__('late').last"),
    "logger": Place("logging.getLogger('lib').level = value", "logging.getLogger('lib').level"),
    "context variable": Place(
        "last.set(value)", "lib.last.get(None)", "last = contextvars.ContextVar('last')"
    ),
}
in_each_place = pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)


def leaking(place, *, given, prefix, check):
    return {
        "lib.py": f"""
            import contextvars, functools, logging, os
            from pathlib import Path

            {place.setup}

            def step(value, shared):
                {prefix}{place.write}
        """,
        "late.py": "last = None",
        "left": "",
        "4/.keep": "",
        "6/.keep": "",
        "test_lib.py": f"""
            import logging, os, time
            from pathlib import Path
            import pytest
            import lib

            @pytest.fixture(scope="session")
            def shared():
                return []

            def test_runs_the_line(shared):
                time.sleep(0.005)
                lib.step({given}, shared)

            def test_looks_later(shared):
                time.sleep(0.015)
                assert ({place.read}) {check}
        """,
    }


@in_each_place
def test_a_wrong_value_left_for_a_later_test_is_a_kill(make_project, place):
    project = make_project(leaking(place, given=5, prefix="value += 1; ", check="== 6"))
    run = project.mutate("lib.py")
    assert run.verdict("value += 1") == "Killed"
    assert run.mutant("value += 1")["killedBy"] == ["test_lib.py::test_looks_later"]


@in_each_place
def test_state_that_only_the_mutant_leaves_is_a_kill(make_project, place):
    project = make_project(leaking(place, given=6, prefix="if value > 100: ", check="!= 6"))
    run = project.mutate("lib.py", operators=["comparison-negated"])
    assert run.verdict("value > 100") == "Killed"
    assert run.mutant("value > 100")["killedBy"] == ["test_lib.py::test_looks_later"]


def test_a_result_cached_by_an_earlier_test_or_a_fixture_is_followed(make_project):
    files = {
        "memo.py": """
            import functools

            @functools.lru_cache
            def triple(n):
                return n * 3

            def cells(rows, columns):
                return rows * columns

            def build(n):
                return n + 40
        """,
        "late.py": "import memo\nTABLE = memo.build(2)",
        "test_memo.py": """
            import time
            import pytest
            from memo import cells, triple

            @pytest.fixture(scope="session")
            def size():
                return cells(3, 5)

            def test_warms(size):
                time.sleep(0.005)
                triple(5)
                import late

            def test_pins(size):
                time.sleep(0.015)
                import late
                assert (triple(5), size, late.TABLE) == (15, 15, 42)
        """,
    }
    run = make_project(files).mutate()
    assert [run.verdict(line) for line in ("n * 3", "rows * columns", "n + 40")] == ["Killed"] * 3


def test_a_test_that_fails_alone_makes_no_kill(make_project):
    files = {
        "store.py": "items = []\n\ndef weight():\n    return len(items) * 2\n",
        "test_store.py": """
            import time
            import store

            def test_fills():
                time.sleep(0.015)
                store.items.append("x")

            def test_reads():
                time.sleep(0.005)
                store.weight()
                assert store.items == ["x"]
        """,
    }
    assert make_project(files).mutate().verdict("* 2") == "Survived"


def test_a_failure_that_happens_only_out_of_order_is_no_kill(make_project):
    files = {
        "rates.py": """
            known = {}

            def rate(n):
                return known.setdefault(n, n * 2)
        """,
        "test_rates.py": """
            import time
            import rates

            def test_primes():
                time.sleep(0.015)
                rates.known[5] = 10

            def test_pins():
                time.sleep(0.005)
                assert rates.rate(5) == 10
        """,
    }
    assert make_project(files).mutate().verdict("n * 2") == "Survived"


def test_files_that_one_mutant_leaves_do_not_decide_the_next(make_project):
    files = {
        "lock.py": """
            import os

            def locked(path, n):
                open(path, "x").close()
                os.remove(path)
                return n + 1
        """,
        "test_lock.py": """
            from lock import locked

            def test_twice():
                locked("job.lock", 1)
                locked("job.lock", 2)
        """,
    }
    run = make_project(files).mutate("--jobs=1", operators=["call-removed", "arithmetic"])
    assert (run.verdict("os.remove"), run.verdict("n + 1")) == ("Killed", "Survived")
