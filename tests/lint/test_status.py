"""Whether a check's failure gets out of a script. Bash says what is right."""

import random
import subprocess

import pytest
from support.linting import assert_as_marked, lay_out, linted

LOST = [
    "pytest\necho done",
    "set -e\npytest || :",
    "set -e\n(pytest || exit 1) | tee log",
    "set -e\npytest | tee log\ncat log",
    "set -e\npytest || exit 0",
    "set -e\npytest || { echo failed >&2; }",
    "set -e\npytest && echo ok || echo failed",
    "set -e\npytest && echo ok\necho done",
    "set -e\n! pytest\necho done",
    "set -e\nset +e\npytest\nset -e",
    "set -e\nif pytest; then echo ok; else echo failed; fi",
    "set -e\nif ! pytest; then echo failed; fi",
    "set -e\npytest &\nwait",
    "set -e\n(pytest; echo done) || exit 1",
    "set -e\nall() { pytest; echo done; }\nall && echo ok",
    'set -e\nwarn() { echo "$@"; }\npytest || warn failed',
    'set -e\nrun() { "$@"; }\nrun pytest || true',
    "set -e\ncd . && pytest 2>&1 | tee log",
    "set -eo pipefail\nset +o pipefail\npytest | cat",
    "set -eo pipefail\npytest | cat || true",
    "set -e\nif pytest | tail -1; then exit 0; fi\nexit 1",
    'set -e\nlast=$(pytest | tail -1)\necho "$last"',
    'pytest\necho "status $?"',
    "for each in bad good; do pytest $each; done",
    "set -e\nsh -c 'pytest; echo done'",
    "set -e\nfind . -maxdepth 0 -exec pytest {} \\;",
    "set -e\npytest | tee log\necho done\nexit ${PIPESTATUS[0]}",
    'set -e\npytest | while read line; do echo "$line"; done',
    "set -e\npytest | xargs echo",
    "set -e\nif ! pytest; then echo failed; exit 0; fi",
    "set -e\nGITHUB_STEP_SUMMARY=s\npytest || echo failed >> $GITHUB_STEP_SUMMARY",
]
KEPT = [
    "pytest",
    "pytest\nexit $?",
    "pytest\nexit",
    "pytest\nstatus=$?\necho done\nexit $status",
    "pytest\nif [ $? -ne 0 ]; then exit 1; fi\necho done",
    "pytest\ncase $? in 0) ;; *) exit 1;; esac",
    "pytest || exit 1\necho done",
    "pytest && echo ok",
    'die() { echo "$@"; exit 1; }\npytest || die failed\necho done',
    "trap 'exit 1' ERR\npytest\necho done",
    "set -o errexit\nfor each in bad good; do pytest $each; done",
    "for each in bad good; do pytest $each || bad=1; done\nexit ${bad:-0}",
    "set -e\nif ! pytest; then echo failed; exit 1; fi",
    "set -e\npytest &\nwait $!",
    "set -e\n(cd . && pytest)\necho done",
    "set -e\nall() { pytest; echo done; }\nall\necho ok",
    "set -e\npytest | tee log\nexit ${PIPESTATUS[0]}",
    "set -e\npytest | tee log\ngrep -q passed log",
    "set -e\npytest | grep -q passed",
    "set -e\npytest > log || true\ngrep -q passed log",
    'set -e\nout=$(pytest || true)\n[ "$out" = passed ]',
    "set -e\npytest || true\npytest --lf",
    "set -e\npytest || pytest",
    "set -e\necho x | pytest",
    "set -e\npytest || echo failed > marker\ntest ! -f marker",
    "set -e\nset -o pipefail\npytest | tail -1",
    "if true; then exec pytest; fi\necho other",
    "pytest && exit 0\necho failed\nexit 1",
    'for n in 1 2; do pytest && ok=1 && break; done\n[ -n "$ok" ]',
    "judge() { [ $? = 0 ] || exit 1; }\npytest\njudge\necho done",
    "pytest --junitxml=r.xml || true\ngrep -q 'failures=.0' r.xml",
    "set -e\nfind . -maxdepth 0 -exec pytest {} +",
    "pytest | tee log\ncase ${PIPESTATUS[0]} in 0) ;; *) exit 1;; esac",
    "judge() { exit ${PIPESTATUS[0]}; }\npytest | tee log\njudge",
    "if pytest | tee log; then exit ${PIPESTATUS[0]}; fi",
    "if pytest; then exit 0; fi\nexit 1",
]
PIECES = [
    *("{} || true", "{} | cat", "{} && echo ok", "{}\necho on", "( {}\n)", "{{ {}\n}}"),
    *("if true; then {}\nfi", "echo a && {}", "{} || exit 1", "{} || false", "echo a | {}"),
    *("f{n}() {{ {}\n}}\nf{n}", "case a in a) {}\n;; esac", "{} 2>&1"),
]


@pytest.fixture(scope="module")
def really_fails(tmp_path_factory):
    tools = lay_out(tmp_path_factory.mktemp("tools"), {"pytest": '#!/bin/sh\n[ "$1" = good ]\n'})
    (tools / "pytest").chmod(0o755)

    def run(script):
        env = {"PATH": f"{tools}:/usr/bin:/bin"}
        folder = tmp_path_factory.mktemp("run")
        return subprocess.call(["bash", "-c", script], cwd=folder, env=env) != 0

    return run


def accused(root, scripts):
    result = linted(lay_out(root, {f"{index}.sh": text for index, text in enumerate(scripts)}))
    assert result.completed == len(scripts)
    return {scripts[int(each.path.removesuffix(".sh"))] for each in result.findings}


def test_a_script_is_accused_just_when_bash_loses_the_failure(tmp_path, really_fails):
    assert [script for script in LOST + KEPT if really_fails(script)] == KEPT
    assert accused(tmp_path, LOST + KEPT) == set(LOST)


def test_no_generated_script_that_keeps_the_failure_is_accused(tmp_path, really_fails):
    chance, scripts = random.Random(11), []
    for _ in range(250):
        text = "pytest"
        for depth in range(chance.randint(1, 4)):
            text = chance.choice(PIECES).format(text, n=depth)
        scripts.append(chance.choice(["", "set -e\n", "set -eo pipefail\n"]) + text)
    failing = set(filter(really_fails, scripts))
    found = accused(tmp_path, scripts)
    assert found & failing == set()
    assert len(found) > 0.8 * len(set(scripts) - failing)


def test_each_format_runs_its_shell_with_its_own_options(tmp_path):
    files = {
        "Makefile": """
            PY := uv run python
            a:
            →-$(PY) -m mypy src <-- check-status-discarded
            →-rm -f old
            →@for d in x y; do pytest $$d; done <-- check-status-discarded
            →@for d in x y; do pytest $$d || exit 1; done
            →cd sub; \\
            →pytest; cd .. <-- check-status-discarded
            →$(MAKE) b | tee log <-- pipe-masks-check
            →$(MAKE) c | tee log
            b:
            →flake8 --exit-zero <-- check-status-discarded
            →-ruff check --fix
            c:
            →echo pytest
        """,
        "strict/Makefile": (
            "SHELL := bash\n.SHELLFLAGS := -eo pipefail -c\ninclude $(wildcard *.mk)\n"
        ),
        "strict/part.mk": "a:\n→pytest | tee log; echo done\n",
        "one/Makefile": ".ONESHELL:\na:\n→pytest <-- check-status-discarded\n→echo done\n",
        ".github/workflows/ci.yml": """
            jobs:
              a:
                steps:
                  - run: |
                      make a
                      npm test | cat <-- pipe-masks-check
                      bash -eo pipefail lent.sh
                  - run: mypy
                    continue-on-error: true <-- check-status-discarded
                  - run: rm x
                    continue-on-error: true
                  - run: mypy
                    continue-on-error: ${{ matrix.experimental }}
                  - run: mypy
                    id: types
                    continue-on-error: true
                  - if: steps.types.outcome == 'failure'
                    run: exit 1
                  - shell: bash {0}
                    run: |
                      pytest <-- check-status-discarded
                      echo done
                  - shell: pwsh
                    run: pytest | Tee-Object log
              b:
                defaults: {run: {shell: bash}}
                steps:
                  - run: pytest | tee log
        """,
        ".gitlab-ci.yml": """
            .soft:
              allow_failure: true <-- check-status-discarded
            a:
              extends: .soft
              script: [pytest]
            b:
              script:
                - pytest | tee log
                - mypy || true <-- check-status-discarded
        """,
        "tox.ini": """
            [testenv]
            commands =
                - pytest <-- check-status-discarded
                - rm x
                bash -c "mypy | cat" <-- pipe-masks-check
            [testenv:soft]
            ignore_outcome = true <-- check-status-discarded
            commands = mypy
        """,
        "package.json": """
            {"scripts": {
              "test": "eslint .; jest", <-- check-status-discarded
              "all": "eslint . && jest"
            }}
        """,
        ".pre-commit-config.yaml": """
            repos:
              - repo: local
                hooks:
                  - id: types
                    entry: bash -c 'mypy . || true' <-- check-status-discarded
        """,
        "lent.sh": "pytest | tee log\necho done\n",
        "main.sh": '. "$(dirname "$0")/options.sh"\npytest | tee log\n. ./part.sh\n',
        "options.sh": "set -eo pipefail\n",
        "part.sh": "pytest | tee log\necho done\n",
        "own.sh": """
            uv run python tools/audit.py | tail <-- pipe-masks-check
            python tools/other.py | tail
        """,
        "refute.toml": '[lint]\nchecks = ["python tools/audit.py"]\n',
    }
    assert_as_marked(tmp_path, files)
