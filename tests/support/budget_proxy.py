"""The example, and what its scenario must find on each ledger."""

import shutil
from pathlib import Path

from support.sites import rules_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "budget-proxy"

# Four ledgers each admit ten calls of 10 cents, and one admits ten in all.
VERDICTS = {
    "memory": ("refuted", ["scenario-failed", "self-report-disagrees"], 400, 100),
    "sqlite": ("held", [], 100, 100),
}


def copied(folder):
    ignored = shutil.ignore_patterns(".*", "__pycache__")
    return shutil.copytree(EXAMPLE, folder / "budget-proxy", ignore=ignored)


def verdict(result):
    [measure] = result.measurements["scenarios"][0]["measures"]
    return result.outcome.value, rules_of(result), measure["observed"], measure["reported"]
