"""What the README of the budget proxy claims."""

import subprocess
import sys

import pytest
from support.budget_proxy import VERDICTS, copied, verdict
from support.environments import variables
from support.sites import checked


def test_its_unit_tests_are_green_on_both_ledgers(tmp_path):
    env = variables() | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-v"]
    said = subprocess.check_output(command, cwd=copied(tmp_path), env=env, text=True)
    assert said.count("[memory] PASSED") == said.count("[sqlite] PASSED") == 3


@pytest.mark.parametrize("ledger", VERDICTS)
def test_its_scenario_tells_the_ledgers_apart(tmp_path, monkeypatch, ledger):
    monkeypatch.setenv("LEDGER", ledger)
    assert verdict(checked(copied(tmp_path))) == VERDICTS[ledger]
