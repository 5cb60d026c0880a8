"""What a run is asked to do, and the words in which it answers."""

from __future__ import annotations

import enum
from dataclasses import dataclass

SCRATCH = "<scratch>"
"""Stands in an id for the working copy's folder, which differs from run to run."""


class Status(enum.Enum):
    """The values complete a sentence about a test."""

    PASSED = "passes"
    FAILED = "fails"
    SKIPPED = "is skipped"
    XFAILED = "is marked as an expected failure"
    """Whether or not it then failed: a mark that is not strict allows both."""
    ABSENT = "is not collected"


@dataclass(frozen=True)
class Job:
    home: str
    tree: str
    tmp: str
    arguments: list[str]
    redirects: list[tuple[str, str]]
    executable: str
    seed: int
    tests: list[str] | None = None
    """Only these, in this order as far as the project's plugins allow."""
    backwards: bool = False
    """Collect the files in reverse."""
    worker: int | None = None
    """Its number among `workers` that run side by side."""
    workers: int = 1
    paced: bool = False
    """Wait for an answer to each message, so that refute can see what each test did."""
    modules: list[tuple[str, str]] | None = None
    """Import these, each a folder and a dotted name, and run no test."""
    fork: bool = True
