"""The search for causes, on simulated suites whose faults are known. No process is started."""

import random
from pathlib import Path
from types import SimpleNamespace

import pytest

from refute.checks.suite import arrange
from refute.checks.suite.inquiry import Inquiry
from refute.checks.suite.lab import Lab
from refute.checks.suite.runs import Conditions, Record, Run, Ties
from refute.checks.suite.telling import Replays, Teller
from refute.core.tables.suite import SuiteConfig
from refute.worker.suite.job import Status

TESTS = tuple(f"t.py::t{number}" for number in range(12))
VICTIM = TESTS[5]


def inquire(passes, folder=Path("/nowhere")):
    """`passes(conditions, earlier tests)` decides for the victim. All other tests pass."""

    def run(conditions):
        made = Run(conditions, collected=set(TESTS))
        made.orders = list(conditions.shares or [conditions.tests or TESTS])
        for order in made.orders:
            for at, test in enumerate(order):
                good = test != VICTIM or passes(conditions, order[:at])
                made.tests[test] = Record(Status.PASSED if good else Status.FAILED, "", "t.py")
        return made

    others = [
        Conditions(2, second=True),
        Conditions(3, TESTS[::-1]),
        Conditions(5, files=("a.cfg", "data"), variables=("A", "B", "C"), confined=True),
        Conditions(6, shares=arrange.shares(TESTS, Ties())),
    ]
    return findings_of(run, others, folder)


def findings_of(run, others, folder):
    python = SimpleNamespace(path=Path("python"))
    project = SimpleNamespace(root=folder, interpreter=python, pytest_args=[])
    workspace = SimpleNamespace(project=project, scratch=SimpleNamespace(template=folder))
    bench = SimpleNamespace(run=run, config=SuiteConfig(), options=[], workspace=workspace)
    lab = Lab(bench, run(Conditions(1)))
    inquiry = Inquiry(lab, Teller(lab, Replays(1, None, ())), list(map(run, others)), {})
    inquiry.hold(with_order=True)
    return inquiry.findings


@pytest.mark.parametrize("chance", [0.1, 0.3, 0.5, 0.7, 0.9])
def test_chance_is_never_taken_for_a_cause(chance):
    dice = random.Random(0)
    rules = {it.rule for _ in range(60) for it in inquire(lambda *_: dice.random() < chance)}
    assert rules - {"suite-unexplained"} == {"suite-flaky"}


@pytest.mark.parametrize("period", range(2, 8))
def test_a_failure_that_comes_in_turns_is_flaky(period):
    runs = iter(range(1, 10_000))
    rules = {it.rule for _ in range(20) for it in inquire(lambda *_: next(runs) % period)}
    assert rules - {"suite-unexplained"} == {"suite-flaky"}


@pytest.mark.parametrize(
    ("passes", "rule", "words"),
    [
        (lambda _, ran: not {TESTS[7], TESTS[10]} <= {*ran}, "order", "t.py::t10, t.py::t7, and"),
        (lambda _, ran: TESTS[1] in ran, "order", "passes after t.py::t1, and fails alone"),
        (lambda _, ran: not ran, "order", "and passes alone"),
        (lambda it, _: it.seed != 3, "flaky", "passes with the seed 1 and fails with 3"),
        (lambda it, _: not it.second, "flaky", "fails in a second"),
        (lambda it, _: not it.shares, "parallel", "5 of 5 runs beside another worker"),
        (lambda it, _: "B" not in it.variables, "needs-env", "without the variable B."),
        (
            lambda it, ran: "B" not in it.variables or TESTS[0] not in ran,
            "needs-env",
            "without the variable B.",
        ),
        (
            lambda it, _: "C" not in it.variables or "a.cfg" not in it.files,
            "needs-untracked",
            "without a.cfg, which git does not track or the variable C",
        ),
    ],
)
def test_each_cause_is_told_from_the_others(passes, rule, words):
    [finding] = inquire(passes)
    assert finding.rule.startswith(f"suite-{rule}")
    assert words in finding.message


def test_each_need_of_one_test_is_found_and_a_folder_is_narrowed_to_its_file(tmp_path):
    (tmp_path / "data").mkdir()
    for name in "xyz":
        (tmp_path / "data" / name).touch()
    needs = {"data", "data/y", "A"}
    findings = inquire(lambda it, _: needs.isdisjoint([*it.files, *it.variables]), tmp_path)
    lacks = [it.message.split("without ")[1].partition("\n")[0] for it in findings]
    assert lacks == ["data/y, which git does not track.", "the variable A."]


@pytest.mark.parametrize(
    ("tests", "named"), [(("a", "b"), ["data/x", "data/y"]), (("a[x]", "a[y]"), ["data"])]
)
def test_each_needed_file_of_one_folder_is_accounted_for(tmp_path, tests, named):
    (tmp_path / "data").mkdir()
    needs = {f"t.py::{test}": f"data/{name}" for test, name in zip(tests, "xy", strict=True)}
    for name in needs.values():
        (tmp_path / name).touch()

    def run(conditions):
        made = Run(conditions, collected=set(needs), orders=[conditions.tests or tuple(needs)])
        for test in made.orders[0]:
            good = {"data", needs[test]}.isdisjoint(conditions.files)
            made.tests[test] = Record(Status.PASSED if good else Status.FAILED, "", "t.py")
        return made

    findings = findings_of(run, [Conditions(5, files=("data",), confined=True)], tmp_path)
    assert [it.message.split("without ")[1].partition(",")[0] for it in findings] == named


def test_a_file_that_spoils_another_by_being_imported_later_is_named():
    files = ("a.py", "b.py", "t.py")

    def run(conditions):
        order = conditions.collect or files[:: -1 if conditions.backwards else 1]
        status = Status.FAILED if "a.py" in order[order.index("t.py") :] else Status.PASSED
        tests = {VICTIM: Record(status, "", "t.py")}
        return Run(conditions, tests, collected={VICTIM}, files=order, orders=[(VICTIM,)])

    [finding] = findings_of(run, [Conditions(3, (VICTIM,), backwards=True)], Path("/nowhere"))
    assert finding.rule == "suite-order-dependent"
    assert finding.next.endswith(f"pytest {VICTIM} a.py")


def test_tests_that_one_error_keeps_from_a_second_run_make_one_finding():
    def run(conditions):
        if conditions.second:
            return Run(conditions, printed="E FileExistsError")
        tests = dict.fromkeys(TESTS, Record(Status.PASSED, "", "t.py"))
        return Run(conditions, tests, collected=set(TESTS), orders=[TESTS])

    [finding] = findings_of(run, [Conditions(2, second=True)], Path("/nowhere"))
    assert "like 11 more in the suite" in finding.message


def test_a_failure_that_was_seen_once_in_company_is_only_unverified():
    failures = [False]
    [finding] = inquire(lambda it, _: it.seed != 3 or not failures or failures.pop())
    assert (finding.rule, finding.outcome.value) == ("suite-unexplained", "unverified")
