"""Accepting findings of the latest results, and pruning the entries that they showed stale."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from refute.core.errors import UsageError
from refute.core.finding import Finding, Standing
from refute.run import accepted_edit, accepted_file
from refute.run.accepted import STALE, stale_id
from refute.run.accepted_entry import entry_for, is_reason, key_of
from refute.run.last_run import LastRun, saved_runs
from refute.run.lookup import whole_id

_Chosen = list[tuple[LastRun, Finding]]


@dataclass(frozen=True)
class Accepted:
    added: Counter[str]
    """By rule."""
    already: int
    refused: tuple[str, ...] = ()
    """Why some findings of `accept_all` still stand."""


def accept_ids(root: Path, starts: Sequence[str], reason: str) -> Accepted:
    """All of them or none. Raises UsageError."""
    runs = saved_runs(root)
    by_id: dict[str, _Chosen] = {}
    for run in runs:
        for finding in (each for first in run.findings for each in (first, *first.also)):
            by_id.setdefault(finding.id, []).append((run, finding))
    subjects = {identity for run in runs for identity in run.details.get("subjects", ())}
    chosen = []
    for start in starts:
        is_finding = any(identity.startswith(start.lower()) for identity in by_id)
        identity = whole_id(start, by_id if is_finding else subjects)
        if not is_finding:
            raise UsageError(f"{identity} is not a finding. See `refute show {identity}`.")
        chosen += by_id[identity]
    for run, finding in chosen:
        if refusal := _refusal(run, finding):
            raise UsageError(f"Cannot accept {finding.id}: {refusal}")
    return Accepted(*_record(root, chosen, reason))


def accept_all(root: Path, rules: Sequence[str], reason: str) -> Accepted:
    """Every finding that can be accepted, of these rules if any are given. Raises UsageError."""
    standing = [
        (run, finding)
        for run in saved_runs(root)
        for finding in run.findings
        if finding.outcome is not Standing.NOTE
    ]
    present = sorted({finding.rule for _, finding in standing})
    for rule in rules:
        if rule not in present:
            others = f" They have {', '.join(present)}." if present else ""
            raise UsageError(f"The latest results have no {rule} to accept.{others}")
    wanted = [(run, finding) for run, finding in standing if not rules or finding.rule in rules]
    chosen = [pair for pair in wanted if not _refusal(*pair)]
    refused = tuple(dict.fromkeys(filter(None, (_refusal(*pair) for pair in wanted))))
    if refused and not chosen:
        raise UsageError("\n".join(f"Nothing can be accepted: {why}" for why in refused))
    return Accepted(*_record(root, chosen, reason), refused)


def prune(root: Path) -> int:
    """How many entries were removed. Raises UsageError."""
    notes = {
        each.id: run for run in saved_runs(root) for each in run.findings if each.rule == STALE
    }
    with accepted_edit.sole_editor(root):
        file = accepted_file.read(root)
        stale = [entry for entry in file.entries if stale_id(entry) in notes]
        _require_unchanged(root, [(notes[stale_id(entry)], entry.path) for entry in stale])
        if stale:
            keys = {entry.key for entry in stale}
            accepted_edit.write(root, accepted_edit.without_entries(file, keys))
    return len(stale)


def _refusal(run: LastRun, finding: Finding) -> str | None:
    if finding.outcome is Standing.NOTE:
        return f"{finding.rule} is a note, which changes no outcome."
    if not run.ran:
        return f"{run.check} did not run, or cannot be trusted ({finding.rule}). Mend that first."
    if not finding.acceptable:
        return f"{finding.rule} is not a kind of finding that can be accepted."
    return None


def _record(root: Path, chosen: _Chosen, reason: str) -> tuple[Counter[str], int]:
    if not is_reason(reason):
        raise UsageError("--reason holds no words. Say why these findings may stay.")
    members = ((run, member) for run, finding in chosen for member in finding.members)
    by_key = {key_of(run.check, member): (run, member) for run, member in members}
    with accepted_edit.sole_editor(root):
        file = accepted_file.read(root)
        known = {entry.key for entry in file.entries}
        new = [pair for key, pair in by_key.items() if key not in known]
        _require_unchanged(root, [(run, finding.path) for run, finding in new])
        if new:
            entries = [entry_for(run.check, finding, reason) for run, finding in new]
            accepted_edit.write(root, accepted_edit.with_entries(file, entries))
    return Counter(finding.rule for _, finding in new), len(by_key) - len(new)


def _require_unchanged(root: Path, places: Sequence[tuple[LastRun, str | None]]) -> None:
    for (check, path), run in {(run.check, path): run for run, path in places}.items():
        if run.changed(root, path):
            raise UsageError(
                f"{path} has changed since the last run, so nothing was written. "
                f"Run `refute {check}` again."
            )
