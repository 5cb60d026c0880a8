import pytest
from support.suite import replay, suite

SCRIPTS = {
    "loose.sh": "# Uses cp.\ncp a b &\nwhile [ ! -e ../stub-called ]; do sleep 0.01; done",
    "trusting.sh": "set -e\ncp a b",
    "fallback.sh": "rm -f b\ncp a b && cmp a b || cat a > b",
    "absolute.sh": '"$(command -pv cp)" a b',
}


def config(*scripts):
    """Only loose.sh ends by itself when the stub hangs, and it may take as long as it needs."""
    entry = "[[suite.stubs]]\nrun = 'sh {}'\nreplace = 'cp'\nwait = {}\n"
    return "".join(entry.format(name, 200 if name == "loose.sh" else 0.1) for name in scripts)


@pytest.fixture(scope="module")
def project(make_project):
    return make_project({**SCRIPTS, "a": "notes", "refute.toml": config(*SCRIPTS)})


@pytest.fixture(scope="module")
def result(project):
    return suite(project, "stubs")


def rules(result, script):
    return {it.rule for it in result.findings if f"`sh {script}`" in it.message}


def test_a_caller_that_never_looks_is_caught_three_times_at_its_call(result):
    wanted = {"stub-failure-ignored", "stub-lie-accepted", "stub-hang-ignored"}
    assert rules(result, "loose.sh") == wanted
    assert {it.line for it in result.findings if it.path == "loose.sh"} == {2}


def test_a_caller_that_trusts_the_status_accepts_only_the_lie(result):
    assert rules(result, "trusting.sh") == {"stub-lie-accepted", "stub-still-waiting"}


def test_a_caller_that_does_the_work_in_another_way_is_not_accused(result):
    assert rules(result, "fallback.sh") == {"stub-still-waiting"}


def test_a_stub_that_is_not_called_proves_nothing(result):
    assert rules(result, "absolute.sh") == {"stub-not-called"}
    assert (result.selected, result.completed) == (4, 3)


def test_a_stub_finding_is_replayed(project, result):
    project.write({"refute.toml": config("trusting.sh")})
    again = replay(project, result.findings[0])
    assert (again.returncode, "stub-lie-accepted" in again.stdout) == (1, True)
