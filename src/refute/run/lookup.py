"""Finding an id among the latest results."""

from dataclasses import dataclass
from pathlib import Path

from refute.core.errors import UsageError
from refute.core.finding import Finding
from refute.core.source_state import file_digest
from refute.run.last_run import last_runs
from refute.run.registry import CHECKS


@dataclass(frozen=True)
class Found:
    lines: list[str]
    """The check's own full account, if it has one."""
    finding: Finding | None
    changed: str | None
    """Its file, if that is no longer as it was."""


def look_up(root: Path, start: str, everything: bool) -> Found:
    runs = list(last_runs(root))
    if not runs:
        raise UsageError(f"No run has been saved in {root}. Run `refute mutate` first.")
    matches = {
        identity: run
        for run in runs
        for identity in (*run.details.get("subjects", ()), *(each.id for each in run.findings))
        if start and identity.startswith(start.lower())
    }
    if not matches:
        raise UsageError(f"The last run has nothing with the id {start}.")
    if len(matches) > 1:
        raise UsageError(f"Several ids start with {start}: {', '.join(sorted(matches)[:8])}.")
    [(identity, run)] = matches.items()
    finding = next((each for each in run.findings if each.id == identity), None)
    subject = run.details.get("subjects", {}).get(identity)
    lines = CHECKS[run.check].show(run.details, identity, everything) if subject else []
    path = subject["path"] if subject else finding.path if finding else None
    changed = path in run.files and file_digest(root / path) != run.files[path]
    return Found(lines, finding, path if changed else None)
