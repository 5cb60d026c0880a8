"""A tiny project on which checks run in the test's own process, which is quicker."""

import textwrap

from small_trees import committed, contents, write

from refute.checks.gates.options import Options
from refute.core.context import Progress
from refute.run.checks import run_checks


def laid_out(root, files):
    """Text is dedented, and a file that starts with `#!` can be run."""
    write(root, {name: textwrap.dedent(text).lstrip("\n") for name, text in files.items()})
    for name in files:
        if (root / name).read_bytes().startswith(b"#!"):
            (root / name).chmod(0o755)
    return root


def project(root, files):
    return committed(laid_out(root, files), {})


def gates(root, python=None, **options):
    """The result of `refute gates`, which must leave the tree as it was."""

    def tree():
        return {path: data for path, data in contents(root).items() if ".refute" not in path.parts}

    before = tree()
    [result] = run_checks(root, {"gates": Options(**options)}, python, Progress()).checks
    print(*result.summary, *(finding.message for finding in result.findings), sep="\n")
    assert tree() == before
    return result


def controls(result):
    return {each["name"]: each["result"] for each in result.measurements["controls"]}


def found(result):
    return sorted((each.rule, each.path, each.line) for each in result.findings)
