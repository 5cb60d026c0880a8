"""The user's record of the times when the harness, and not the product, was wrong."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, asdict, dataclass, fields, replace
from pathlib import Path

from refute.checks.scenarios import rules
from refute.checks.scenarios.messages import FOLDER
from refute.core import toml_file
from refute.core.errors import UsageError
from refute.core.files import write_report
from refute.core.finding import Finding, Standing
from refute.core.result import Result
from refute.core.words import counted

NAME = f"{FOLDER}/harness-faults.toml"
FORMAT = 1


@dataclass(frozen=True)
class Entry:
    id: str
    rule: str
    correction: str
    what: str = ""
    path: str = ""
    digest: str = ""
    """Of the scenario's file when it made the accusation."""


def read(root: Path) -> list[Entry]:
    """Raises UsageError."""
    if not (root / NAME).exists():
        return []
    text = toml_file.read_text(root / NAME)
    document = toml_file.parse(text, NAME)

    def error(cause: str, *location: str | int) -> UsageError:
        return UsageError(f"{NAME}:{toml_file.line_of(text, location)}: {cause}")

    if document and document.get("format") != FORMAT:
        raise error(f"this refute reads only `format = {FORMAT}`.", "format")
    for key in document.keys() - {"format", "fault"}:
        raise error(f"unknown key `{key}`. Each entry starts with [[fault]].", key)
    tables = document.get("fault", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise error("each entry starts with [[fault]].", "fault")
    required = {each.name: each.default is MISSING for each in fields(Entry)}
    for number, table in enumerate(tables):
        for key, value in table.items():
            if key not in required:
                raise error(
                    f"unknown key `{key}`. Known: {', '.join(required)}.", "fault", number, key
                )
            if not isinstance(value, str):
                raise error(f"`{key}` must be a string, in quotes.", "fault", number, key)
        for key in filter(required.get, required):
            if not table.get(key, "").strip():
                raise error(f"this entry has no `{key}`.", "fault", number, key)
    return [Entry(**{key: value.strip() for key, value in table.items()}) for table in tables]


def record(root: Path, finding: Finding, digest: str, correction: str) -> int:
    """Add an entry, and return how many there are. Raises UsageError."""
    import tomlkit

    entries = read(root)
    if finding.outcome is Standing.NOTE or finding.rule == "harness-fault":
        raise UsageError(f"{finding.id} is a {finding.rule}, which cannot be recorded.")
    if any((entry.id, entry.digest) == (finding.id, digest) for entry in entries):
        raise UsageError(f"{finding.id} is already in {NAME}.")
    what, path = _printable(finding.message.partition("\n")[0]), _printable(finding.path or "")
    entry = Entry(finding.id, finding.rule, _printable(correction.strip()), what, path, digest)
    document = tomlkit.parse(
        toml_file.read_text(root / NAME).rstrip() + "\n" if (root / NAME).exists() else ""
    )
    document.setdefault("format", FORMAT)
    document.setdefault("fault", tomlkit.aot()).append(asdict(entry))
    write_report(root / NAME, tomlkit.dumps(document).rstrip("\n"))
    return len(entries) + 1


def withdrawing(entries: list[Entry], digests: Mapping[str, str]) -> Callable[[Finding], Finding]:
    """A recorded accusation is withdrawn only until its scenario's file changes."""
    recorded = {each.id: each for each in entries if each.digest == digests.get(each.path)}

    def withdraw(finding: Finding) -> Finding:
        entry = recorded.get(finding.id) if finding.outcome is Standing.REFUTED else None
        return _withdrawn(finding, entry) if entry else finding

    return withdraw


def tallied(result: Result, entries: list[Entry]) -> Result:
    tally = [f"The harness has been at fault {counted(len(entries), 'time')}: see {NAME}."]
    return replace(
        result,
        measurements={**result.measurements, "harness_faults": list(map(asdict, entries))},
        summary=(*result.summary, *(tally if entries else ())),
    )


def _withdrawn(finding: Finding, entry: Entry) -> Finding:
    return replace(
        finding,
        rule="harness-fault",
        outcome=Standing.UNVERIFIED,
        message=f"{finding.message}\nRecorded as the harness's fault: {entry.correction}",
        next=rules.next_step("harness-fault"),
        acceptable=False,
    )


def _printable(text: str) -> str:
    return "".join(
        each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text
    )
