"""Which mutants are whose. Machines agree on that without a word, whatever their baselines saw."""

import dataclasses
import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from refute.checks.mutate.options import Options
from refute.checks.mutate.session import Session, operators
from refute.core.context import Context
from refute.engine.survey import Probed
from refute.worker.mutants.model import LeftOut, Mutant, Need

# Shards may differ in these, or are compared by what they come to. Any other option must be equal.
_NO_PART_OF_SELECTION = {
    *("shard", "cluster", "jobs", "whole_suite", "budget", "min_score", "mutants_file"),
    *("cache", "witnesses"),
    *("paths", "operators", "skip_operators", "pytest_args"),
}


@dataclass(frozen=True)
class Hand:
    """What one shard was dealt."""

    number: int
    count: int
    mutants: list[Probed]
    untested: set[str]
    """The ids of the mutants, of any shard, that no test reaches."""
    selection: dict[str, Any]
    """What was asked for, by names for the user."""
    pack: str
    """A digest of all that there was to deal."""
    python: str


def deal(mutants: Iterable[Mutant], count: int) -> dict[str, int]:
    """The shard of each id. Neighbours cost about the same, so they go to one shard after another.

    Those that a baseline may drop as type errors go last, which keeps the others exactly even.
    """
    ordered = sorted(mutants, key=lambda m: (m.need is not Need.NOTHING, m.path, m.start, m.id))
    return {mutant.id: place % count + 1 for place, mutant in enumerate(ordered)}


def nothing(options: Options) -> Hand:
    """What every shard gets from a change with nothing to mutate."""
    assert options.shard is not None
    return Hand(*options.shard, [], set(), {"since": options.since}, "", "")


def take(session: Session, selected: Sequence[Probed], context: Context, options: Options) -> Hand:
    """This shard's part of `selected`. The deal itself rests on the source alone."""
    assert options.shard is not None
    number, count = options.shard
    survey, project = session.survey, session.workspace.project
    dropped = [mutant for mutant, why in survey.left_out if why is LeftOut.TYPE_ERROR]
    owners = deal([*(probed.mutant for probed in survey.mutants), *dropped], count)
    selection = {
        "files": project.sources.files,
        "operators": sorted({operator.value for operator in operators(context, options)}),
        "pytest arguments": [each.replace(f"{context.root}/", "") for each in project.pytest_args],
    }
    others = {
        field.name: str(getattr(options, field.name))
        for field in dataclasses.fields(options)
        if field.name not in _NO_PART_OF_SELECTION
    }
    return Hand(
        number,
        count,
        [probed for probed in selected if owners[probed.mutant.id] == number],
        {probed.mutant.id for probed in selected if session.campaign.is_untested(probed)},
        selection | others,
        hashlib.sha256(" ".join(owners).encode()).hexdigest(),
        "{}.{}".format(*project.interpreter.version),
    )
