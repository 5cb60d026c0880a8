"""After an edit, a run with saved verdicts says what a fresh one does."""

import random

from support.till import FAR, NEAR, OPERATORS, make_till, toggle, verdicts

SEED, ROUNDS = 3, 4


def test_reused_equals_fresh_over_random_edits(make_project):
    chance, project = random.Random(SEED), make_till(make_project)
    runs = [project.mutate(operators=OPERATORS, cache=True)]
    for _ in range(ROUNDS):
        # Two edits at once could hide that one of them went unseen.
        edits = chance.choice([NEAR, FAR])
        name = chance.choice(sorted(edits))
        edits[name](project)
        runs.append(project.mutate(operators=OPERATORS, cache=True))
        assert verdicts(runs[-1]) == verdicts(project.mutate(operators=OPERATORS)), name
    assert any(run.measurements["reused"] for run in runs)
    assert any(verdicts(run) != verdicts(runs[0]) for run in runs)


def test_an_edit_costs_only_the_verdicts_that_rest_on_it(make_project):
    project = make_till(make_project)
    first = project.mutate(operators=OPERATORS, cache=True)
    assert first.measurements["reused"] == 0
    assert first.mutant("if n != 0:")["status"] == "Killed"

    NEAR["a function that only a mutant calls"](project)
    toggle(project.root / "till.py", "return n * n", "m = n\n    return m * n")
    toggle(project.root / "README.md", "A till", "The till")
    second = project.mutate(operators=OPERATORS, cache=True)
    assert second.verdict("if n != 0:") == "Survived"
    others = [m for m in second.mutants if m["text"].strip() not in ("if n != 0:", "return m * n")]
    assert second.measurements["reused"] == len(others) > 0
    assert f"Reused {len(others)} saved verdicts" in second.stdout

    FAR["a file outside"](project)
    third = project.mutate(operators=OPERATORS, cache=True)
    assert third.verdict("n * 10") == "Survived"
    assert f"because of changes to {project.outside / 'second'}" in third.stdout


def test_a_new_test_that_sees_what_a_survivor_left_behind_kills_it(make_project):
    project = make_project(
        {
            "log.py": "SEEN = []\n\ndef note(bad):\n    if bad == 1:\n        SEEN.append(1)\n",
            "test_a.py": "import log, time\n\ndef test_pause():\n    time.sleep(0.02)\n",
            "test_b.py": "import log\n\ndef test_note():\n    log.note(0)\n",
        }
    )
    negated = ("comparison-negated",)
    assert project.mutate(operators=negated, cache=True).statuses == {"Survived"}
    project.write({"test_c.py": "import log\n\ndef test_empty():\n    assert not log.SEEN\n"})
    assert project.mutate(operators=negated, cache=True).verdict("if bad") == "Killed"
