"""Looking for a fault and a place by which one layer, and no other, can be judged."""

import dataclasses
import re
from collections.abc import Iterator, Mapping

from refute.checks.gates.builtin import coverage, faults
from refute.checks.gates.builtin.attempt import REWRITES, Attempts, Ending, Fate
from refute.checks.gates.builtin.faults import Maker, Plant
from refute.checks.gates.builtin.places import places
from refute.checks.gates.builtin.tools import Language
from refute.core.fault import CannotPlant
from refute.pipeline.model import Kind

_PLACES_A_FAULT = 2
_MOST_MASKED = 6
_DECIDED = (Fate.CAUGHT, Fate.THROUGH, Fate.SKIPPED, Fate.BLOCKED)


def settle(attempts: Attempts) -> Ending:
    layer = attempts.layer
    files = places(attempts.bench, layer, attempts.tool.language, attempts.siblings, attempts.clean)
    search = _coverage if layer.kind is Kind.COVERAGE else _faults
    masked: list[Ending] = []
    warned: list[Ending] = []
    for ending in search(attempts, files):
        if _is_a_warning(attempts, ending):
            warned.append(ending)
        elif ending.fate in _DECIDED:
            return ending
        if ending.fate is Fate.MASKED:
            masked.append(ending)
        if len(masked) == _MOST_MASKED:
            break
    if masked or warned:
        return (masked or warned)[0]
    why = attempts.why_not_by_itself()
    return Ending(Fate.UNSEEN, why=why and f"`{layer.command}` gave no sign of running: {why}.")


def _is_a_warning(attempts: Attempts, ending: Ending) -> bool:
    """These linters have a level for each rule, and may fail on the next fault."""
    has_levels = attempts.layer.kind is Kind.LINT and attempts.tool.language is Language.JAVASCRIPT
    return has_levels and ending.fate is Fate.THROUGH and ending.why != REWRITES


def _faults(attempts: Attempts, files: Mapping[str, str]) -> Iterator[Ending]:
    layer = attempts.layer
    makers = faults.makers(layer.kind, layer.call.tool, attempts.tool.language)
    noticed = False
    for maker in makers:
        if not (plants := _plants(attempts, maker, files)):
            continue
        # The first guess is nearly always right, and saves running the tool by itself.
        guess = plants[:1] if maker is makers[0] else []
        for plant in guess:
            yield from _openly_then_hushed(attempts, plant, files)
        seen = attempts.noticed(plants)
        noticed |= bool(seen)
        for plant in [each for each in seen if each not in guess][:_PLACES_A_FAULT]:
            yield from _openly_then_hushed(attempts, plant, files)
    if layer.kind is Kind.TYPES and not noticed and attempts.runs_by_itself():
        yield from _silenced(attempts, makers[0], files)


def _silenced(attempts: Attempts, maker: Maker, files: Mapping[str, str]) -> Iterator[Ending]:
    """No type error in any file drew a word. If the tool reads them, its settings silence it."""
    plain = {path: text for path, text in files.items() if _runs_to_its_end(path, text)}
    broken = _plants(attempts, faults.SYNTAX_ERROR, plain)
    for each in attempts.noticed(broken)[:1] if broken else ():
        path = each.fault.file
        if attempts.objects(each):
            for plant in _plants(attempts, maker, {path: files[path]}):
                reads = "the tool reads the file, but reports no type error there or anywhere"
                yield attempts.attempt(plant, reads=reads)


def _runs_to_its_end(path: str, text: str) -> bool:
    """A type checker rightly says nothing of what follows `sys.exit()` or the like."""
    may_stop = r"^(?:[\w.]+\(|(?:raise|assert|while|try|with|else)\b|if (?!__name__ ==))"
    return path.endswith(".py") and not re.search(may_stop, text, re.MULTILINE)


def _openly_then_hushed(
    attempts: Attempts, plant: Plant, files: Mapping[str, str]
) -> Iterator[Ending]:
    ending, call = _hushed_if_masked(attempts, plant), attempts.layer.call
    if ending.fate is Fate.MASKED and call.tool == "pytest" and attempts.siblings:
        path = plant.fault.file
        [aimed] = _plants(attempts, faults.for_one_call(call.arguments), {path: files[path]})
        second = _hushed_if_masked(attempts, aimed)
        # It can only clear a call: one that lets it through may rightly be followed by a retry.
        ending = second if second.fate is Fate.CAUGHT else ending
    if ending.fate is Fate.THROUGH and call.tool == "pylint":
        count = min(sum(text.count("\n") for text in files.values()), coverage.MOST_STATEMENTS)
        ending = _unless_more_is_caught(attempts, ending, faults.many_errors(count), files, True)
    yield ending


def _coverage(attempts: Attempts, files: Mapping[str, str]) -> Iterator[Ending]:
    language = attempts.tool.language
    sizes = coverage.sizes(attempts.bench, attempts.gate.run, attempts.clean, files.values())
    likeliest = dict(list(files.items())[: 2 * _PLACES_A_FAULT])
    for plant in _plants(attempts, faults.untested(language, sizes.enough), likeliest):
        ending = _hushed_if_masked(attempts, plant)
        if ending.fate is Fate.THROUGH and not sizes.decisive:
            ending = Ending(Fate.BLOCKED, plant, "it would take too much code to cross the minimum")
        elif ending.fate is Fate.THROUGH:
            heavy = faults.untested(language, sizes.heavy)
            ending = _unless_more_is_caught(attempts, ending, heavy, files, sizes.has_threshold)
        yield ending


def _unless_more_is_caught(
    attempts: Attempts, ending: Ending, more: Maker, files: Mapping[str, str], needed: bool
) -> Ending:
    """A tool with a threshold rightly lets a little through, so try it with a lot."""
    assert ending.plant is not None
    path = ending.plant.fault.file
    [plant] = _plants(attempts, more, {path: files[path]})
    heavier = _hushed_if_masked(attempts, plant)
    if heavier.fate is Fate.THROUGH:
        return dataclasses.replace(ending, why=f"{ending.why}, and far more of it passes too")
    return heavier if needed or heavier.fate is Fate.CAUGHT else ending


def _hushed_if_masked(attempts: Attempts, plant: Plant) -> Ending:
    ending, layer = attempts.attempt(plant), attempts.layer
    checkers = (Kind.LINT, Kind.TYPES)
    others = {each.call.tool for each in attempts.others if each.kind in checkers}
    own = layer.call.tool if layer.kind in checkers else None
    if ending.fate is Fate.MASKED and (quieter := faults.hushed(plant, own, others)):
        second = attempts.attempt(quieter)
        return second if second.fate in _DECIDED else ending
    return ending


def _plants(attempts: Attempts, maker: Maker, files: Mapping[str, str]) -> list[Plant]:
    plants = []
    for path, text in files.items():
        if plant := maker(path, text):
            try:
                plant.fault.planted(attempts.bench.tree)
            except CannotPlant:
                continue
            plants.append(plant)
    return plants
