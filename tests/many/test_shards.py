"""Shards, merged, say what one whole run says, and nothing else passes for one."""

import dataclasses
import json

import pytest
from support.project import PATIENCE

from refute.checks.mutate.shards import record
from refute.run.merge import merge_reports

FILES = {
    "refute.toml": 'mutate.operators = ["arithmetic"]',
    "sums.py": """
        def blend(a):
            return a + 1 + 2 + 3

        def shifted(n):
            return n + 9 + 8

        def unused(n):
            return n - 4 - 5 - 6 - 7
    """,
    "test_sums.py": """
        from sums import blend, shifted

        def test_blend():
            assert blend(3) == 9

        def test_shifted():
            shifted(5)

        def test_nothing():
            pass
    """,
    "conftest.py": """
        import os

        def pytest_collection_modifyitems(items):
            if "BACKWARD" in os.environ:
                items.reverse()
    """,
}
SHARDS = "s1.json", "s2.json", "s3.json"
TEST_BLEND = "test_sums.py::test_blend"


def shard(project, number, *arguments):
    """As in a user's checkout: the report is written into the project, which does not ignore it."""
    options = f"--shard={number}", f"--json=s{number[0]}.json", "--jobs=1"
    with project.started(
        "mutate", "--no-witnesses", "--no-whole-suite", *options, *arguments
    ) as process:
        stdout, _ = process.communicate(timeout=PATIENCE)
    [check] = json.loads((project.root / f"s{number[0]}.json").read_bytes())["checks"]
    return check | {"status": process.returncode, "stdout": stdout}


@pytest.fixture(scope="module")
def project(make_project):
    return make_project(FILES)


@pytest.fixture(scope="module")
def whole(project):
    """With one survivor accepted, and an entry for something that is gone."""
    first = project.mutate("--jobs=1", operators=())
    survivor = next(each["id"] for each in first.findings if each["rule"] == "mutant-unproven")
    entry = '[[accepted]]\nid = "{}"\ncheck = "mutate"\nrule = "mutant-unproven"\n'
    entry += 'path = "sums.py"\nreason = "Known."\n'
    accepted = "format = 1\n" + entry.format(survivor) + entry.format("0badc0de")
    project.write({"refute-accepted.toml": accepted})
    return project.mutate("--jobs=1", operators=())


@pytest.fixture(scope="module")
def shards(project, whole):
    first = shard(project, "1/3")
    project.variables["BACKWARD"] = "1"
    second = shard(project, "2/3")
    del project.variables["BACKWARD"]
    return first, second, shard(project, "3/3")


def test_the_merged_shards_are_the_whole_run(project, whole, shards):
    report, mutants = project.home / "merged.json", project.home / "merged-mutants.json"
    (project.root / ".refute/last-mutate.json").unlink()
    done = project.refute("merge", *SHARDS[::-1], f"--json={report}", f"--mutants={mutants}")
    merged = json.loads(report.read_bytes())
    [check] = merged["checks"]
    assert whole.rules == {"code-untested", "mutant-unproven", "accepted-stale"}
    assert (done.returncode, merged["source"]) == (whole.status, whole.report["source"])
    assert check["findings"] == whole.findings
    for figure in whole.measurements.keys() - {"seconds", "jobs", "controls"}:
        assert check["measurements"][figure] == whole.measurements[figure]

    def facts(file):
        keys = "id", "status", "killedBy", "coveredBy"
        return [[each.get(key) for key in keys] for each in file["files"]["sums.py"]["mutants"]]

    assert facts(json.loads(mutants.read_bytes())) == facts(whole.mutants_file)
    for finding in whole.findings:
        if finding["rule"] == "mutant-unproven":
            assert "test_sums.py::test_shifted" in project.refute("show", finding["id"]).stdout


def test_a_shard_reports_only_what_the_whole_run_does_and_no_entry_as_stale(whole, shards):
    assert [each["selected"] for each in shards] == [3, 3, 3]
    said = {json.dumps(finding) for each in shards for finding in each["findings"]}
    assert said == {json.dumps(each) for each in whole.findings if each["rule"] != "accepted-stale"}


@pytest.mark.parametrize(("least", "status"), [("33", 0), ("34", 1)])
def test_the_minimum_is_held_against_the_merged_score(project, shards, least, status):
    assert project.refute("merge", *SHARDS, f"--min-score={least}").returncode == status


def test_a_shard_leaves_its_minimum_to_the_merge_and_an_empty_one_is_no_failure(make_project):
    project = make_project(FILES | {"sums.py": "def blend(a): return 9\nshifted = lambda n: n + 1"})
    full, empty = (shard(project, number, "--min-score=50") for number in ("1/2", "2/2"))
    assert (full["status"], full["measurements"]["score"]) == (0, 0)
    assert "score-deferred" in full["stdout"]
    assert (empty["status"], empty["outcome"]) == (0, "not-applicable")
    done = project.refute("merge", "s1.json", "s2.json")
    assert (done.returncode, "score-below-minimum" in done.stdout) == (1, True)


def test_a_mutant_that_one_baseline_drops_shifts_no_other(make_project):
    tests = """
        import os
        from sums import joined, blend

        def test_both():
            joined(*("ab" if "WORDS" in os.environ else (1, 2)))
            assert blend(3) == 9
    """
    source = "def joined(a, b):\n    return a + b\ndef blend(a):\n    return a + a + a\n"
    project = make_project(FILES | {"sums.py": source, "test_sums.py": tests})
    first = shard(project, "1/2")["shard"]
    project.variables["WORDS"] = "1"
    second = shard(project, "2/2")["shard"]
    assert (len(first["order"]), len(second["order"])) == (3, 2)
    [result] = merge_reports(project.root, paths(project)[:2], None, None).checks
    assert list(result.details["subjects"]) == first["order"]
    assert (result.selected, result.completed) == (3, 3)


def paths(project):
    return [project.root / name for name in SHARDS]


def refusal(project, files):
    report = merge_reports(project.root, files, None, None)
    [[finding]] = [check.findings for check in report.checks]
    assert report.status() == 3
    return f"{finding.rule}: {finding.message}"


def with_second(project, tmp_path, data):
    (tmp_path / "odd.json").write_bytes(data)
    first, _, third = paths(project)
    return [first, tmp_path / "odd.json", third]


def rewritten(project, tmp_path, change):
    """The shards, with the second as a machine that saw things otherwise would have written it."""
    report = json.loads(paths(project)[1].read_bytes())
    kept = record.from_json("", report["checks"][0]["shard"])
    report["checks"][0]["shard"] = record.to_json(change(kept) or kept)
    return with_second(project, tmp_path, json.dumps(report).encode())


def test_a_missing_or_repeated_shard_is_named(project, shards):
    first, second, third = paths(project)
    assert refusal(project, [first, third]) == "shard-missing: 1 shard missing: 2/3."
    assert "Shard 2/3 is given twice" in refusal(project, [first, second, second, third])
    assert "No such file" in refusal(project, [project.root / "s*.json"])


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"count": 4}, "odd.json is one of 4"),
        ({"files": {}}, "different source states, which differ in conftest.py"),
        ({"selection": {}}, "different selections"),
        ({"pack": "", "python": "3.99"}, "3.99"),
    ],
)
def test_a_shard_of_another_run_is_refused(project, shards, tmp_path, fields, words):
    files = rewritten(project, tmp_path, lambda kept: dataclasses.replace(kept, **fields))
    said = refusal(project, files)
    assert (said.partition(":")[0], "odd.json" in said, words in said) == ("shard-mismatch", 1, 1)


def test_a_shard_of_other_operators_or_a_red_suite_is_refused(project, shards, make_project):
    first, _, third = paths(project)
    twin = make_project(FILES)
    twin.write({"refute-accepted.toml": (project.root / "refute-accepted.toml").read_bytes()})
    shard(twin, "2/3", "--operator=arithmetic", "--operator=bitwise")
    assert "differ in their operators" in refusal(project, [first, paths(twin)[1], third])
    shard(twin, "2/3", "--", "-k", "no_such_test")
    said = refusal(project, [first, paths(twin)[1], third])
    assert (said.startswith("shard-failed"), "baseline-empty" in said) == (True, True)


def test_the_checkout_may_hold_downloads_but_no_other_source(project, shards, make_project):
    other = make_project(FILES)
    other.write({"downloads/log.txt": "..."})
    assert merge_reports(other.root, paths(project), None, None).checks[0].completed == 9
    other.write({"sums.py": "", "new.py": ""})
    assert refusal(other, paths(project)).endswith("which differs in new.py, sums.py.")


DAMAGE = {
    "empty": (lambda data: b"", "not JSON"),
    "cut": (lambda data: data[: len(data) // 2], "cut short"),
    "binary": (lambda data: b"\x89PNG\xff\xfe", "not a JSON report"),
    "deep": (lambda data: b"[" * 200_000, "not a JSON report"),
    "foreign": (lambda data: b'{"checks": 3}', "not a report of"),
    "whole": (lambda data: data.replace(b'"shard": {', b'"other": {'), "without --shard"),
    "hollow": (lambda data: data.replace(b'"digest"', b'"other"'), "damaged"),
    "edited": (lambda data: data.replace(b'"fate": "untested"', b'"fate": "killed"'), "changed"),
    "version": (lambda data: data.replace(b'"refute": "', b'"refute": "9.'), "from refute 9."),
}


@pytest.mark.parametrize(("damage", "words"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_or_foreign_file_is_named(project, shards, tmp_path, damage, words):
    said = refusal(project, with_second(project, tmp_path, damage(paths(project)[1].read_bytes())))
    assert ("odd.json" in said, words in said) == (True, True), said


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_a_tool_saved_again_still_merges(project, whole, shards, tmp_path, encoding):
    text = json.dumps(json.loads(paths(project)[1].read_bytes()), indent=1, sort_keys=True)
    data = text.replace(".0,\n", ",\n").replace("\n", "\r\n").encode(encoding)
    [result] = merge_reports(project.root, with_second(project, tmp_path, data), None, None).checks
    assert result.measurements["score"] == whole.measurements["score"]


def test_one_shards_misbehaving_control_withholds_the_score(project, shards, tmp_path):
    def misbehave(kept):
        kept.run.controls[0] = dataclasses.replace(kept.run.controls[0], behaved=False)

    report = merge_reports(project.root, rewritten(project, tmp_path, misbehave), 0, None)
    [result] = report.checks
    assert (report.status(), result.measurements["score"]) == (3, None)
    assert "on shard 2/3" in result.findings[0].message


def test_a_test_that_one_shard_found_flaky_kills_nothing_in_any(project, shards, tmp_path):
    files = rewritten(project, tmp_path, lambda kept: kept.run.flaky.append(TEST_BLEND))
    [result] = merge_reports(project.root, files, None, None).checks
    assert (result.measurements["killed"], result.measurements["undecided"]) == (0, 3)
    assert "test-flaky" in {finding.rule for finding in result.findings}


def test_the_merge_does_not_write_over_a_shard(project, shards):
    assert project.refute("merge", *SHARDS, "--json=./s2.json").returncode == 2
