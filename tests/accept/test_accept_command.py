import json
import subprocess
import sys

SHOP = "def ships_free(total):\n    return total >= 50\n"
TESTS = """\
from shop import ships_free

def test_large_orders_ship_free():
    assert ships_free(60)
    assert not ships_free(40)
"""


def refute(root, *arguments):
    done = subprocess.run(
        [sys.executable, "-m", "refute", *arguments],
        cwd=root,
        capture_output=True,
        text=True,
        check=False,
        timeout=300,
    )
    return done.returncode, done.stdout + done.stderr


def mutate(root):
    report = root.parent / "report.json"
    status, said = refute(
        root, "mutate", "--no-witnesses", "-j1", "--python", sys.executable, "--json", report
    )
    return status, said, json.loads(report.read_text())["checks"][0]["findings"]


def project(tmp_path, tests):
    root = tmp_path / "shop"
    root.mkdir()
    for name, text in {"pytest.ini": "", "shop.py": SHOP, "test_shop.py": tests}.items():
        (root / name).write_text(text)
    return root


def test_an_old_project_goes_green_and_then_fails_only_on_new_findings(tmp_path):
    root = project(tmp_path, TESTS)
    file = root / "refute-accepted.toml"
    status, said, old = mutate(root)
    assert status != 0
    assert "refute accept --all" in said

    assert refute(root, "accept", "--all", "--reason", "From before.")[0] == 0
    written = file.read_bytes()
    assert refute(root, "accept", old[0]["id"][:6], "--reason", "Another.")[0] == 0
    assert file.read_bytes() == written
    assert "Accepted: From before." in refute(root, "show", old[0]["id"])[1]

    (root / "shop.py").write_text(f"# Moved down.\n{SHOP}")
    status, said, findings = mutate(root)
    assert status == 0, said
    assert {(each["id"], each["outcome"], each["accepted"]) for each in findings} == {
        (each["id"], "note", "From before.") for each in old
    }

    (root / "shop.py").write_text(f"{SHOP}\n\ndef tax(total):\n    return total / 5\n")
    (root / "test_shop.py").write_text(f"{TESTS}    assert ships_free(50)\n")
    status, said, findings = mutate(root)
    stale = [each for each in findings if each["rule"] == "accepted-stale"]
    assert status == 1
    assert f"{file.name}:{stale[0]['line']}  accepted-stale" in said
    assert file.read_text().split("\n")[stale[0]["line"] - 1] == "[[accepted]]"

    assert refute(root, "accept", "--prune")[0] == 0
    assert file.read_text().count("[[accepted]]") == len(old) - len(stale)


def test_a_red_suite_cannot_be_accepted(tmp_path):
    root = project(tmp_path, TESTS.replace("60", "10"))
    assert mutate(root)[0] == 3
    status, said = refute(root, "accept", "--all", "--reason", "Please.")
    assert status == 2
    assert "did not run" in said
    assert not (root / "refute-accepted.toml").exists()
