"""`merge-debris`."""

import re
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule
from refute.checks.lint.scope import is_test_data
from refute.checks.lint.subjects import Document
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline.model import (
    Place,
)

_LEFT_BEHIND = re.compile(r"(.+)\.(?:orig|rej)|(.+)_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+(\.\w+)?")
_LONE_MARKER = re.compile(r"<{7} HEAD|>{7} ([\w./-]+|[0-9a-f]{7,} \(.*\))")


def find(file: Document) -> Iterator[Hit]:
    path, text = file.path, file.text
    left = _LEFT_BEHIND.fullmatch(path)
    if not left and "<<<<<<< " not in text and ">>>>>>> " not in text:
        return
    if is_test_data(path) or path.endswith((".patch", ".diff", ".snap")):
        return
    # Cargo and uv put these in the packages that they make.
    if left and not path.endswith(("Cargo.toml.orig", "pyproject.toml.orig")):
        original = left[1] or left[2] + (left[3] or "")
        if original in file.reader.texts or (path.endswith(".rej") and "@@ -" in text):
            yield Hit(Place(path, 0), f"It is left from a merge or patch of {original}.", path)
            return
    opened, divided, fenced = 0, False, False
    lines, lone = text.split("\n"), 0
    for number, line in enumerate(lines, 1):
        if not opened and line.startswith(("```", "~~~")) and path.endswith((".md", ".mdx")):
            fenced = not fenced
        elif line.startswith("<<<<<<< ") and not fenced:
            opened, divided = number, False
        elif opened and line == "=======":
            divided = True
        elif opened and divided and line.startswith(">>>>>>> "):
            if not _is_quoted(file, opened):
                yield Hit(
                    Place(path, opened), f"Lines {opened} to {number} are an unresolved conflict."
                )
            opened = 0
        elif not opened and not fenced and _LONE_MARKER.fullmatch(line):
            lone = lone or number
    if opened and _LONE_MARKER.fullmatch(lines[opened - 1]):
        lone = lone or opened
    if lone and not _is_quoted(file, lone):
        yield Hit(Place(path, lone), "This marker is left from a conflict.")


def _is_quoted(file: Document, line: int) -> bool:
    """A test may hold a conflict as its input, in a string or a here-document."""
    before = "\n".join(file.text.split("\n")[: line - 1])
    if file.path.endswith(".py"):
        return bool(before.count('"""') % 2 or before.count("'''") % 2)
    if file.path.endswith((".js", ".ts", ".go")):
        return before.count("`") % 2 == 1
    opened = re.findall(r"""(?<!<)<<-?\s*["']?([A-Z]\w+)""", before)
    return bool(opened) and not re.search(rf"(?m)^\s*{opened[-1]}$", before.rpartition("<<")[2])


RULE = Rule(
    Explanation(
        rule="merge-debris",
        outcome=Standing.REFUTED,
        summary=(
            "A conflict's markers, or a file that a merge or patch left behind, are in the project."
        ),
        reason=(
            "In a file that nothing parses, both sides of the conflict ship. A `.rej` file is a "
            "change that was never applied, and an `.orig` file a stale copy that searches and "
            "test runners may pick up."
        ),
        remedy="Finish the merge, and remove what it left.",
        faulty={"hosts.txt": "<<<<<<< HEAD\nalpha\n=======\nbeta\n>>>>>>> topic\n"},
        sound={"hosts.txt": "Hosts\n=======\nalpha\n"},
    ),
    find,
)
