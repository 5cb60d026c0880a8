"""Findings as JSON, for the report and for what is kept between runs."""

from typing import Any

from refute.core.finding import Finding, Standing


def finding_to_json(finding: Finding) -> dict[str, Any]:
    return vars(finding) | {"outcome": finding.outcome.value, "diff": list(finding.diff)}


def finding_from_json(fields: dict[str, Any]) -> Finding:
    fields = dict(fields, outcome=Standing(fields["outcome"]), diff=tuple(fields["diff"]))
    return Finding(**fields)
