import pytest
from support.samples import SHOP, SHOP_OPERATORS


@pytest.fixture(scope="module")
def project(make_project):
    return make_project(SHOP | {"spare.py": "def spare(n):\n    return n - 4\n"})


@pytest.fixture(scope="module")
def run(project):
    return project.mutate(operators=SHOP_OPERATORS)


def follow(project, run, path):
    [finding] = [each for each in run.findings if each["path"] == path]
    program, *arguments = finding["next"].split()
    done = project.refute(*arguments)
    assert (program, done.returncode) == ("refute", 0)
    return done.stdout


def test_a_survivor_is_shown_with_its_diff_and_the_tests_that_ran_it(project, run):
    shown = follow(project, run, "shop.py")
    assert shown.startswith("shop.py:5 ")
    assert "    -  return total >= 50\n    +  return total > 50\n" in shown
    assert "test_shop.py::test_shipping" in shown
    assert "test_cost" not in shown


def test_untested_code_is_shown_with_what_would_go_unnoticed(project, run):
    shown = follow(project, run, "spare.py")
    assert "+  return n + 4" in shown
    assert "No test runs this code" in shown


def test_the_start_of_an_id_shows_a_kill_with_its_test(project, run):
    done = project.refute("show", run.mutant("price * count")["id"][:6])
    assert "Killed by test_shop.py::test_cost" in done.stdout


@pytest.mark.usefixtures("run")
def test_an_unknown_id_exits_2(project):
    done = project.refute("show", "zzzz")
    assert done.returncode == 2
    assert "zzzz" in done.stderr


def test_before_any_run_it_says_what_to_run(make_project):
    done = make_project(SHOP).refute("show", "abc")
    assert done.returncode == 2
    assert "refute mutate" in done.stderr


def test_it_says_when_the_file_has_changed_since(make_project):
    project = make_project(SHOP)
    identity = project.mutate().mutant("price * count")["id"]
    assert "has changed" not in project.refute("show", identity).stdout
    project.write({"shop.py": ""})
    assert "shop.py has changed" in project.refute("show", identity).stdout
