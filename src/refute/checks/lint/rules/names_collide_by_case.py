"""`names-collide-by-case`."""

import unicodedata
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule
from refute.checks.lint.scope import is_test_data
from refute.checks.lint.subjects import Project
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline.model import (
    Place,
)


def find(project: Project) -> Iterator[Hit]:
    first: dict[tuple[str, str], str] = {}
    told = set()
    for path in sorted({*project.texts.paths, *project.modes}):
        folder = ""
        for part in path.split("/"):
            other = first.setdefault((folder, unicodedata.normalize("NFC", part).lower()), part)
            if other != part and folder + part not in told and not is_test_data(folder):
                told.add(folder + part)
                message = f"{folder}{part} and {folder}{other} are one path on macOS and Windows."
                yield Hit(Place(path, 0), message, folder + part)
            folder += part + "/"


RULE = Rule(
    Explanation(
        rule="names-collide-by-case",
        outcome=Standing.REFUTED,
        summary="Two paths differ only in case.",
        reason=(
            "On macOS and Windows they are one path. A checkout there keeps one file of the two, "
            "so what passed on Linux is not what runs."
        ),
        remedy="Rename or remove one of them.",
        faulty={"Notes.txt": "one\n", "notes.txt": "two\n"},
        sound={"notes.txt": "one\n", "more-notes.txt": "two\n"},
    ),
    find,
)
