"""What `--since`, hand-written faults and `--by-layer` add to a run's findings and figures."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from refute.checks.mutate.run import LayerResult, MutationRun, Since
from refute.core.finding import Finding, Standing, finding_id
from refute.core.words import counted


def findings(run: MutationRun) -> Iterator[Finding]:
    yield from (fault.finding for fault in run.faults if fault.finding)
    for layer in run.layers:
        if layer.problem:
            yield Finding(
                finding_id("layer", layer.name),
                "layer-unmeasured",
                Standing.UNVERIFIED,
                f"The layer {layer.name} could not be measured alone. {layer.problem}",
                next=layer.command,
                acceptable=False,
            )


def measurements(run: MutationRun) -> dict[str, Any]:
    found: dict[str, Any] = {"since": vars(run.since)} if run.since else {}
    if run.faults:
        found["faults"] = [
            {"name": each.name, "file": each.file, "fate": each.fate, "caught_by": each.killer}
            for each in run.faults
        ]
    if run.layers:
        found["layers"] = {layer.name: _figures(run, layer) for layer in run.layers}
    return found


def lines(run: MutationRun) -> Iterator[str]:
    if run.since:
        yield from _since(run, run.since)
    if run.faults:
        fates = Counter(fault.fate for fault in run.faults)
        said = ", ".join(f"{count:,} {fate}" for fate, count in fates.items())
        yield f"{counted(len(run.faults), 'hand-written fault')}: {said}."
    if run.layers:
        yield from _layers(run)


def _since(run: MutationRun, since: Since) -> Iterator[str]:
    start = f"Since {since.ref} ({since.base[:8]}), {counted(since.files_changed, 'file')} changed"
    said = [f"{counted(since.on_changed_lines, 'mutant')} on changed lines"]
    if more := len(run.mutants) - since.on_changed_lines:
        tests = counted(len(since.weakened_tests), "weakened or removed test")
        said.append(f"{more:,} more for {tests if since.weakened_tests else 'removed doctests'}")
    yield f"{start}: {', and '.join(said) if run.mutants else 'nothing to mutate'}."
    if since.widened:
        yield since.widened


def _figures(run: MutationRun, layer: LayerResult) -> dict[str, Any]:
    """`only` is not known while another layer, which might kill the same, is unmeasured."""
    if layer.problem:
        return dict.fromkeys(("tests", "alone", "only", "undecided")) | {"command": layer.command}
    others = [other for other in run.layers if other is not layer]
    only = set(layer.caught).difference(*(other.caught + other.undecided for other in others))
    return {
        "tests": len(layer.tests),
        "alone": len(layer.caught),
        "only": None if any(other.problem for other in others) else len(only),
        "undecided": len(layer.undecided),
        "command": layer.command,
    }


def _layers(run: MutationRun) -> Iterator[str]:
    rows = [["Layer", "Tests", "Kills alone", "Only it kills", ""]]
    for layer in run.layers:
        figures = _figures(run, layer)
        tests, alone, only = (
            "?" if figures[key] is None else f"{figures[key]:,}"
            for key in ("tests", "alone", "only")
        )
        alone += "" if layer.problem else f" ({100 * len(layer.caught) // len(run.mutants)}%)"
        undecided = f"{len(layer.undecided):,} undecided" if layer.undecided else ""
        rows.append([layer.name, tests, alone, only, undecided])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
    in_layers = {test for layer in run.layers for test in layer.tests}
    rest = len(run.tests) - len(in_layers)
    if rest > 0 and not any(layer.problem for layer in run.layers):
        yield f"In no layer: {counted(rest, 'test')}."
