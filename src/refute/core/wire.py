"""Findings as JSON, for the report and for what is kept between runs."""

from typing import Any

from refute.core.finding import Finding, Standing


def finding_to_json(finding: Finding) -> dict[str, Any]:
    nested = {"diff": list(finding.diff), "also": list(map(finding_to_json, finding.also))}
    return vars(finding) | {"outcome": finding.outcome.value} | nested


def finding_from_json(fields: dict[str, Any]) -> Finding:
    fields = dict(fields, outcome=Standing(fields["outcome"]), diff=tuple(fields["diff"]))
    fields["also"] = tuple(map(finding_from_json, fields.get("also", ())))
    return Finding(**fields)
