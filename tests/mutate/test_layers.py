import subprocess

from support.oracle import Oracle

CALC = """
    def both(n):
        return n * 2

    def unit(n):
        return n + 3

    def law(n):
        return n + 4
"""
UNIT = """
    import calc

    def test_both():
        assert calc.both(5) == 10

    def test_unit():
        assert calc.unit(1) == 4
        calc.law(1)
"""


def plain_pytest(project, run, arguments):
    """The lines whose mutants plain pytest catches, given these arguments."""
    oracle = Oracle(project.root, project.python, project.variables)
    oracle.pytest_args = arguments
    return {each["text"].strip() for each in run.mutants if oracle.catches(each["path"], each)}


def alone(run, layer):
    return {each["text"].strip() for each in run.mutants if layer in each["killedByLayers"]}


def figures(run):
    layers = run.measurements["layers"]
    return {name: (each["tests"], each["alone"], each["only"]) for name, each in layers.items()}


def test_folders_and_hypothesis_are_the_default_layers_and_kill_what_plain_pytest_does(
    make_project,
):
    laws = """
        import calc
        from hypothesis import Phase, given, settings, strategies

        @settings(max_examples=5, deadline=None, database=None, phases=[Phase.generate])
        @given(strategies.integers(2, 9))
        def test_laws(n):
            assert calc.both(n) > n
            assert calc.law(n) > n
            assert isinstance(calc.unit(n), int)
    """
    files = {"calc.py": CALC, "tests/unit/test_unit.py": UNIT, "tests/laws/test_laws.py": laws}
    project = make_project(files, needs=["hypothesis"])
    # This leaves Hypothesis compiled, which each later run would otherwise do anew.
    warm_up = [project.python, "-m", "pytest", "-q"]
    subprocess.run(warm_up, cwd=project.root, env=project.variables, check=True)
    run = project.mutate("--by-layer", "-j1")
    assert figures(run) == {"tests/unit": (2, 2, 1), "Hypothesis": (1, 2, 1)}
    assert alone(run, "tests/unit") == plain_pytest(project, run, ["tests/unit"])
    assert alone(run, "Hypothesis") == plain_pytest(project, run, ["-m", "hypothesis"])
    assert "tests/unit      2      2 (66%)              1" in run.stdout
    assert run.status == 0


def test_configured_layers_keep_the_users_own_selection_and_one_that_fails_alone_is_unverified(
    make_project,
):
    more = """
        import sys, calc, pytest

        @pytest.mark.quick
        def test_quick():
            assert calc.unit(2) == 5

        @pytest.mark.quick
        @pytest.mark.never
        def test_never():
            assert calc.both(5) == 10
    """
    config = """
        [mutate.layers]
        quick = { marker = "quick" }
        needy = { paths = ["tests/*needy.py"] }
        empty = { paths = ["nowhere"] }
    """
    project = make_project(
        {
            "calc.py": CALC,
            "tests/test_a.py": UNIT,
            "tests/test_more.py": more,
            "tests/test_needy.py": "import sys\ndef test_it():\n    sys.modules['test_a']\n",
            "pytest.ini": "[pytest]\naddopts = -m 'not never'\nmarkers =\n  quick\n  never\n",
            "refute.toml": config,
        }
    )
    run = project.mutate("--by-layer", "-j1", "--", "tests")
    assert figures(run) == {"quick": (1, 1, None), "needy": (None,) * 3, "empty": (None,) * 3}
    assert alone(run, "quick") == plain_pytest(project, run, ["-m", "quick and not never"])
    problems = [each for each in run.findings if each["rule"] == "layer-unmeasured"]
    assert [each["outcome"] for each in problems] == ["unverified"] * 2
    assert problems[0]["next"].endswith("-m pytest tests/test_needy.py")
