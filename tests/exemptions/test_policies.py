import pytest

from refute.checks.exemptions import policy
from refute.core.errors import UsageError

POLICY = """
[exemptions.real]
marker = "# real:"
paths = ["demos/*.sh"]
required_when = ["^start", "shopctl"]
"""
USES = "start\nshopctl\n"
MARKED = "# real: the subject is a signal\n"


def test_each_way_to_disagree_with_a_policy_is_its_own_finding(folder):
    allowed = ["./demos/good.sh", "demos/gone.sh", "demos/mended.sh", "other.sh", "demos/bare.sh"]
    folder.write(
        {
            "refute.toml": POLICY + "allowed = [\n" + "".join(f'"{x}",\n' for x in allowed) + "]",
            "demos/good.sh": MARKED + USES,
            "demos/half.sh": "shopctl --help\n",
            "demos/mended.sh": "shopctl --fake\n",
            "demos/unlisted.sh": MARKED + USES,
            "demos/silent.sh": "echo '# real: quoted'\n" + USES,
            "demos/bare.sh": "# real:\n" + USES,
            "demos/unneeded.sh": "start\n# real: it once called\n# shopctl\n",
            "other.sh": USES,
        }
    ).check()
    assert folder.faults() == [
        "missing demos/bare.sh:1",
        "missing demos/silent.sh:2",
        "stale refute.toml:7",
        "stale refute.toml:8",
        "stale refute.toml:9",
        "unlisted demos/unlisted.sh:1",
        "unneeded demos/unneeded.sh:2",
    ]
    assert folder.status == 1


@pytest.mark.parametrize(("allowed", "status"), [("", 0), ("allowed = []", 1)])
def test_no_list_lets_anyone_and_an_empty_one_nobody(folder, allowed, status):
    text = POLICY.replace("[exemptions", "[tool.refute.exemptions") + allowed
    assert (
        folder.write({"pyproject.toml": text, "demos/a.sh": MARKED + USES}).check().status == status
    )


def test_a_reason_with_no_admitted_subject_is_unverified(folder):
    files = {"demos/a.sh": MARKED + USES, "demos/b.sh": "# real: it looks nicer\n" + USES}
    folder.write(files | {"refute.toml": POLICY + 'admissible = ["a process"]'}).check()
    assert (folder.faults(), folder.status) == (["inadmissible demos/b.sh:1"], 3)


def test_with_no_paths_a_policy_leaves_prose_and_its_own_file_alone(folder):
    text = '[exemptions.real]\nmarker = "# real:"\nrequired_when = ["shopctl"]'
    folder.write({"refute.toml": text, "README.md": USES, "a.sh": USES}).check()
    assert folder.faults() == ["missing a.sh:2"]


def test_a_policy_on_no_file_is_not_held(folder):
    folder.write({"refute.toml": POLICY, "demo/a.sh": USES}).check()
    assert (folder.faults(), folder.status) == (["policy-empty refute.toml:3"], 3)


def test_an_unreadable_file_is_not_taken_for_stale_or_missing(folder):
    files = {"refute.toml": POLICY + 'allowed = ["demos/a.sh"]', "demos/a.sh": MARKED + USES + "'"}
    assert folder.write(files).check().faults() == ["file-unreadable demos/a.sh:4"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('required_when = ["("]', "no regular expression"),
        ('required_when = ["\\bstart"]', "single quotes"),
        ('allowed = ["demos/*"]', "wildcard"),
        ("allowed = 3", "must be a list"),
        ('alowed = ["a"]', "Did you mean `allowed`"),
        ('cost_command = "make"', "must hold {path}"),
        ('paths = [" "]', "empty"),
    ],
)
def test_a_bad_policy_is_refused_with_its_line(folder, line, cause):
    folder.write({"refute.toml": f'[exemptions.real]\nmarker = "# real:"\n{line}'})
    with pytest.raises(UsageError, match=r"^refute\.toml:3: ") as caught:
        folder.check()
    assert cause in str(caught.value)


def test_a_pattern_that_never_ends_is_refused(folder, monkeypatch):
    monkeypatch.setattr(policy, "PATTERN_SECONDS", 0.05)
    folder.write({"refute.toml": POLICY.replace("^start", "(a+)+b"), "demos/a.sh": "a" * 100})
    with pytest.raises(UsageError, match=r"required_when.* on demos/a\.sh"):
        folder.check()


def test_who_complied_and_who_was_exempted_since_a_commit_is_counted(folder):
    before = {f"demos/{name}.sh": f"{USES}echo {name}\n" for name in "abc"}
    folder.commit(before | {"demos/old.sh": MARKED + USES, "demos/cheap.sh": "true\n"})
    after = {f"demos/{name}.sh": MARKED + before[f"demos/{name}.sh"] for name in "ab"}
    after |= {"demos/c.sh": "fake\n", "demos/new.sh": "fake\n", "demos/cheap.sh": "false\n"}
    after |= {"demos/old.sh": MARKED + USES + "more\n", "refute.toml": POLICY}
    assert folder.write(after).check(since="HEAD").measurements["policies"]["real"] == {
        "files": 6,
        "complied": 3,
        "exempted": 3,
        "missing": 0,
        "since": {"complied": 2, "migrated": 1, "added": 1, "exempted": 2},
        "seconds": None,
    }


def test_cost_runs_only_the_exempted_files_and_only_in_a_copy(folder, tmp_path_factory):
    log = tmp_path_factory.mktemp("outside") / "log"
    script = f"# real: %s\ntest ! -e left && touch left && echo $0 >> '{log}'\n%s # shopctl\n"
    folder.write(
        {
            "refute.toml": POLICY.replace('"^start", ', "").replace("*.sh", "*"),
            "demos/a b.sh": script % ("one", "sleep 0.2"),
            "demos/c": "#!/bin/sh\n" + script % ("two", "echo no such card >&2; exit 4"),
            "demos/d.txt": script % ("three", ""),
            "demos/test_e.py": "# real: four\ndef test_shopctl():\n    assert __file__\n",
            "demos/cheap.sh": f"echo cheap >> '{log}'",
        }
    ).check()
    assert not log.exists()
    seconds = folder.check(cost=True).measurements["policies"]["real"]["seconds"]
    assert log.read_text() == "demos/a b.sh\ndemos/c\n"
    assert not (folder.root / "left").exists()
    assert seconds["demos/a b.sh"] >= 0.2
    assert seconds["demos/test_e.py"] > 0
    failed, unknown = folder.found("exemption-cost-unknown")
    assert failed.message.startswith("It exited 4 after")
    assert failed.message.endswith("no such card")
    assert (unknown.path, folder.status) == ("demos/d.txt", 3)


def test_a_file_that_outlasts_its_timeout_has_no_cost(folder):
    keys = 'cost_command = "tail -f {path}"\ncost_timeout = 0.2'
    folder.write({"refute.toml": POLICY + keys, "demos/a.sh": MARKED + USES}).check(cost=True)
    assert "was stopped" in folder.found("exemption-cost-unknown")[0].message


def test_cost_with_no_policy_is_unverified(folder):
    assert folder.write({"a.sh": "true"}).check(cost=True).status == 3
