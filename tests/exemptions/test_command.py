import json
import sys
from pathlib import Path


def test_a_new_bare_hatch_fails_until_it_is_accepted_and_then_that_is_listed(make_project):
    script = "pytest | tail  # refute: allow pipe-masks-check -- only a log\n"
    project = make_project({"a.sh": script}, python=Path(sys.executable))
    project.write({"b c.py": "\ufeffx = 1\r\nimport é  # NOQA\r\n".encode("utf-16-le")})
    done = project.refute("exemptions", "--since", "HEAD")
    assert done.returncode == 1
    assert done.stdout.startswith("b c.py:2  exemption-no-reason\n")

    with project.started("accept", "--all", "--reason", "Agreed \x1b[2J") as accepting:
        accepting.communicate()
    assert accepting.returncode == 0
    report = project.home / "report.json"
    done = project.refute("exemptions", "--since", "HEAD", f"--json={report}")
    assert done.returncode == 0
    assert "only a log" in done.stdout
    assert "Agreed \\x1b[2J" in done.stdout
    hatches = json.loads(report.read_bytes())["checks"][0]["measurements"]["hatches"]
    assert [(each["path"], each["kind"], each["rules"]) for each in hatches] == [
        ("a.sh", "refute-allow", ["pipe-masks-check"]),
        ("b c.py", "noqa", []),
        ("refute-accepted.toml", "refute-accepted", ["exemption-no-reason"]),
    ]


def test_a_folder_with_nothing_to_read_is_not_held(folder):
    assert folder.write({"notes.txt": "# noqa"}).check().status == 3
    assert folder.found("nothing-to-read")
    assert folder.write({"a.py": "x = 1"}).check().status == 0


def test_source_that_cannot_be_read_is_named_and_a_video_is_not(folder):
    folder.write({"a.py": "x = 1 \0", "b.py": "x = '''  # noqa", "clip.ts": "GGG\0", "c.py": ""})
    assert folder.check().faults() == ["file-unreadable a.py:None", "file-unreadable b.py:1"]
    assert (folder.result.completed, folder.result.selected, folder.status) == (1, 3, 3)


def test_the_inventory_is_by_kind_rule_and_reason(folder):
    text = "a  # noqa: E1 why\nb  # noqa: E1 why\nc  # noqa: F2\n"
    [inventory] = folder.write({"a.py": text}).check().found("exemption-inventory")
    assert inventory.message.split("\n") == [
        "noqa: 3",
        "  E1: 2",
        "    a.py:1 and 1 more  why",
        "  F2: 1",
        "    a.py:3  (no reason)",
    ]
