"""Following a command to its tools. Where it can, the real program says what is right."""

import os
import random
import shlex
import subprocess
import textwrap

import pytest

from refute.pipeline.follow import follow_ci, follow_command
from refute.pipeline.model import Kind


def write(root, files):
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n").replace("→", "\t"))
        path.chmod(0o755)
    return root


def seen(trail):
    return [
        (
            f"{call.place.path}:{call.place.line}",
            call.folder,
            shlex.join([call.tool, *call.arguments]),
        )
        for call in trail.calls
    ]


def really_called(root, command):
    """The folder and the words of each call, as tools that only record them saw it."""
    log, tools = root.parent / "log", root.parent / "tools"
    record = f'#!/bin/sh\n(IFS="|"; echo "$PWD|${{0##*/}}|$*") >> {shlex.quote(str(log))}\n'
    write(tools, dict.fromkeys(("pytest", "ruff", "mypy"), record))
    env = {"PATH": f"{tools}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-c", command], cwd=root, env=env, check=True)
    lines = [line.removesuffix("|").split("|") for line in log.read_text().splitlines()]
    return [(os.path.relpath(folder, root), *words) for folder, *words in lines]


SCRIPTS = {
    "ci/run.sh": """
        #!/usr/bin/env bash
        set -e
        HERE="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
        cd "$HERE/.."
        . ci/lib.sh
        flags=(-q "--deselect=a b")
        step ruff check "${TARGET:-src}"
        (cd web && env A=1 timeout 9 pytest "${flags[@]}" "$@" 2>&1 | cat)
        for each in one two; do mypy $each; done
        case "$1" in
            -x) make -C web types EXTRA=--strict ;;
            *) pytest never ;;
        esac
    """,
    "ci/lib.sh": 'step() { echo "$1"; "$@"; }\n',
    "web/Makefile": """
        include tools.mk
        NAMES := a b
        ifdef NEVER
        NAMES := c
        endif
        define checked
        @ruff format --check $(1)
        endef
        types: lint-x
        →@$(MYPY) $(EXTRA) \\
        →  $(addsuffix .py,$(NAMES))
        lint-%:
        →$(call checked,$*)
    """,
    "web/tools.mk": "MYPY ?= mypy\n",
}


def test_the_calls_found_are_those_that_bash_and_make_really_make(tmp_path):
    root = write(tmp_path / "a project", SCRIPTS)
    trail = follow_command(root, ["ci/run.sh", "-x"])
    found = [(call.folder, call.tool, *call.arguments) for call in trail.calls]
    assert found == really_called(root, "ci/run.sh -x")
    assert [place for place, _, _ in seen(trail)] == [
        *("ci/run.sh:7", "ci/run.sh:8", "ci/run.sh:9", "ci/run.sh:9"),
        *("web/Makefile:13", "web/Makefile:10"),
    ]
    assert trail.gaps == ()
    assert [(place.path, place.line) for place in trail.calls[-1].via] == [("ci/run.sh", 11)]


def test_words_are_split_and_unquoted_as_bash_does(tmp_path):
    pieces = [
        "a",
        "'b c'",
        '"d  e"',
        "$V.",
        '"$V"',
        '" $V $E"',
        "${E:-f}",
        "${E}",
        "é",
        '"\\""',
    ]
    chance = random.Random(7)
    lines = [
        "pytest x " + " ".join("".join(chance.choices(pieces, k=2)) + "z" for _ in range(3))
        for _ in range(60)
    ]
    root = write(tmp_path / "p", {"t.sh": "\n".join(["V='v w'", "E=", *lines])})
    found = [(".", "pytest", *call.arguments) for call in follow_command(root, "sh t.sh").calls]
    assert found == really_called(root, "bash t.sh")


@pytest.mark.parametrize(
    ("command", "tool", "kinds"),
    [
        ("uv run --group dev python -Im pytest -q", "pytest", {Kind.TEST}),
        (".venv/bin/pytest --cov=calc", "pytest", {Kind.TEST, Kind.COVERAGE}),
        ("poetry run coverage run --source a -m unittest", "unittest", {Kind.TEST, Kind.COVERAGE}),
        ("$PYTHON manage.py test", "manage.py", {Kind.TEST}),
        ("npx --yes tsc --noEmit", "tsc", {Kind.TYPES}),
        ("uvx ruff@0.5 format --check", "ruff", {Kind.FORMAT}),
        ("bash -eo pipefail -c 'cargo +nightly clippy'", "cargo", {Kind.LINT}),
        ("git ls-files | xargs -n 1 shellcheck", "shellcheck", {Kind.LINT}),
        ("gitleaks detect", "gitleaks", {Kind.SECRETS}),
    ],
)
def test_a_tool_is_recognised_through_its_wrappers(tmp_path, command, tool, kinds):
    [call] = follow_command(tmp_path, command).calls
    assert (call.tool, call.kinds) == (tool, kinds)


@pytest.mark.parametrize(
    "command", ["pip install pytest", "pytest --version", "command -v mypy", "echo ruff check"]
)
def test_naming_a_tool_is_not_calling_it(tmp_path, command):
    assert follow_command(tmp_path, command).calls == ()


RUNNERS = {
    "tox.ini": """
        [tox]
        envlist = py{311,312}, lint
        [testenv]
        commands =
            py311: mypy src
            {envpython} -m pytest \\
                {posargs:tests}
        [testenv:lint]
        changedir = {toxinidir}/src
        commands = pre-commit run -a
    """,
    "new/tox.toml": """
        env_list = ["a"]
        [env_run_base]
        commands = [
            ["ruff", "check"],
            ["pytest", { replace = "posargs", default = ["t"], extend = true }],
        ]
    """,
    ".pre-commit-config.yaml": """
        repos:
          - repo: https://example.invalid/ruff-pre-commit
            hooks:
              - id: ruff
                args: [--fix]
              - id: mypy
                stages: [manual]
    """,
    "noxfile.py": """
        import nox
        PATHS = ["a", "b"]
        nox.options.sessions = ["lint"]
        @nox.session
        def lint(session):
            session.run("flake8", *PATHS, *session.posargs)
        @nox.session(python=["3.12"])
        def tests(session):
            session.chdir("src")
            session.run("pytest")
    """,
    "package.json": """
        {"scripts": {
          "pretest": "run-s lint:*",
          "lint:js": "eslint .",
          "test": "jest"
        }}
    """,
}


@pytest.mark.parametrize(
    ("command", "calls"),
    [
        (
            "tox",
            [
                ("tox.ini:5", ".", "mypy src"),
                ("tox.ini:6", ".", "pytest tests"),
                (".pre-commit-config.yaml:4", ".", "ruff check --fix"),
            ],
        ),
        ("tox -e py312 -- -x", [("tox.ini:6", ".", "pytest -x")]),
        (
            "tox -c new/tox.toml",
            [("new/tox.toml:4", "new", "ruff check"), ("new/tox.toml:5", "new", "pytest t")],
        ),
        ("pre-commit run mypy --hook-stage manual", [(".pre-commit-config.yaml:6", ".", "mypy")]),
        ("nox", [("noxfile.py:6", ".", "flake8 a b")]),
        ("nox -s tests-3.12", [("noxfile.py:10", "src", "pytest")]),
        (
            "npm test -- --ci",
            [("package.json:3", ".", "eslint ."), ("package.json:4", ".", "jest --ci")],
        ),
        ("yarn tsc -p .", [(":1", ".", "tsc -p .")]),
    ],
)
def test_each_runner_is_followed_to_its_lines(tmp_path, command, calls):
    trail = follow_command(write(tmp_path, RUNNERS), command)
    assert (seen(trail), trail.gaps) == (calls, ())


def test_ci_files_are_followed(tmp_path):
    files = {
        ".github/workflows/ci.yml": """
            jobs:
              a:
                strategy: {matrix: {tool: [mypy, pylint]}}
                steps:
                  - run: |
                      echo ${{ github.sha }}
                      ${{ matrix.tool }} .
                    working-directory: src
                  - uses: ./own
        """,
        "own/action.yml": "runs:\n  steps:\n    - run: >\n        pytest\n        -q\n",
        ".gitlab-ci.yml": """
            include: {local: /more.yml}
            job:
              extends: .base
              script:
                - !reference [.base, script]
                - pytest $WHERE
        """,
        "more.yml": ".base:\n  variables: {WHERE: t}\n  before_script: [cd src]\n  script: mypy\n",
    }
    write(tmp_path, files)
    assert seen(follow_ci(tmp_path, ".github/workflows/ci.yml")) == [
        (".github/workflows/ci.yml:7", "src", "mypy ."),
        (".github/workflows/ci.yml:7", "src", "pylint ."),
        ("own/action.yml:4", ".", "pytest -q"),
    ]
    assert seen(follow_ci(tmp_path, ".gitlab-ci.yml")) == [
        ("more.yml:4", "src", "mypy"),
        (".gitlab-ci.yml:6", "src", "pytest t"),
    ]


def test_what_cannot_be_followed_is_named_and_the_rest_goes_on(tmp_path):
    files = {
        "ci.sh": '$TOOL src\n./gone.sh\npython check.py\nmake all\n./bad.sh\n./ci.sh "$@"\nmypy\n',
        "check.py": "",
        "bad.sh": "true\nif then fi (\n",
    }
    trail = follow_command(write(tmp_path, files), "./ci.sh")
    places = {(gap.place.path, gap.place.line) for gap in trail.gaps}
    assert places >= {("ci.sh", 1), ("ci.sh", 2), ("ci.sh", 3), ("ci.sh", 4), ("bad.sh", 2)}
    assert {call.tool for call in trail.calls} == {"mypy"}


@pytest.mark.parametrize(
    ("line", "conditional"),
    [
        ('if [ -z "$CI" ]; then exit 0; fi', True),
        ("git diff --quiet && exit 0", True),
        ("cd . || exit 1", False),
    ],
)
def test_what_follows_an_early_success_may_not_run(tmp_path, line, conditional):
    write(tmp_path, {"ci.sh": f"#!/bin/sh\n{line}\nmypy src\n"})
    calls = follow_command(tmp_path, "./ci.sh").calls
    assert [call.conditional for call in calls if call.tool == "mypy"] == [conditional]
