"""A run that sees only part of the project or of the suite accuses no more than it can show."""

import json

import pytest

from refute.checks.mutate.conclusion import conclude
from refute.checks.mutate.options import Options
from refute.checks.mutate.run import MutationRun
from refute.checks.mutate.session import find_project, open_session
from refute.checks.mutate.teeth.examine import examine
from refute.core.config import Config
from refute.core.context import Context
from refute.core.outcome import Outcome
from refute.core.source_state import source_state
from refute.engine.verdict import Fate, Verdict

WIRE = {
    "wire.py": """
        REPLY_TYPE = 20

        def reply(body):
            return (REPLY_TYPE, len(body))
    """,
    "test_wire.py": """
        import wire

        def test_runs():
            wire.reply(b"ab")

        def test_reply_type():
            assert wire.reply(b"ab")[0] == wire.REPLY_TYPE
    """,
}
PIN = {"test_pin.py": "import wire\n\ndef test_pin():\n    assert wire.REPLY_TYPE == 20\n"}
BOTH = {("test-hollow", "test_runs"), ("test-circular", "test_reply_type")}


def accused(findings):
    return {(each["rule"], each["group"]) for each in findings if each["rule"].startswith("test")}


def examined(project, *arguments, **options):
    return project.mutate("--jobs=1", *arguments, witnesses=True, **{"operators": ()} | options)


def test_shards_merge_into_both_findings_wherever_the_survivor_falls(make_examined):
    # The first mutant, which is the first shard's, is another constant's.
    project = make_examined(WIRE | {"a.py": "OTHER = 1\n"})
    files = [project.home / f"{number}.json" for number in (1, 2)]
    for number, file in enumerate(files, 1):
        shard = examined(project, f"--shard={number}/2")
        assert "test-circular" not in shard.rules
        file.write_text(json.dumps(shard.report))
    merged = project.home / "merged.json"
    project.refute("merge", *map(str, files), f"--json={merged}")
    assert accused(json.loads(merged.read_text())["checks"][0]["findings"]) == BOTH


def test_accepted_findings_go_stale_only_in_a_run_that_could_have_found_them(make_examined):
    project = make_examined(WIRE)
    assert accused(examined(project, cache=True).findings) == BOTH
    with project.started("accept", "--all", "--reason=Known") as process:
        process.communicate()

    without = project.mutate(operators=(), cache=True)
    assert not accused(without.findings)
    assert "accepted-stale" not in without.rules

    project.write(PIN)
    pinned = examined(project, cache=True)
    [hollow] = [each for each in pinned.findings if each["rule"].startswith("test")]
    assert (hollow["rule"], hollow["accepted"]) == ("test-hollow", "Known")
    stale = [each["message"] for each in pinned.findings if each["rule"] == "accepted-stale"]
    assert sum("accepted test-circular" in message for message in stale) == 1


@pytest.mark.parametrize("selection", ["test_wire.py", "-qknot pin"])
def test_with_tests_and_operators_left_out_neither_rule_accuses(make_examined, selection):
    run = examined(make_examined(WIRE | PIN), "--", selection, operators=["number"])
    assert run.mutant("= 20")["status"] == "Survived"
    assert not accused(run.findings)
    assert "Did not judge 1 test that may be hollow" in run.stdout
    assert "Did not judge 1 test that may be circular" in run.stdout


def test_a_change_brings_in_the_tests_of_what_it_touches_and_no_others(make_project):
    tests = "import other\n\ndef test_runs_too():\n    other.twice(2)\n"
    other = {"other.py": "def twice(n):\n    return n * 3\n", "test_other.py": tests}
    project = make_project(WIRE | other)
    project.write({"wire.py": WIRE["wire.py"].replace("20", "22")})
    assert accused(examined(project, "--since=HEAD").findings) == BOTH


def test_an_examination_that_runs_out_of_time_is_unverified_and_accuses_nobody(
    make_project, monkeypatch
):
    project = make_project(WIRE)
    monkeypatch.chdir(project.root)
    context = Context(project.root, Config(), source_state(project.root), project.python)
    options, run = Options(jobs=1, cache=False), MutationRun()
    with open_session(run, find_project(context, options), context, options) as session:
        run.verdicts = {mutant.id: Verdict(Fate.KILLED) for mutant in run.mutants}
        examine(session, context, options, until=0)
    result = conclude(run)
    assert [each.rule for each in result.findings] == ["tests-not-examined"]
    assert result.outcome is Outcome.UNVERIFIED
