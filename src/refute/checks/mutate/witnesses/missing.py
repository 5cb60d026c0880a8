"""Asking the worker for missing code, and refuting only what a failing test shows."""

from collections.abc import Collection, Mapping, Sequence

from refute.checks.mutate.run import MutationRun
from refute.checks.mutate.witnesses.model import OUT_OF_TIME
from refute.core.finding import Finding, Standing, finding_id
from refute.engine.lane import Lane
from refute.engine.witnesses.room import Room
from refute.worker.channel import Message

_FAILURES = ("AssertionError", "Failed")
_RUNS = {"race-found": 3}
_UNEXAMINED = "thread-safe-unexamined"


def look(
    room: Room, run: MutationRun, names: Mapping[str, Collection[str]], thread_safe: Sequence[str]
) -> None:
    """`names` are the classes and functions to look at, by file."""
    searches = run.searches

    def ask(lane: Lane, path: str) -> Message:
        task = {"path": path, "names": sorted(names[path]), "thread_safe": thread_safe}
        return room.ask(lane, {"audit": task})

    def shown(lane: Lane, fault: Message) -> bool:
        endings = (
            room.ending_of(lane, fault["test"], None) for _ in range(_RUNS.get(fault["rule"], 1))
        )
        return bool(fault["test"]) and all(ending in _FAILURES for ending in endings)

    answers = dict(zip(names, room.each(list(names), ask), strict=True))
    faults = [fault for each in answers.values() for fault in (each or {}).get("faults", ())]
    for fault, refuted in zip(faults, room.each(faults, shown, in_time=False), strict=True):
        if refuted or not fault["test"]:
            searches.missing.append(_finding(fault))
    searches.audited = [path for path, each in answers.items() if each and "faults" in each]
    for path, answer in answers.items():
        if path not in searches.audited:
            searches.broke_off = True
            searches.trouble = f"in {path}, {answer['trouble']}" if answer else OUT_OF_TIME
    examined = {name for each in answers.values() for name in (each or {}).get("examined", ())}
    selected = {name for each in names.values() for name in each}
    for name in thread_safe:
        if name not in examined and (name.rpartition(".")[2] in selected or run.scope is None):
            searches.missing.append(_unexamined(name))


def _finding(fault: Message) -> Finding:
    identity = finding_id(fault["rule"], fault["path"], fault["function"], fault["about"])
    return Finding(
        identity,
        fault["rule"],
        Standing.REFUTED if fault["test"] else Standing.NOTE,
        fault["message"],
        fault["path"],
        fault["line"],
        f"refute show {identity} --test" if fault["test"] else "",
        fault["function"],
        test=fault["test"],
    )


def _unexamined(name: str) -> Finding:
    return Finding(
        finding_id(_UNEXAMINED, name),
        _UNEXAMINED,
        Standing.UNVERIFIED,
        f"`thread_safe` names {name}, but no test was seen to make and use a public class of that"
        " name, so it was not searched for races.",
        next="Mend the name, or add a test that uses the class.",
    )
