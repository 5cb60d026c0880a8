"""A call of a program that runs the project's own scripts, such as make or tox."""

import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from refute.pipeline.files import Files
from refute.pipeline.model import Gap, Place


@dataclass(frozen=True)
class Request:
    files: Files
    program: str
    arguments: tuple[str, ...]
    folder: str | None
    variables: Mapping[str, str]
    place: Place

    def gap(self, why: str) -> Gap:
        return Gap(self.place, why)


def quoted(words: Iterable[str]) -> str:
    """One line of shell that gives these words."""
    return shlex.join(re.sub(r"\s*\n\s*", " ", word) for word in words)
