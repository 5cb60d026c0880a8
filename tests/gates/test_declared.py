import shlex
import sys
import venv

import pytest
from support.checked import controls, found, gates, laid_out, project

from refute.core.config import load_config
from refute.core.errors import UsageError
from refute.core.outcome import Outcome

pytestmark = pytest.mark.usefixtures("users_shell")
BAD = 'file = "notes.txt", append = "BAD"'


def rules(result):
    """By the name of the gate, with which each message starts."""
    return {each.message.split("`")[1]: each.rule for each in result.findings}


def test_a_gate_that_fails_on_its_control_holds(tmp_path):
    config = f"""
        [gates.scan]
        run = "./scan.sh"
        [[gates.scan.controls]]
        name = "a bad word"
        file = "notes.txt"
        append = "BAD"
        expect = 'notes.txt:\\d+:BAD'
        defence = {{ file = "scan.sh", find = "-n BAD", replace = "-n ABSENT" }}
        [gates.other]
        run = "false"
        controls = [{{ {BAD} }}]
    """
    script = "#!/bin/sh\n! grep -H -n BAD notes.txt && echo fine > /dev/stderr\n"
    root = project(tmp_path / "é p", {"refute.toml": config, "scan.sh": script, "notes.txt": "x\n"})
    result = gates(root, only=("scan",))
    assert result.outcome is Outcome.HELD
    assert result.measurements["controls"][0]["passes_without_defence"] is True
    assert "other: not run, since it was not asked for." in result.summary
    assert "A control proves one bad case, not the whole rule." in result.summary


def test_each_way_in_which_a_control_fails_has_its_rule(tmp_path):
    config = f"""
        [gates.blind]
        run = "! grep bad notes.txt"
        controls = [{{ {BAD} }}]
        [gates.reason]
        run = "! grep BAD notes.txt"
        controls = [{{ {BAD}, expect = "forbidden word" }}]
        [gates.literal]
        run = "! grep BAD notes.txt || ! echo 'f(1) + 2'"
        controls = [{{ {BAD}, expect = "f(1) + 2" }}]
        [gates.loose]
        run = "echo scanning; ! grep BAD notes.txt"
        controls = [{{ {BAD}, expect = "scanning" }}]
        [gates.vacuous]
        run = "! grep BAD notes.txt && sh rule"
        controls = [{{ {BAD}, defence = {{ file = "rule", find = "test 1", replace = ":" }} }}]
        [gates.broken]
        run = "! grep BAD notes.txt && sh rule"
        controls = [{{ {BAD}, defence = {{ file = "rule", find = "test 1", replace = "if" }} }}]
        [gates.stale]
        run = "true"
        controls = [{{ file = "notes.txt", find = "gone", replace = "" }}]
        [gates.toolless]
        run = "! no-such-scanner notes.txt 2> /dev/null"
        controls = [{{ {BAD} }}]
        [gates.handler]
        run = "! grep BAD notes.txt || no-such-reporter"
        controls = [{{ {BAD} }}]
    """
    root = project(tmp_path, {"refute.toml": config, "notes.txt": "x\n", "rule": "test 1\n"})
    result = gates(root)
    assert rules(result) == {
        "blind": "gate-cannot-fail",
        "reason": "control-wrong-reason",
        "loose": "control-expect-loose",
        "vacuous": "control-vacuous",
        "broken": "gate-not-run",
        "stale": "gate-not-run",
        "toolless": "gate-not-run",
        "handler": "gate-not-run",
    }
    assert ("gate-cannot-fail", "refute.toml", 3) in found(result)


def test_what_could_not_run_is_unverified_and_what_is_red_is_refuted(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "correct horse")
    config = """
        [gates]
        piped.run = "false | cat"
        missing.run = "no-such-checker"
        made.run = "make -s check"
        plugin.run = "git no-such-plugin"
        shell.run = "sh no-such-script"
        python.run = "python3 no-such-script"
        hangs = { run = "sleep 600", timeout = 0.2 }
        bare.run = "true"
        needy.run = 'test -n "$SHOP_TOKEN"'
        given = { run = 'test "$A $SHOP_TOKEN" = "1 correct horse"', env.A = "1", pass_env = ["SHOP_*"] }
        leaky = { run = 'echo "$SHOP_TOKEN"; false', pass_env = ["SHOP_TOKEN"] }
    """  # noqa: E501
    files = {"refute.toml": config, "Makefile": "check:\n\tno-such-checker\n"}
    result = gates(project(tmp_path, files))
    assert rules(result) == {
        **dict.fromkeys(("piped", "leaky"), "gate-failed"),
        **dict.fromkeys(("missing", "made", "hangs", "needy"), "gate-not-run"),
        **dict.fromkeys(("plugin", "shell", "python"), "gate-not-run"),
        **dict.fromkeys(("bare", "given"), "gate-unproven"),
    }
    assert (result.selected, result.completed) == (11, 4)
    assert "correct horse" not in "".join(each.message for each in result.findings)


def test_a_green_gate_with_too_few_tests_is_refuted(tmp_path):
    config = """
        [gates]
        skipped.run = "echo '2 skipped in 0.01s'"
        allowed = { run = "echo 'no tests ran in 0.01s'", min_tests = 0 }
        few = { run = "cp kept.txt out.xml", junit = "*.xml", min_tests = 2 }
        enough = { run = "cp kept.txt out.xml", min_tests = 1 }
        yesterday = { run = "true", junit = "old.xml" }
        imports.run = "echo '3 tests collected in 0.01s'"
        tests.run = "echo '3 tests collected in 0.01s'"
    """
    xml = '<testsuite tests="9"><testcase/><testcase><skipped/></testcase></testsuite>'
    result = gates(project(tmp_path, {"refute.toml": config, "kept.txt": xml, "old.xml": xml}))
    counted = {
        each.message.split("`")[1]: each.rule
        for each in result.findings
        if each.rule != "gate-unproven"
    }
    assert counted == {
        "skipped": "gate-no-tests",
        "tests": "gate-no-tests",
        "few": "gate-too-few-tests",
        "yesterday": "gate-not-run",
    }


def test_tests_whose_summary_is_hidden_are_not_taken_for_none(tmp_path):
    config = """
        [gates]
        hidden.run = "export PATH=.:$PATH; pytest '3 passed' > log; pytest '1 deselected'"
        shown.run = "export PATH=.:$PATH; pytest '3 skipped'; pytest '1 deselected'"
    """
    files = {"refute.toml": config, "pytest": '#!/bin/sh\necho "$1 in 0.01s"\n'}
    findings = gates(project(tmp_path, files)).findings
    assert {(each.line, each.rule) for each in findings if each.rule != "gate-unproven"} == {
        (2, "gate-not-run"),
        (3, "gate-no-tests"),
    }


def test_git_sees_a_fault_as_the_gate_needs_but_a_clean_tree_check_masks_nothing(tmp_path):
    config = f"""
        [gates.tracked]
        run = "! git grep BAD HEAD -- '*.txt'"
        controls = [{{ name = "committed", file = "new/file.txt", append = "BAD" }}]
        [gates.hook]
        run = "! git diff --cached | grep '^+BAD'"
        controls = [{{ name = "staged", {BAD} }}]
        [gates.masked]
        run = "grep BAD notes.txt; git diff --exit-code"
        controls = [{{ name = "only dirty", {BAD}, expect = "BAD" }}]
    """
    result = gates(project(tmp_path, {"refute.toml": config, "notes.txt": "x\n"}))
    assert controls(result) == {
        "committed": "caught",
        "staged": "caught",
        "only dirty": "got through",
    }


def test_runs_overlap_and_a_collision_is_neither_a_failure_nor_a_catch(tmp_path):
    # Each run waits for the other, so both gates pass only if they run at once.
    (tmp_path / "shared").mkdir()
    meet = f"cd {shlex.quote(str(tmp_path))}/shared; touch %s; until [ -e %s ]; do sleep 0.01; done"
    config = f"""
        [gates]
        one = {{ run = "{meet % ("a", "b")}", timeout = 120 }}
        two = {{ run = "{meet % ("b", "a")}; ! mkdir first 2> /dev/null", timeout = 120 }}
    """
    result = gates(project(tmp_path / "project", {"refute.toml": config}), jobs=2)
    assert rules(result) == {"one": "gate-unproven", "two": "gate-unproven"}
    assert any("passed alone" in line for line in result.summary)


def test_installed_tools_work_on_the_copy_and_leave_the_originals_alone(tmp_path):
    config = """
        [gates.python]
        run = ". .venv/bin/activate; cd /; tool && touch $VIRTUAL_ENV/bin/new"
        controls = [{ file = "src/shop.py", find = "1", replace = "2", expect = "Assertion" }]
        [gates.direct]
        run = ".venv/bin/tool"
        controls = [{ file = "src/shop.py", find = "1", replace = "3", expect = "Assertion" }]
        [gates.node]
        run = "node_modules/.bin/tool && rm -r node_modules/*"
        controls = [{ file = "packages/own/ok", delete = true }]
    """
    files = {"refute.toml": config, ".gitignore": ".venv\nnode_modules\n"}
    root = project(tmp_path, files | {"src/shop.py": "N = 1\n", "packages/own/ok": "x"})
    venv.create(root / ".venv", symlinks=True)
    site = "lib/python{}.{}/site-packages".format(*sys.version_info)
    installed = {
        f".venv/{site}/shop.pth": f"{root}/src\n",
        ".venv/bin/tool": f"#!{root}/.venv/bin/python\nimport shop\nassert shop.N == 1\n",
        "node_modules/tool/run": "#!/bin/sh\ntest -e node_modules/@shop/own/ok\n",
    }
    laid_out(root, installed)
    for link, target in ((".bin/tool", "../tool/run"), ("@shop/own", "../../packages/own")):
        (root / "node_modules" / link).parent.mkdir()
        (root / "node_modules" / link).symlink_to(target)
    assert gates(root).outcome is Outcome.HELD


def test_a_script_that_goes_back_to_the_original_is_not_accused(tmp_path):
    config = f'[gates.scan]\nrun = "sh scan.sh"\ncontrols = [{{ {BAD} }}]\n'
    script = f"! grep BAD {tmp_path}/notes.txt\n"
    root = project(tmp_path, {"refute.toml": config, "scan.sh": script, "notes.txt": "x\n"})
    assert rules(gates(root)) == {"scan": "gate-not-run"}


def test_a_command_keeps_its_accents_in_an_ascii_locale(make_project):
    config = """
        [gates.a]
        run = "! grep é notes.txt"
        controls = [{ file = "notes.txt", append = "é" }]
    """
    shop = make_project({"refute.toml": config, "notes.txt": "x\n"})
    shop.variables |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert shop.refute("gates").returncode == 0


def test_nothing_declared_is_unverified_and_an_unknown_gate_is_a_wrong_call(tmp_path):
    assert gates(tmp_path).outcome is Outcome.UNVERIFIED
    with pytest.raises(UsageError, match="no gate `lint`"):
        gates(tmp_path, only=("lint",))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("timout = 5", "refute.toml:3: unknown key `gates.a.timout`. Did you mean `timeout`?"),
        ("timeout = inf", "refute.toml:3: `gates.a.timeout` must be"),
        ('junit = "../r.xml"', "`junit` must be inside the project"),
        (f'controls = [{{ {BAD}, expct = "x" }}]', "Did you mean `expect`?"),
        (f'controls = [{{ {BAD}, expect = "(" }}]', "not a regular expression"),
        (f'controls = [{{ {BAD}, expect = "a|" }}]', "would match anything"),
        (f'controls = [{{ {BAD}, name = "n" }}, {{ {BAD}, name = "n" }}]', "are named `n`"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, line, said):
    laid_out(tmp_path, {"refute.toml": f'[gates.a]\nrun = "true"\n{line}\n'})
    with pytest.raises(UsageError) as raised:
        load_config(tmp_path)
    assert said in str(raised.value)
