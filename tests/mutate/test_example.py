"""What the README of the rate limiter claims."""

import json
import subprocess
import sys
from pathlib import Path

from support.run import CAUGHT

EXAMPLE = Path(__file__).parents[2] / "examples" / "rate-limiter"
FILES = {
    path.relative_to(EXAMPLE).as_posix(): path.read_bytes()
    for path in (EXAMPLE / "pyproject.toml", *EXAMPLE.rglob("*.py"))
}
MISSING_TESTS = """
    from rate_limiter import RateLimiter

    def test_a_request_stops_counting_at_the_windows_end():
        limiter = RateLimiter(1, 60, iter([0, 60]).__next__)
        assert limiter.allow("ann") and limiter.allow("ann")

    def test_keys_are_compared_exactly():
        limiter = RateLimiter(1, 60)
        assert limiter.allow("Ann") and limiter.allow("ann")
"""


def check_holes(project):
    command = [sys.executable, EXAMPLE / "scripts/check_holes.py", project.home / "report.json"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_its_suite_covers_every_branch(make_project):
    project = make_project(FILES, needs=["pytest-cov"])
    command = [project.python, "-m", "pytest", "--cov=src", "--cov-branch", "--cov-report=json"]
    subprocess.run(command, cwd=project.root, env=project.variables, check=True)
    totals = json.loads((project.root / "coverage.json").read_text())["totals"]
    assert totals["num_branches"] > 0
    assert (totals["missing_lines"], totals["missing_branches"]) == (0, 0)


def test_its_survivors_are_real(make_project):
    run = make_project(FILES).mutate(operators=())
    survivors = [mutant for mutant in run.mutants if mutant["status"] not in CAUGHT]
    assert {run.confirmed(mutant) for mutant in survivors} == {"Survived"}


def test_the_demo_fails_unless_each_hole_has_a_witness(make_project):
    project = make_project(FILES | {"tests/test_more.py": MISSING_TESTS})
    project.mutate(operators=["comparison-boundary", "lock-removed"], witnesses=True)
    done = check_holes(project)
    assert done.returncode == 1
    assert "the boundary: NOT SHOWN" in done.stdout
    assert "the lock: refute show" in done.stdout
