"""`--budget` and `--min-score`, and what runs of a part do to accepted findings."""

import json

import pytest
from small_trees import git

from refute.checks.mutate.budget import most_telling_first
from refute.checks.mutate.conclusion import conclude
from refute.checks.mutate.run import FaultResult, LayerResult, MutationRun, Since
from refute.checks.mutate.wire import run_from_json, run_to_json
from refute.core.finding import Finding, Standing
from refute.engine.survey import Probed
from refute.engine.verdict import Fate, Verdict
from refute.worker.mutants.generate import generate
from refute.worker.mutants.model import Operator
from refute.worker.mutants.source import Source

SHOP = """\
def cost(price):
    return price + 3

def untested(n):
    n = n + 4
    return n + 5
"""
FILES = {
    "shop.py": SHOP,
    "other.py": "def other(n):\n    return n + 6\n",
    "test_shop.py": "import shop\n\ndef test_cost():\n    shop.cost(1)\n",
}


@pytest.fixture(scope="module")
def accepted(make_project):
    """All three findings are accepted, and so is one that is long gone."""
    project = make_project(FILES)
    assert len(project.mutate().findings) == 3
    with project.started("accept", "--all", "--reason=Old.") as process:
        process.communicate()
    with (project.root / "refute-accepted.toml").open("a") as file:
        file.write('\n[[accepted]]\nid = "0000aaaa"\ncheck = "mutate"\nrule = "mutant-unproven"\n')
        file.write('path = "shop.py"\nreason = "Gone."\n')
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Accept")
    return project


def test_accepted_untested_code_stays_accepted_in_part_until_it_changes(accepted):
    accepted.write({"shop.py": SHOP.replace("n + 5", "n + 5  # Five.")})
    run = accepted.mutate("--since=HEAD")
    assert [(each["rule"], each["line"], each["accepted"]) for each in run.findings] == [
        ("code-untested", 6, "Old.")
    ]
    assert run.status == 0

    accepted.write({"shop.py": SHOP.replace("n + 5", "n + 5 + n")})
    run = accepted.mutate("--since=HEAD")
    assert (run.status, run.rules) == (1, {"code-untested"})


def test_a_spent_budget_leaves_mutants_not_tried_and_no_entry_stale(accepted):
    accepted.write(FILES)
    run = accepted.mutate("--budget=0.001s", "--min-score=10")
    assert run.mutant("price + 3")["status"] == "Pending"
    assert (run.status, run.measurements["not_tried"]) == (3, 1)
    assert run.rules == {"score-uncertain", "mutant-not-tried", "code-untested"}


def test_only_a_run_that_tried_all_of_a_file_calls_its_entries_stale(accepted):
    accepted.write(FILES)
    run = accepted.mutate("--budget=1h", "shop.py", operators=())
    stale = [each["message"] for each in run.findings if each["rule"] == "accepted-stale"]
    assert run.measurements["not_tried"] == 0
    assert any("0000aaaa" in message for message in stale)
    assert not any("other.py" in message for message in stale)


def mutants_of(text, operators=(Operator.ARITHMETIC,)):
    return generate(Source("shop.py", text.encode()), list(operators)).mutants


def run_with(*fates):
    """None stands for a mutant that was not tried."""
    text = "".join(f"def f{n}(a):\n    return a + {n + 1}\n" for n in range(len(fates)))
    mutants = mutants_of(text)
    pairs = zip(mutants, fates, strict=True)
    verdicts = {mutant.id: Verdict(fate) for mutant, fate in pairs if fate}
    return MutationRun({"shop.py": text}, mutants, verdicts)


K, S, U = Fate.KILLED, Fate.SURVIVED, Fate.UNTESTED


@pytest.mark.parametrize(
    ("fates", "least", "outcome"),
    [
        ((K, Fate.TIMEOUT, S, U), 50, "held"),
        ((K, K, S, U), 50.1, "refuted"),
        ((K, K, S), 66.7, "refuted"),
        ((K, K, None, None), 50, "held"),
        ((K, S, None, Fate.UNDECIDED), 75, "unverified"),
        ((K, S, S, None), 51, "refuted"),
        ((None, None), 0, "unverified"),
    ],
)
def test_a_minimum_score_is_met_or_missed_only_whatever_the_open_mutants_do(fates, least, outcome):
    assert conclude(run_with(*fates), least).outcome.value == outcome


def test_an_entry_is_not_looked_at_in_a_file_with_mutants_left_untried():
    assert conclude(run_with(K, S)).looked_at("0000aaaa", "shop.py")
    assert not conclude(run_with(K, None)).looked_at("0000aaaa", "shop.py")


def test_a_budget_tries_each_function_and_then_each_line_before_any_twice():
    text = "def a(n):\n    n = n + 1 + n\n    return n + 2\ndef b(n):\n    return n + 3\n"
    probed = [Probed(mutant, 0, 0, (), None, None) for mutant in mutants_of(text)]
    assert [each.mutant.line for each in most_telling_first(probed)] == [2, 5, 3, 2]


def test_a_minimum_score_does_not_excuse_a_missed_fault_and_the_wire_loses_nothing():
    run = run_with(K)
    finding = Finding("ab", "fault-missed", Standing.REFUTED, "Missed.", diff=("-  a",))
    run.faults = [FaultResult("f", "a.json", "missed", "", finding), FaultResult("", "b", "caught")]
    run.layers = [LayerResult("unit", "pytest", ["t"], [run.mutants[0].id])]
    run.since, run.stretches = Since("main", "abc", 2, 1, ["t"]), {"a": "b"}
    assert conclude(run, 0).outcome.value == "refuted"
    assert run_from_json(json.loads(json.dumps(run_to_json(run)))) == run
