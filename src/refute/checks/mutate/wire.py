"""A mutation run as JSON, for whatever keeps one or sends it elsewhere."""

from collections import Counter
from typing import Any

from refute.checks.mutate.run import ControlResult, FaultResult, LayerResult, MutationRun, Since
from refute.checks.mutate.teeth.model import Teeth
from refute.checks.mutate.witnesses.model import Searches
from refute.core.wire import finding_from_json, finding_to_json
from refute.engine.survey import Unreadable
from refute.engine.verdict import Verdict
from refute.worker.mutants.model import LeftOut, Mutant


def run_to_json(run: MutationRun) -> dict[str, Any]:
    return vars(run) | {
        "mutants": [mutant.to_wire() for mutant in run.mutants],
        "verdicts": {key: verdict.to_wire() for key, verdict in run.verdicts.items()},
        "left_out": {reason.value: count for reason, count in run.left_out.items()},
        "unreadable": [vars(file) for file in run.unreadable],
        "controls": [vars(control) for control in run.controls],
        "since": run.since and vars(run.since),
        "faults": [
            vars(fault) | {"finding": fault.finding and finding_to_json(fault.finding)}
            for fault in run.faults
        ],
        "layers": [vars(layer) for layer in run.layers],
        "searches": run.searches.to_wire(),
        "teeth": run.teeth.to_wire(),
    }


def run_from_json(kept: dict[str, Any]) -> MutationRun:
    """Raises KeyError, TypeError, IndexError, AttributeError or ValueError if it is damaged."""
    fields: dict[str, Any] = kept | {
        "mutants": [Mutant.from_wire(mutant) for mutant in kept["mutants"]],
        "verdicts": {key: Verdict.from_wire(wire) for key, wire in kept["verdicts"].items()},
        "left_out": Counter({LeftOut(why): count for why, count in kept["left_out"].items()}),
        "unreadable": [Unreadable(**file) for file in kept["unreadable"]],
        "controls": [ControlResult(**control) for control in kept["controls"]],
        "since": kept["since"] and Since(**kept["since"]),
        "faults": [
            FaultResult(
                **each | {"finding": each["finding"] and finding_from_json(each["finding"])}
            )
            for each in kept["faults"]
        ],
        "layers": [LayerResult(**layer) for layer in kept["layers"]],
        "searches": Searches.from_wire(kept["searches"]),
        "teeth": Teeth.from_wire(kept["teeth"]),
    }
    return MutationRun(**fields)
