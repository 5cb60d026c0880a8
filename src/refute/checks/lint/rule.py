"""What a rule is, and what it gives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from refute.core.explanation import Explanation
from refute.pipeline.model import ROOT, Place

Subject = TypeVar("Subject")


@dataclass(frozen=True)
class Hit:
    place: Place
    """Line 0 stands for the whole file."""
    message: str
    about: str = ""
    """What tells it from other hits in the file. By default, the text of its line."""
    often_meant: bool = False
    """People write this form on purpose so often that it is only a note."""


@dataclass(frozen=True)
class Rule(Generic[Subject]):
    explanation: Explanation
    find: Callable[[Subject], Iterable[Hit]]

    def hits(self, subject: Subject) -> list[tuple[str, Hit]]:
        return [(self.explanation.rule, hit) for hit in self.find(subject)]


def shown(command: str) -> str:
    """In backticks, on one short line."""
    text = " ".join(command.replace("\\\n", " ").replace(ROOT, ".").split())
    return f"`{text if len(text) <= 70 else text[:67] + '...'}`"


def workflow(*steps: str) -> dict[str, str]:
    """An example's CI file. The further lines of a step are indented for it."""
    head = "on: push\njobs:\n  ci:\n    runs-on: ubuntu-latest\n    steps:\n"
    body = "".join("      - " + step.replace("\n", "\n        ") + "\n" for step in steps)
    return {".github/workflows/ci.yml": head + body}
