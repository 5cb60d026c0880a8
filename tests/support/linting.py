"""Running lint in this process, on a small committed project."""

import re
import textwrap

from small_trees import committed

from refute.checks.lint.options import Options
from refute.core.context import Progress
from refute.core.explanation import Executable, Link
from refute.run.checks import run_checks

_MARK = re.compile(r" *<-- ([a-z ,-]+)$", re.MULTILINE)


def lay_out(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content.target)
        elif isinstance(content, Executable):
            path.write_text(content.text, encoding="utf-8")
            path.chmod(0o755)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def linted(root):
    [result] = run_checks(root, {"lint": Options()}, None, Progress()).checks
    return result


def places(result):
    return sorted((each.path, each.line or 0, each.rule) for each in result.findings)


def unmarked(files):
    """The files without their marks, and the findings that these ask for.

    A line that ends in `<-- RULE` must be reported, and no other. `→` stands for a tab.
    """
    texts = {
        name: textwrap.dedent(text).lstrip("\n").replace("→", "\t") for name, text in files.items()
    }
    wanted = [
        (name, text.count("\n", 0, mark.start()) + 1, rule)
        for name, text in texts.items()
        for mark in _MARK.finditer(text)
        for rule in mark[1].split(", ")
    ]
    return {name: _MARK.sub("", text) for name, text in texts.items()}, sorted(wanted)


def assert_as_marked(root, files):
    texts, wanted = unmarked(files)
    found = places(linted(committed(lay_out(root, texts), {})))
    assert (sorted({*wanted} - {*found}), sorted({*found} - {*wanted})) == ([], [])
