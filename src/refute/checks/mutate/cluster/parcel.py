"""What a worker is sent: the tree, and the job to do in it."""

import io
import os
import tarfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refute.checks.mutate.session import Session
from refute.core import git
from refute.core.errors import CannotCheck
from refute.engine.baseline import Status
from refute.worker.messages import stem

FORMAT = 1
"""Of the job, and of the messages that follow it."""
LARGEST_MB = 256


@dataclass(frozen=True)
class Job:
    root: str
    """The project's folder on the client."""
    python: str
    sources: dict[str, Any]
    operators: list[str]
    pytest_args: list[str]
    python_path: list[str]
    """The entries of the client's $PYTHONPATH that are in the project, relative to it."""
    hash_seed: str
    whole_suite: bool | None
    jobs: int | None


def pack(template: Path) -> bytes:
    """A scratch copy, without the repositories in it, which borrow from this machine's."""
    buffer = io.BytesIO()

    def wanted(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        if buffer.tell() + member.size > LARGEST_MB << 20:
            raise CannotCheck(
                "cluster-unavailable",
                f"With {member.name}, the project is over {LARGEST_MB} MB, too large to send.",
                next="Move large files out of the project, or use --shard.",
            )
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        return None if os.path.basename(member.name) == git.FOLDER else member

    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        archive.add(template, template.name, filter=wanted)
    return buffer.getvalue()


def unpack(data: bytes, folder: Path) -> Path:
    """The project's root, inside `folder`."""
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        # Links that lead out of the project are part of it, and who sends a tree runs its code.
        archive.extraction_filter = lambda member, _: member
        archive.extractall(folder)
    [root] = folder.iterdir()
    return root


def suite_of(session: Session) -> Counter[str]:
    """How many cases of each test really run. Machines that differ in this differ in verdicts."""
    tests = session.baseline.tests
    return Counter(stem(test.id) for test in tests if test.status is not Status.SKIPPED)
