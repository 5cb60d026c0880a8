"""What is known about one source state: a report, and the circumstances in which it was made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from refute.core.result import Report
from refute.core.source_state import SourceState
from refute.core.tables.evidence import NotRun


@dataclass(frozen=True)
class Evidence:
    project: str
    source: SourceState
    """Without the files of the evidence itself."""
    ci: Mapping[str, str]
    """The digest of each file of CI configuration, even one that is ignored or above the root."""
    own_files: Sequence[str]
    """The evidence's own files within the project."""
    page_file: str | None
    """Which of them is the Markdown."""
    git: bool
    made: str
    """RFC 3339, in UTC."""
    platform: Mapping[str, str]
    tools: Mapping[str, str]
    packages: Mapping[str, str]
    """All that the project's interpreter has installed."""
    report: Report
    not_run: Sequence[NotRun]
    not_established: Sequence[str]
