"""What is said of each test of one project, and that plain pytest bears it out."""

import re
import textwrap

from support.toothless import FILES, TESTS

RULES = {
    "hollow": "test-hollow",
    "circular": "test-circular",
    "empty": "test-empty-collection",
    "unreached": "test-assertion-unreached",
    "died": "test-thread-died",
}


def of_tests(run):
    return [finding for finding in run.findings if finding["rule"].startswith("test")]


def test_each_test_gets_the_finding_that_its_name_says_and_keeps_it_when_saved(make_examined):
    # As an editor on Windows saves it.
    saved = "\ufeff# Café\n" + textwrap.dedent(TESTS)
    project = make_examined(
        FILES | {"test_shop.py": saved.replace("\n", "\r\n").encode()}, folder="my shop"
    )
    run = project.mutate(operators=(), witnesses=True, cache=True)

    expected = [
        (RULES[match[2]], match[1], number)
        for number, line in enumerate(saved.split("\n"), 1)
        if (match := re.search(r"def (test_\w+_(\w+))\(", line)) and match[2] != "sound"
    ]
    found = {each["group"].rpartition(".")[2]: each for each in of_tests(run)}
    said = [(x["rule"], x["group"].rpartition(".")[2], x["line"]) for x in of_tests(run)]
    assert sorted(said) == sorted(expected)
    assert {name for name, each in found.items() if each["outcome"] == "refuted"} == {
        name for _, name, _ in expected if name.endswith(("hollow", "circular"))
    }
    assert "double(4) returns 2.0 and not 8" in found["test_runs_hollow"]["message"]
    assert found["test_runs_hollow"]["next"].endswith("pytest test_shop.py::test_runs_hollow")
    assert "as Cart(items=[]) and not Cart(items=['tea'])" in found["test_state_hollow"]["message"]
    assert "ValueError: -1" in found["test_thread_died"]["message"]
    constant = found["test_constant_circular"]
    assert "from (20, 8) to (21, 8)" in constant["message"]
    assert constant["diff"] == ["-  REPLY_TYPE = 20", "+  REPLY_TYPE = 21"]
    assert run.verdict("REPLY_TYPE = 20") == "Survived"

    again = project.mutate(operators=(), witnesses=True, cache=True)
    assert "no test ran" in again.stdout
    assert again.findings == run.findings


def test_a_kill_on_some_runs_only_gets_its_rate(make_examined):
    # It draws a number, but which runs fail is settled by a count that outlives them.
    counted = """
        import os, pathlib, random
        import dice

        def test_roll():
            random.random()
            with pathlib.Path(os.environ["OUTSIDE"], "count", "runs").open("a") as runs:
                runs.write("x")
                assert dice.roll() == 6 or runs.tell() % 4
    """
    project = make_examined({"dice.py": "def roll():\n    return 3 + 3\n", "test_dice.py": counted})
    (project.outside / "count").mkdir()
    run = project.mutate(witnesses=True)
    [note] = [each for each in run.findings if each["rule"] == "kill-by-chance"]
    assert (note["outcome"], note["path"], note["line"]) == ("note", "dice.py", 2)
    assert "in 5 of 20 runs (25%), most often by test_dice.py::test_roll" in note["message"]
