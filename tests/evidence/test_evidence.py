import hashlib
import json
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from small_trees import committed, git
from support.checked import laid_out, project

from refute.core.context import Progress
from refute.core.errors import UsageError
from refute.core.outcome import Outcome
from refute.reports import evidence_page
from refute.run.evidence.files import Asked, to_commit
from refute.run.evidence.freshness import check_evidence
from refute.run.evidence.gather import write_evidence
from refute.run.registry import CHECKS

pytestmark = pytest.mark.usefixtures("users_shell")
USUAL = Asked(None, None, None)
GATE = """
[gates.scan]
run = "! grep BAD notes.txt"
controls = [{ name = "a bad word", file = "notes.txt", append = "BAD" }]
"""
FILES = {"refute.toml": GATE, "notes.txt": "x\n", ".github/workflows/ci.yml": "on: push\n"}


def write(root, asked=USUAL):
    return write_evidence(root, asked, None, Progress())[0]


def check(root, asked=USUAL):
    [result] = check_evidence(root, asked).checks
    return {each.path: each.rule for each in result.findings}


def statement(root):
    return json.loads((root / ".refute/evidence.json").read_bytes())


def test_the_statement_follows_in_toto_and_tells_apart_what_was_not_run(tmp_path):
    more = """
[gates.absent]
run = "no-such-checker"
[[evidence.not_run]]
what = "A load test"
why = "replaced"
reason = "One request was timed."
"""
    root = project(tmp_path, FILES | {"refute.toml": GATE + more})
    assert write(root).outcome is Outcome.UNVERIFIED
    document = statement(root)
    assert list(document) == ["_type", "subject", "predicateType", "predicate"]
    assert document["_type"] == "https://in-toto.io/Statement/v1"
    listed = "".join(
        f"file {hashlib.sha256((root / name).read_bytes()).hexdigest()} {name}\0"
        for name in sorted(FILES)
    )
    assert document["subject"][0]["digest"] == {
        "sha256": hashlib.sha256(listed.encode()).hexdigest(),
        "gitCommit": git(root, "rev-parse", "HEAD"),
    }
    whys = {each["what"]: each["why"] for each in document["predicate"]["not_run"]}
    assert whys == {
        **{f"refute {name}": "not-applicable" for name in CHECKS if name != "gates"},
        "refute gates, gate absent": "unavailable",
        "A load test": "replaced",
    }
    page = (root / ".refute/evidence.md").read_text()
    assert "| scan | ! grep BAD notes.txt | green | 0 |" in page
    assert "| scan | a bad word | notes.txt | caught |" in page
    assert git(root, "status", "--porcelain") == ""


def test_each_change_is_named_and_committing_the_evidence_is_none(tmp_path):
    root = project(tmp_path / "a", FILES | {"gone": "", "tool": ""})
    write(root)
    shutil.copy(root / ".refute/evidence.md", root / "EVIDENCE.md")
    shutil.copy(root / ".refute/evidence.json", root / "proof.json")
    committed(root, {})
    assert check(root) == {}
    clone = tmp_path / "b"
    git(tmp_path, "clone", "-q", "--depth=1", root.as_uri(), clone)
    assert check(clone) == {}
    (clone / "gone").unlink()
    (clone / "tool").chmod(0o755)
    laid_out(clone, {".github/workflows/ci.yml": "on: never\n", "new": ""})
    changed = (".github/workflows/ci.yml", "gone", "tool", "new")
    assert check(clone) == dict.fromkeys(changed, "evidence-stale")
    first = check_evidence(clone, USUAL).checks[0].findings[0]
    assert first.message.startswith("This CI configuration has changed")
    write(clone)
    predicate = statement(clone)["predicate"]
    assert any("shallow" in each for each in predicate["not_established"])
    assert "gitCommit" not in statement(clone)["subject"][0]["digest"]


def test_evidence_is_found_wherever_it_was_committed_despite_an_older_one(tmp_path, monkeypatch):
    root = project(tmp_path, FILES)
    monkeypatch.chdir(root)
    write(root)
    older = statement(root)
    older["predicate"]["made"] = "2020-01-01T00:00:00Z"
    laid_out(root, {".refute/evidence.json": json.dumps(older), "notes.txt": "y\n"})
    kept = root / "my proof.intoto.jsonl"
    write(root, Asked(root / "E.md", kept, None))
    kept.write_text(json.dumps(json.loads(kept.read_text()), sort_keys=True))
    committed(root, {})
    assert check(root) == {}
    laid_out(root, {"notes.txt": "z\n"})
    [stale] = check_evidence(root, USUAL).checks[0].findings
    assert stale.next == "refute evidence --markdown=E.md '--statement=my proof.intoto.jsonl'"


def test_ignored_evidence_comes_with_the_command_that_commits_it(tmp_path, monkeypatch):
    root = project(tmp_path / "a", FILES)
    monkeypatch.chdir(root / ".github")
    _, written = write_evidence(root, USUAL, None, Progress())
    subprocess.run(to_commit(root, written), shell=True, check=True)
    committed(root, {})
    assert to_commit(root, written) is None
    git(tmp_path, "clone", "-q", "--depth=1", root.as_uri(), "b")
    assert check(tmp_path / "b") == {}


def test_evidence_kept_in_a_subproject_is_bound_to_the_workflows_above_it(tmp_path):
    config = GATE + '[evidence]\nmarkdown = "EVIDENCE.md"\nstatement = "docs/e.json"\n'
    files = {"app/refute.toml": config, "app/notes.txt": "x\n", ".gitlab-ci.yml": "a: 1\n"}
    root = project(tmp_path, files) / "app"
    write(root)
    committed(tmp_path, {})
    assert check(tmp_path) == {None: "evidence-missing"}
    assert write(root).source.dirty is False
    assert check(root) == {}
    laid_out(tmp_path, {".gitlab-ci.yml": "a: 2\n", "app/EVIDENCE.md": "All is well.\n"})
    assert check(root) == {"../.gitlab-ci.yml": "evidence-stale", "EVIDENCE.md": "evidence-edited"}


def test_without_git_it_works_and_says_what_it_cannot_tell(tmp_path):
    root = laid_out(tmp_path, FILES | {".gitignore": "*.log\n", "old.log": ""})
    assert write(root).outcome is Outcome.HELD
    assert "no git repository" in (root / ".refute/evidence.md").read_text()
    committed(root, {})
    assert check(root) == {}
    write(root)
    shutil.rmtree(root / ".git")
    assert check(root) == {"old.log": "evidence-unsettled"}


def test_missing_empty_or_damaged_evidence_is_never_a_pass(tmp_path):
    root = laid_out(tmp_path, {"notes.txt": "x\n"})
    assert check(root) == {None: "evidence-missing"}
    assert write(root).outcome is Outcome.UNVERIFIED
    path = root / ".refute/evidence.json"
    text = path.read_text()
    damages = [text[:200], "[]", "[" * 10**5, text.replace("evidence:v1", "evidence:v2")]
    for damaged in (*damages, text.replace('"notes.txt"', '"other.txt"')):
        path.write_text(damaged)
        assert check(root) == {".refute/evidence.json": "evidence-unreadable"}


def test_a_tree_that_changes_during_the_run_is_unverified(tmp_path):
    class Editor(Progress):
        def stage(self, doing, total=None):
            laid_out(tmp_path, {"notes.txt": "y\n"})

    report, _ = write_evidence(project(tmp_path, FILES), USUAL, None, Editor())
    assert report.outcome is Outcome.UNVERIFIED
    assert check(tmp_path) == {"notes.txt": "evidence-stale"}


def test_an_unknown_check_is_a_wrong_configuration(tmp_path):
    with pytest.raises(UsageError, match=r"refute.toml:2: there is no check `gate`"):
        write(laid_out(tmp_path, {"refute.toml": '[evidence]\nchecks = ["gate"]\n'}))


@pytest.mark.parametrize("name", CHECKS)
def test_every_check_has_default_options(name):
    assert type(CHECKS[name].default_options()).__name__ == "Options"


def test_the_commands_give_their_exit_statuses(make_project):
    shop = make_project(FILES)
    statuses = [shop.refute(*words).returncode for words in (["gates"], ["evidence"])]
    shop.write({"notes.txt": "y\n"})
    stale = shop.refute("evidence", "--check")
    assert [*statuses, stale.returncode] == [0, 0, 1]
    assert "notes.txt  evidence-stale" in stale.stdout


@settings(derandomize=True, database=None, max_examples=150, deadline=None)
@given(st.text(st.sampled_from("a1 \\`*_[]()<>|&~#+-=.!:;/"), min_size=1).map(str.strip))
def test_any_text_stays_text_in_a_list_and_in_a_table(text):
    page = evidence_page._table(["h"], [[text]]) + "\n\n- " + evidence_page._text(text)
    tokens = MarkdownIt("js-default", {"html": True}).parse(page)
    inline = [token.children for token in tokens if token.type == "inline"][1:]
    assert {child.type for children in inline for child in children} <= {"text"}
    assert ["".join(child.content for child in children) for children in inline][:2] in (
        [text, text],
        [""] * (not text),
    )
