"""Shrinking, arranging, the clean checkout and the configuration, with no run of pytest."""

import random

import pytest
from small_trees import committed, write

from refute.checks.suite import arrange, stranger
from refute.checks.suite.generated import Generated
from refute.checks.suite.runs import Ties
from refute.checks.suite.shrink import shrink
from refute.checks.suite.skips import is_listed
from refute.core.config import load_config
from refute.core.errors import UsageError

TESTS = tuple(f"{file}.py::{scope}t{n}" for file in "abc" for scope in ("", "C::") for n in "123")


@pytest.mark.parametrize("seed", range(30))
def test_what_shrinking_leaves_is_1_minimal_even_where_one_item_undoes_another(seed):
    dice = random.Random(seed)
    items = range(dice.randint(5, 60))
    *needed, cleaner, spoiler = dice.sample(items, dice.randint(3, 5))

    def has_effect(part):
        return set(needed) <= set(part) and (cleaner not in part or spoiler in part)

    kept, minimal = shrink(items, has_effect)
    assert minimal
    assert has_effect(kept)
    assert not any(has_effect(set(kept) - {item}) for item in kept)


def test_shrinking_that_is_cut_short_does_not_claim_to_be_minimal():
    assert shrink(range(50), lambda part: len(part) == 50, most=10) == (tuple(range(50)), False)


def test_a_shuffle_follows_its_seed_and_keeps_each_file_together():
    one, same, other = (arrange.shuffled(TESTS, Ties(), seed) for seed in (1, 1, 2))
    assert one == same != other
    assert sorted(one) == sorted(TESTS)
    assert [len({test[0] for test in one[at : at + 6]}) for at in (0, 6, 12)] == [1, 1, 1]


def test_shares_keep_together_what_the_project_has_tied():
    ties = Ties(frozenset(TESTS[:1]), dict.fromkeys(TESTS[6:8], "db"))
    shares = arrange.shares(TESTS, ties)
    assert sorted(shares[0] + shares[1]) == sorted(TESTS)
    for tied in (TESTS[:6], TESTS[6:8]):
        assert any(set(tied) <= set(share) for share in shares)
    assert arrange.shares(TESTS, Ties(split_by="loadfile"))[1] == TESTS[6:12]


@pytest.mark.parametrize(
    "name", ["a.py::C::t[1]", "./a.py::C::t", "C::t", "t", "a.py", "C", "t[2]"]
)
def test_a_skip_is_listed_only_by_its_own_name(name):
    assert is_listed("a.py::C::t[1]", [name]) is (name not in ("a.py", "C", "t[2]"))


def test_a_clean_checkout_keeps_what_the_build_makes_and_what_is_declared(
    tmp_path, tmp_path_factory
):
    tracked = {
        "pyproject.toml": "[project]\n[tool.hatch]\nbuild.artifacts = ['*.mo']",
        "setup.py": "make('app/_table.py'); read('README.md')",
        ".gitignore": "_table.py\n*.cfg\n*.c",
        "app/fast.pyx": "",
    }
    kept = ["app/de.mo", "app/_table.py", "app/fast.c", "app/fast.abi3.so", "app.egg-info/PKG-INFO"]
    kept += ["keys/dev.pem", ".venv/pyvenv.cfg"]
    gone = ["README.md", "app/other.c", "keys/notes", "local.cfg"]
    write(committed(tmp_path, tracked), [*kept[:-1], *gone, "data/deep/a", "data/b"])
    (tmp_path / "logs").mkdir()
    (tmp_path / ".venv").symlink_to(write(tmp_path_factory.mktemp("env"), ["pyvenv.cfg"]))
    paths = stranger.untracked(tmp_path, tmp_path, ["keys/*.pem"], Generated(tmp_path))
    assert sorted(paths) == sorted([*gone, "data", "logs"])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[suite]\nrepeat = 3", "refute.toml:2: .*Did you mean `repeats`"),
        ("[suite]\nrepeats = 1", "refute.toml:2: .*greater than or equal to 2"),
        ("[suite]\nvariables = ['A=1']", "names, without values"),
        ("\n[[suite.stubs]]\nrun = 'x'", "refute.toml:2: .*has no `replace`"),
        ("[[suite.stubs]]\nrun = 'x'\nreplace = '../cp'", "within the project"),
        ("[[suite.stubs]]\nrun = 'x'\nreplace = '/bin/cp'", "within the project"),
        ("[[suite.stubs]]\nrun = 'x'\nreplace = 'git push'", "no arguments"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cause(tmp_path, text, said):
    with pytest.raises(UsageError, match=said):
        load_config(write(tmp_path, {"refute.toml": text}))
