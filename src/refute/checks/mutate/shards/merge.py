"""The whole run from its shards, once they are shown to be all of one run."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence

from refute.checks.mutate.combine import combine
from refute.checks.mutate.run import MutationRun
from refute.checks.mutate.shards.record import Record
from refute.checks.mutate.shards.sources import differing
from refute.checks.mutate.witnesses.model import Searches
from refute.core.errors import CannotCheck
from refute.core.words import counted
from refute.worker.mutants.model import LeftOut

_MOST_NAMED = 8

Named = tuple[str, Record]
"""A shard, after the name of its file."""


def in_order(shards: Sequence[Named]) -> list[Record]:
    """Shards 1 to N of one run. Raises CannotCheck if they are anything else."""
    for other in shards[1:]:
        _require_alike(shards[0], other)
    count = shards[0][1].count
    by_number: dict[int, Named] = {}
    for name, shard in shards:
        if shard.number in by_number:
            raise CannotCheck(
                "shard-repeated",
                f"Shard {shard.number}/{count} is given twice: "
                f"in {by_number[shard.number][0]} and in {name}.",
                next="Name each shard's file once.",
            )
        by_number[shard.number] = name, shard
    if missing := [f"{n}/{count}" for n in range(1, count + 1) if n not in by_number]:
        raise CannotCheck(
            "shard-missing",
            f"{counted(len(missing), 'shard')} missing: {some(missing)}.",
            next=f"refute mutate --shard {missing[0]} --json FILE",
        )
    return [by_number[number][1] for number in sorted(by_number)]


def whole_run(shards: Sequence[Record]) -> MutationRun:
    """A mutant is in it if its own shard kept it. What is done once a run comes from shard 1."""
    first = shards[0]
    mutants = {mutant.id: mutant for shard in shards for mutant in shard.run.mutants}
    order = _interleaved(shard.order for shard in shards)
    left_out = Counter(first.run.left_out)
    left_out[LeftOut.TYPE_ERROR] += len(first.order) - len(mutants)
    run = dataclasses.replace(
        first.run,
        mutants=[mutants[key] for key in order if key in mutants],
        texts={path: text for shard in shards for path, text in shard.run.texts.items()},
        left_out=+left_out,
        stretches={key: each for shard in shards for key, each in shard.run.stretches.items()},
        searches=Searches.joined([shard.run.searches for shard in shards]),
        teeth=first.run.teeth.with_rates_of(shard.run.teeth for shard in shards),
        reused=sum(shard.run.reused for shard in shards),
        jobs=sum(shard.run.jobs for shard in shards),
        seconds=max(shard.run.seconds for shard in shards),
    )
    combine(run, {f"shard {shard.number}/{shard.count}": shard.run for shard in shards})
    run.remarks.append(f"Merged from {counted(len(shards), 'shard')}. The time is the slowest's.")
    everywhere = set(run.tests).intersection(*(shard.run.tests for shard in shards))
    if odd := [test for test in run.tests if test not in everywhere]:
        run.remarks.append(f"Not every shard had {counted(len(odd), 'test id')}, as {odd[0]}.")
    return run


def some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _interleaved(orders: Iterable[list[str]]) -> list[str]:
    """All the ids. One that the earlier lists lack goes behind its neighbour in its own."""
    merged: list[str] = []
    for order in orders:
        known = set(merged)
        behind: dict[str, list[str]] = {}
        last = ""
        for key in order:
            if key in known:
                last = key
            else:
                behind.setdefault(last, []).append(key)
        chains = ([key, *behind.get(key, ())] for key in ["", *merged])
        merged = list(itertools.chain.from_iterable(chains))[1:]
    return merged


def _require_alike(one: Named, other: Named) -> None:
    (name, ours), (other_name, theirs) = one, other
    both = f"{name} and {other_name}"
    step = "Give every shard the same arguments."
    if ours.count != theirs.count:
        said = f"{name} is one of {ours.count} shards, and {other_name} is one of {theirs.count}."
    elif files := differing(ours.files, theirs.files):
        said = f"{both} are of different source states, which differ in {some(files)}."
        step = "Run every shard on one commit, and have git ignore what a job writes there."
    elif asked := differing(ours.selection, theirs.selection):
        said = f"{both} are of different selections, which differ in their {some(asked)}."
    elif ours.pack != theirs.pack:
        said = f"{both} made different mutants, with Python {ours.python} and {theirs.python}."
        step = "Run every shard with one version of Python."
    else:
        return
    raise CannotCheck("shard-mismatch", said, next=step)
