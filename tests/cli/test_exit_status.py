import pytest
from support.samples import SHOP

PINNED, OPEN = "--operator=arithmetic", "--operator=comparison-boundary"


def test_a_suite_that_notices_everything_exits_0_with_no_finding(make_project):
    files = {
        "calc.py": "def difference(a, b):\n    return a - b\n",
        "test_calc.py": "import calc\ndef test_it(): assert calc.difference(17, 5) == 12",
    }
    run = make_project(files).mutate(operators=())
    assert (run.status, run.report["outcome"], run.findings) == (0, "held", [])
    assert "mutate: held" in run.stdout


@pytest.mark.parametrize(
    ("more", "options", "status"),
    [
        pytest.param({}, [OPEN], 3, id="an unproven survivor is unverified"),
        pytest.param({}, [OPEN, "--fail-on=refuted"], 0, id="which can be forgiven"),
        pytest.param({"spare.py": "X = 3 + 4"}, [PINNED, OPEN], 1, id="refuted outranks it"),
        pytest.param({"spare.py": "X = 3 + 4"}, [PINNED, "--fail-on=refuted"], 1, id="refuted"),
        pytest.param({"test_shop.py": ""}, ["--fail-on=refuted"], 3, id="no run is not forgiven"),
        pytest.param({}, ["--operator=await-dropped"], 3, id="no mutant is not held"),
        pytest.param({"bad.py": "def ("}, [PINNED], 3, id="an unreadable file is not held"),
    ],
)
def test_the_status_follows_the_outcome(make_project, more, options, status):
    done = make_project(SHOP | more).refute("mutate", "--no-witnesses", *options)
    assert done.returncode == status


@pytest.mark.parametrize(
    "wrong",
    ["--no-such-option", "--operator=nonsense", "--jobs=0", "--python=nowhere", "absent.py", ".."],
)
def test_a_wrong_call_exits_2_and_names_what_is_wrong(make_project, wrong):
    done = make_project(SHOP).refute("mutate", wrong)
    assert (done.returncode, done.stdout) == (2, "")
    assert wrong.partition("=")[0] in done.stderr


def test_an_unknown_key_in_the_configuration_exits_2(make_project):
    done = make_project(SHOP | {"refute.toml": "[mutate]\njosb = 2"}).refute("mutate")
    assert done.returncode == 2
    assert "josb" in done.stderr


def test_a_reader_that_has_gone_changes_no_status(make_project):
    with make_project(SHOP).started("mutate", "--no-witnesses", OPEN) as process:
        process.stdout.close()
        assert "Broken" not in process.stderr.read()
        assert process.wait() == 3
