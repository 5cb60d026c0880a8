import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refute.checks.gates.counts import from_output

RULE = "-" * 70


@pytest.mark.parametrize(
    ("output", "completed"),
    [
        ("===== 3 passed, 2 skipped, 1 xfailed, 4 warnings in 61.20s (0:01:01) =====", 4),
        ("5 deselected in 0.01s", 0),
        ("..s.   [100%]", 3),
        ("1 skipped in 0.1s\n2 passed in 0.1s", 2),
        (f"ss\n{RULE}\nRan 2 tests in 0.000s\n\nOK (skipped=2)", 0),
        (f"s.\n{RULE}\nRan 1 test in 0.000s\n\nOK (skipped=1)", 1),
        ("Tests:       1 skipped, 2 passed, 3 total", 2),
        ("No tests found, exiting with code 0", 0),
        ("      Tests  4 passed | 1 skipped (5)", 4),
        ("  0 passing (1ms)\n  2 pending", 0),
        ("1..3\n# tests 3\n# pass 2\n# fail 0\n# skipped 1", 2),
        ("1..2\nok 1 adds\nok 2 later # skip", 1),
        ("test result: ok. 2 passed; 0 failed; 0 ignored\ntest result: ok. 0 passed; 0 failed", 2),
        ("?   \tshop\t[no test files]\nok  \tshop/a\t0.002s [no tests to run]", 0),
        ("3 examples, 0 failures, 1 pending", 2),
        ("[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 2", 3),
    ],
)
def test_a_summary_gives_the_tests_that_completed(output, completed):
    assert from_output(f"noise\n{output}\n").completed == completed


def test_go_without_its_verbose_flag_gives_only_a_lower_bound():
    count = from_output("ok  \tshop\t0.002s\n")
    assert (count.completed, count.exact) == (1, False)


@pytest.mark.parametrize(
    "output",
    [
        "All checks passed!",
        "Found 1 error in 1 file (checked 2 source files)",
        "0 errors, 0 warnings",
    ],
)
def test_another_tools_summary_is_no_count_of_tests(output):
    assert from_output(output) is None


@settings(derandomize=True, database=None, max_examples=60, deadline=None)
@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=4), st.text(max_size=60))
def test_other_output_never_lowers_the_count(numbers, noise):
    output = f"\n{noise}\n".join(f"{number} passed in 0.5s" for number in numbers)
    assert from_output(output).completed >= sum(numbers)
