"""A tiny project whose verdicts rest on many things, and edits that each turn some of them."""

import os

OPERATORS = ("arithmetic", "comparison-negated")

FILES = {
    ".gitignore": "ignored.txt\n",
    "README.md": "A till.\n",
    "ignored.txt": "4",
    "vectors.txt": "5 10",
    "helper.py": "def same(a, b):\n    return a == b\n",
    "conftest.py": """
        import pytest

        @pytest.fixture
        def start():
            return 3
    """,
    "pytest.ini": "[pytest]\npython_functions = test_*\n",
    "till.py": """
        RATE = 2

        def double(n):
            return n * RATE

        def price(n):
            if n != 0:
                return 7
            return fallback()

        def fallback():
            return 8

        def square(n):
            return n * n

        def scaled(n):
            return n * factor()

        def factor():
            return 3

        def cube(n):
            return n * 9

        def shifted(n):
            return n + 9

        def tenfold(n):
            return n * 10
    """,
    "test_a_first.py": "import helper, till\n\ndef test_nothing():\n    pass\n",
    "test_double.py": """
        import time
        from helper import same
        from till import double

        def test_vectors():
            time.sleep(0.015)
            n, expected = map(int, open("vectors.txt").read().split())
            assert same(double(n), expected)
    """,
    "test_others.py": """
        import os
        import time
        import till

        def test_price():
            assert till.price(1) == 7

        def test_square(start):
            assert till.square(start) == start**2

        def test_scaled():
            assert till.scaled(6) in (6, 18)

        def test_cube():
            n = int(open("ignored.txt").read())
            assert till.cube(n) == 9 * n

        def test_tenfold():
            n = int(os.environ["FIRST"]) * int(open(os.environ["OUTSIDE"] + "/second").read())
            assert till.tenfold(n) == 10 * n

        def test_pause():
            time.sleep(0.015)
    """,
    "test_shifted.py": """
        import till

        def test_shifted():
            assert till.shifted(1) != 0000
    """,
}


def make_till(make_project, **more):
    project = make_project(FILES, **more)
    project.variables["FIRST"] = "1"
    (project.outside / "second").write_text("2")
    return project


def toggle(path, one, other):
    """Turn either text into the other, and put the file's time back."""
    before, text = path.stat(), path.read_text()
    old, new = (one, other) if one in text else (other, one)
    assert text.count(old) == 1
    path.write_text(text.replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def _in(name, one, other):
    return lambda project: toggle(project.root / name, one, other)


def _variable(project):
    project.variables["FIRST"] = "10"[int(project.variables["FIRST"])]


def _test_file(project):
    if (added := project.root / "test_z.py").exists():
        added.unlink()
    else:
        added.write_text("import till\n\ndef test_z():\n    assert till.shifted(2) == 11\n")


# Each undoes itself, keeps the size of its file, and leaves the suite green.
NEAR = {
    "a function that only a mutant calls": _in(
        "till.py", "k():\n    return 8", "k():\n    return 7"
    ),
    "a function that the mutated one calls": _in("till.py", "return 3", "return 1"),
    "a test": _in("test_shifted.py", "!= 0000", "==   10"),
    "a new test file": _test_file,
}
FAR = {
    "a data file": _in("vectors.txt", "5 10", "0  0"),
    "an ignored file": _in("ignored.txt", "4", "0"),
    "a helper": _in("helper.py", "a == b", "a == a"),
    "a conftest": _in("conftest.py", "return 3", "return 1"),
    "the configuration": _in("pytest.ini", "= test_*", "= *_[s]*"),
    "a variable": _variable,
    "a file outside": lambda project: toggle(project.outside / "second", "2", "0"),
}


def verdicts(run):
    return {mutant["id"]: mutant["status"] for mutant in run.mutants}
