"""Each check's latest result, kept in `.refute/` so that its ids can be looked up."""

import dataclasses
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refute.core import own_folder
from refute.core.errors import CannotCheck, UsageError
from refute.core.files import write_whole
from refute.core.finding import Finding
from refute.core.result import Result
from refute.core.source_state import SourceState
from refute.core.wire import finding_from_json, finding_to_json
from refute.run.registry import CHECKS

FORMAT = 1


@dataclass(frozen=True)
class LastRun:
    check: str
    findings: list[Finding]
    details: dict[str, Any]
    files: dict[str, str]
    """The digest that each file with something to show had then."""


def keep(root: Path, source: SourceState, result: Result) -> Result:
    """The result, with a word added if it could not be kept."""
    paths = {finding.path for finding in result.findings}
    paths |= {subject.get("path") for subject in result.details.get("subjects", {}).values()}
    kept = {
        "format": FORMAT,
        "findings": [finding_to_json(finding) for finding in result.findings],
        "details": result.details,
        "files": {path: digest for path, digest in source.files.items() if path in paths},
    }
    try:
        write_whole(own_folder.own_folder(root) / f"last-{result.name}.json", json.dumps(kept))
    except (CannotCheck, OSError) as error:
        return dataclasses.replace(result, summary=(*result.summary, f"Nothing was saved. {error}"))
    return result


def last_runs(root: Path) -> Iterator[LastRun]:
    for name in CHECKS:
        path = root / own_folder.NAME / f"last-{name}.json"
        if not path.exists():
            continue
        try:
            kept = json.loads(path.read_bytes())
            if kept["format"] != FORMAT:
                raise UsageError(
                    f"{path} was written by a later refute. Run `refute {name}` again."
                )
            findings = [finding_from_json(finding) for finding in kept["findings"]]
            run = LastRun(name, findings, dict(kept["details"]), dict(kept["files"]))
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise UsageError(f"{path} is damaged ({error}). Run `refute {name}` again.") from error
        yield run
