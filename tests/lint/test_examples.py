"""Each rule's own examples: lint tells them apart, and so does the real program where one can."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from small_trees import git
from support.linting import lay_out, linted

from refute.checks.lint.rules import explanations
from refute.core.explanation import Executable

RULES = {each.rule: each for each in explanations()}
FAILING = Executable("#!/bin/sh\nexit 1\n")
PYTEST = f'"{sys.executable}" -m pytest -q -p no:cacheprovider'
ONLY_YAML = f"""'{sys.executable}' -c '
import sys, yaml
steps = yaml.safe_load(open(".github/workflows/ci.yml"))["jobs"]["ci"]["steps"]
sys.exit(str(steps[0]["with"]["python-version"]) != "3.10")'"""
PROOFS = {
    # The command, and whether it succeeds on the faulty example. On the twin it does the opposite.
    "pipe-masks-check": ("bash ci.sh", True),
    "check-status-discarded": ("sh ci.sh", True),
    "pipefail-early-exit-reader": ("bash probe.sh", True),
    "exec-in-pipeline": ("bash run.sh", True),
    "trap-reads-unset-variable": ("bash job.sh", False),
    "fallback-appends-output": ("sh count.sh", False),
    "make-exit-does-not-skip": ("make deploy && test -f deployed", True),
    "make-target-not-phony": ("make test", True),
    "make-builtin-as-parameter": ("make login", False),
    "check-not-wired": ("eval $(sed -n 's/.*run: //p' .github/*/ci.yml) -n | grep mypy", False),
    "test-cannot-fail": (PYTEST, True),
    "exit-zero-as-missing": (PYTEST, True),
    "script-not-executable-in-index": ("git clone -q . fresh && fresh/smoke.sh", False),
    "yaml-scalar-retyped": (ONLY_YAML, False),
    "names-collide-by-case": ("git ls-files | sort -f | uniq -di | grep .", True),
    "merge-debris": (
        ("git diff --check $(git hash-object -t tree /dev/null) | grep '<<<\\|:1:'"),
        True,
    ),
    "link-not-ignored": ("git check-ignore --no-index .venv", False),
}


def example(folder, files):
    lay_out(folder, files)
    if len(os.listdir(folder)) < len({name.split("/")[0] for name in files}):
        pytest.skip("This file system takes no notice of case.")
    git(folder, "init", "-q")
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "-qm", "Start")
    return folder


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_reports_its_faulty_example_and_spares_its_twin(tmp_path, rule):
    entry = RULES[rule]
    faulty = example(tmp_path / "faulty", entry.faulty)
    sound = example(tmp_path / "sound", entry.sound)
    sound_result = linted(sound)
    assert [(each.rule, each.outcome) for each in linted(faulty).findings] == [
        (rule, entry.outcome)
    ]
    assert rule not in [each.rule for each in sound_result.findings]
    assert sound_result.outcome.value == "held"
    if rule in PROOFS:
        command, passes = PROOFS[rule]
        tools = lay_out(tmp_path / "tools", {"pytest": FAILING, "mypy": FAILING})
        env = {"PATH": f"{tools}:{os.environ['PATH']}", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        ends = [subprocess.call(["bash", "-c", command], cwd=at, env=env) for at in (faulty, sound)]
        assert [end == 0 for end in ends] == [passes, not passes]


def test_the_twin_with_a_timeout_gives_up_on_a_silent_server(tmp_path):
    lay_out(tmp_path, RULES["urlopen-no-timeout"].sound)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        done = subprocess.run(
            [sys.executable, "probe.py", url],
            cwd=tmp_path,
            env={},
            capture_output=True,
            check=False,
        )
    assert b"timed out" in done.stderr


def test_every_rule_is_in_the_manual_and_every_rule_file_is_in_use():
    top = Path(__file__).parents[2]
    page = (top / "docs/lint.md").read_text()
    assert [rule for rule in RULES if f"| `{rule}` |" not in page] == []
    files = {path.stem for path in (top / "src/refute/checks/lint/rules").glob("[a-z]*.py")}
    assert files == {rule.replace("-", "_") for rule in RULES}
