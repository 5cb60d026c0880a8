"""The plain job, in each kind of place where code runs."""

import pytest
from support.samples import CALC, SHOP, calc_tests, verdicts_on_calc


@pytest.mark.parametrize("whole_suite", [False, True], ids=["shortcuts", "whole suite"])
def test_every_verdict_is_that_of_plain_pytest(make_project, whole_suite):
    run = make_project(SHOP).mutate(operators=(), whole_suite=whole_suite)
    assert {run.confirmed(mutant) for mutant in run.mutants} == {"Killed", "Survived"}
    assert {mutant["path"] for mutant in run.mutants} == {"shop.py"}


@pytest.mark.parametrize(("whole_suite", "tests_run"), [(False, 1), (True, 2)])
def test_a_survivor_is_spared_unrelated_tests_unless_asked(make_project, whole_suite, tests_run):
    project = make_project({"calc.py": CALC, "test_calc.py": calc_tests()})
    survivor = project.mutate(whole_suite=whole_suite).mutant("n + 9")
    assert (survivor["status"], survivor["testsCompleted"]) == ("Survived", tests_run)


def test_the_verdicts_are_the_same_without_fork(make_project):
    files = {"calc.py": CALC, "test_calc.py": calc_tests(), "refute.toml": "mutate.fork = false"}
    assert verdicts_on_calc(make_project(files).mutate()) == ("Killed", "Survived")


def test_code_that_runs_at_import_is_judged_like_any_other(make_project):
    files = {
        "conf.py": """
            from dataclasses import dataclass

            RETRIES = 3
            UNCHECKED = 9

            def pad(text, width=4):
                return text.ljust(width)

            @dataclass
            class Server:
                port: int = 8080

            def doubled(base):
                return base * 2

            LIMIT = doubled(21)

            def tagged(number):
                def attach(function):
                    function.tag = number
                    return function
                return attach

            @tagged(7)
            def job():
                pass
        """,
        "test_conf.py": """
            import time
            from conf import LIMIT, RETRIES, Server, job, pad

            def test_pad():
                time.sleep(0.015)
                assert pad("a") == "a   "

            def test_values():
                time.sleep(0.015)
                assert (RETRIES, LIMIT, Server().port, job.tag) == (3, 42, 8080, 7)
        """,
    }
    run = make_project(files).mutate(operators=["number"])
    for line in ("RETRIES = 3", "def pad(", "port: int", "base * 2", "@tagged(7)"):
        assert run.verdict(line) == "Killed"
    assert run.verdict("UNCHECKED") == "Survived"


def test_a_mutant_that_changes_what_is_collected_is_judged_by_the_new_tests(make_project):
    files = {
        "sizes.py": """
            def sizes():
                return range(3)

            def fewer():
                return range(1, 5 + 2)
        """,
        "test_sizes.py": """
            import time
            import pytest
            from sizes import fewer, sizes

            @pytest.mark.parametrize("size", fewer())
            def test_positive(size):
                assert size > 0

            @pytest.mark.parametrize("size", sizes())
            def test_small(size):
                time.sleep(0.01)
                assert size < 3
        """,
    }
    run = make_project(files).mutate(operators=["number", "arithmetic"])
    assert run.verdict("range(3)", replacement="4") == "Killed"
    assert run.verdict("range(3)", replacement="2") == "Survived"
    assert run.verdict("5 + 2", mutatorName="arithmetic") == "Survived"


def test_wrapped_functions_and_odd_corners_keep_their_meaning(make_project):
    files = {
        "kinds.py": """
            from __future__ import annotations
            import enum

            def passthrough(function):
                def wrapper(n):
                    return function(n)
                return wrapper

            @passthrough
            def bump(n):
                return n + 2

            def adder(step):
                def add(x):
                    return x + step
                return add

            add_five = adder(5)
            halve = lambda v: v // 2

            def drain(n):
                yield n - 1
                return n + 5

            class Size(enum.Enum):
                SMALL = 3

                @property
                def grams(self):
                    return self.value * 10

            class Base:
                __hidden = 6

                def __init_subclass__(cls):
                    super().__init_subclass__()
                    cls.rank = cls.__hidden + 1

            def name(code):
                match code:
                    case -2:
                        return "low"
        """,
        "test_kinds.py": """
            import time
            import pytest
            from kinds import *

            def test_all():
                time.sleep(0.005)
                assert (bump(5), add_five(8), halve(9), Size.SMALL.grams) == (7, 13, 4, 30)
                assert (type("Child", (Base,), {}).rank, name(-2)) == (7, "low")
                run = drain(6)
                assert next(run) == 5
                with pytest.raises(StopIteration, match="^11$"):
                    next(run)
        """,
    }
    run = make_project(files).mutate(operators=["arithmetic", "number"])
    lines = ("n + 2", "x + step", "lambda", "yield", "n + 5", "value * 10", "__hidden + 1")
    for line in lines:
        assert run.verdict(line, mutatorName="arithmetic") == "Killed"
    assert run.verdict("case -2") == "Killed"


def test_code_that_no_test_runs_is_refuted(make_project):
    run = make_project(SHOP | {"spare.py": "def spare(n):\n    return n - 4\n"}).mutate()
    assert run.verdict("n - 4") == "NoCoverage"
    [finding] = run.findings
    assert (finding["rule"], finding["path"], finding["line"]) == ("code-untested", "spare.py", 2)
    assert run.status == 1


def test_a_verdict_does_not_outlive_the_data_or_the_helper_it_rests_on(make_project):
    files = {
        "calc.py": CALC,
        "vectors.txt": "5 10",
        "helper.py": "def same(a, b): return a == b",
        "test_calc.py": """
            from pathlib import Path
            from calc import double
            from helper import same

            def test_vectors():
                n, expected = map(int, Path("vectors.txt").read_text().split())
                assert same(double(n), expected)
        """,
    }
    project = make_project(files)
    assert project.mutate("calc.py").verdict("n * 2") == "Killed"
    project.write({"vectors.txt": "0 0"})
    assert project.mutate("calc.py").verdict("n * 2") == "Survived"
    project.write({"vectors.txt": "5 10", "helper.py": "def same(a, b): return True"})
    assert project.mutate("calc.py").verdict("n * 2") == "Survived"
