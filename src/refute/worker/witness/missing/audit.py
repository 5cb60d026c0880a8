"""Running each search for missing code on the public classes and functions of one file."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...channel import Message
from .growth import growth
from .guards import guards
from .material import Fault, Material
from .unguarded import unguarded

if TYPE_CHECKING:
    from ..laboratory import Laboratory


def audit(laboratory: Laboratory, task: Message) -> Message:
    """The task has a `path`, the `names` in it to look at, and those that are `thread_safe`."""
    faults: list[Fault] = []
    examined: list[str] = []
    laboratory.interpreter.explaining = True
    written = [json.dumps(seed["program"]) for seed in laboratory.seeds]
    for name, thing in laboratory.public_in(task["path"]):
        if getattr(thing, "__name__", "") not in task["names"]:
            continue
        material, mention = Material(laboratory, thing, task["path"]), json.dumps(name)
        material.load({index for index, text in enumerate(written) if mention in text})
        titles = {".".join(name), f"{thing.__module__}.{material.title}", material.title}
        examined += titles if any(material.uses) else ()
        faults += _faults(material, not titles.isdisjoint(task["thread_safe"]))
    return {"faults": [fault._asdict() for fault in faults], "examined": examined}


def _faults(material: Material, thread_safe: bool) -> Iterator[Any]:
    yield from guards(material)
    if isinstance(material.thing, type):
        yield from growth(material)
        yield from unguarded(material, thread_safe)
