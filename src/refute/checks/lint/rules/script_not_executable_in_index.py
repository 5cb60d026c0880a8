"""`script-not-executable-in-index`."""

import fnmatch
import posixpath
import re
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule, workflow
from refute.checks.lint.subjects import Project
from refute.core.explanation import Executable, Explanation
from refute.core.finding import Standing


def find(project: Project) -> Iterator[Hit]:
    names = {posixpath.basename(word) for word in project.facts.made_executable}
    patterns = {re.sub(r"\$\{\w+\}|\{\}", "*", name) for name in names}
    for place, path in project.facts.executed:
        name = posixpath.basename(path)
        if (
            project.modes.get(path) == "100644"
            and not name.endswith((".bat", ".cmd", ".ps1", ".exe"))
            and not any(fnmatch.fnmatch(name, each) for each in patterns)
        ):
            yield Hit(place, f"{path} has mode 644 in git, so a fresh checkout cannot run it.")


RULE = Rule(
    Explanation(
        rule="script-not-executable-in-index",
        outcome=Standing.REFUTED,
        summary="A script is started by its path, and git does not record it as executable.",
        reason=(
            "It may run where it was written, since the file on that disk has the bit. In a fresh"
            " checkout it is refused, and behind an `if` or `||` that looks like an ordinary no."
        ),
        remedy="Run `git update-index --chmod=+x` on it, and commit.",
        faulty={"smoke.sh": "#!/bin/sh\necho ok\n", **workflow("run: ./smoke.sh")},
        sound={"smoke.sh": Executable("#!/bin/sh\necho ok\n"), **workflow("run: ./smoke.sh")},
    ),
    find,
)
