"""What the accepted entries do to a check's result."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from refute.core.context import Accepted
from refute.core.finding import Finding, Standing, finding_id
from refute.core.result import Result
from refute.run.accepted_entry import Entry, key_of
from refute.run.accepted_file import NAME, AcceptedFile, Placed

STALE, SHOWN = "accepted-stale", "accepted-now-shown"


def listed(file: AcceptedFile) -> list[Accepted]:
    return [
        Accepted(each.entry.id, each.entry.rule, each.entry.reason, NAME, each.line)
        for each in file.placed
    ]


def marked(check: str, findings: Iterable[Finding], file: AcceptedFile) -> list[Finding]:
    """The findings of a check that ran, in order, with the accepted ones turned into notes."""
    reasons = {entry.key: entry.reason for entry in file.entries}
    result = []
    for finding in findings:
        by_reason: dict[str | None, list[Finding]] = {}
        for member in finding.members:
            reason = reasons.get(key_of(check, member)) if member.acceptable else None
            by_reason.setdefault(reason, []).append(member.as_a_note(reason) if reason else member)
        result += [dataclasses.replace(x, also=tuple(rest)) for x, *rest in by_reason.values()]
    return result


def applied(result: Result, file: AcceptedFile) -> Result:
    if not result.ran:
        return result
    findings = marked(result.name, result.findings, file)
    findings += [*_since_shown(result, file), *stale_notes(stale(result, file))]
    findings.sort(key=lambda finding: finding.accepted is not None)
    return dataclasses.replace(result, findings=tuple(findings))


def _since_shown(result: Result, file: AcceptedFile) -> Iterator[Finding]:
    """An entry's reason may be that the finding could never be shown, and now it has been."""
    placed = {each.entry.key: each for each in file.placed}
    for finding in (member for each in result.findings for member in each.members):
        found = placed.get(key_of(result.name, finding))
        if found and finding.test and found.entry.rule != finding.rule:
            said = f"The accepted {found.entry.rule} {finding.id} now has a test that shows it."
            step = f"refute show {finding.id}"
            identity = finding_id(SHOWN, finding.id)
            yield Finding(identity, SHOWN, Standing.NOTE, said, NAME, found.line, step)


def stale(result: Result, file: AcceptedFile) -> list[Placed]:
    """The entries that this run could have matched, and did not."""
    if not result.completed:
        return []
    members = (member for finding in result.findings for member in finding.members)
    found = {key_of(result.name, member) for member in members if member.acceptable}
    unread = {finding.path for finding in result.findings if finding.rule == "file-unreadable"}
    return [
        placed
        for placed in file.placed
        if (entry := placed.entry).check == result.name
        and entry.key not in found
        and entry.path not in unread
        and entry.rule not in result.unsought
        and result.looked_at(entry.id, entry.path or None)
    ]


def stale_id(entry: Entry) -> str:
    return finding_id(STALE, *entry.key)


def stale_notes(entries: Sequence[Placed]) -> list[Finding]:
    """One for an entry, even if a merge has left it in the file twice."""
    return list({placed.entry.key: _note(placed) for placed in entries}.values())


def _note(placed: Placed) -> Finding:
    entry = placed.entry
    where = f" in {entry.path}" if entry.path else ""
    return Finding(
        stale_id(entry),
        STALE,
        Standing.NOTE,
        f"The accepted {entry.rule} {entry.id}{where} is no longer found.\n{entry.what}".strip(),
        NAME,
        placed.line,
        "refute accept --prune",
    )
