"""Planting one built-in fault, and working out which tool, if any, the pipeline failed for."""

import dataclasses
import enum
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from refute.checks.gates.bench import Bench, Placed
from refute.checks.gates.builtin.coverage import TOTAL
from refute.checks.gates.builtin.faults import Plant
from refute.checks.gates.builtin.layers import Layer
from refute.checks.gates.builtin.tools import Tool
from refute.checks.gates.on_the_tree import excuse
from refute.checks.gates.run import Run
from refute.core.fault import Fault
from refute.core.tables.gates import GateConfig
from refute.pipeline.model import Kind, Origin

REWRITES = "the tool meets it, and the file is rewritten in passing"
_TIMES = re.compile(r"\d[\d.:]{0,15} ?(?:m?s|[AP]M)\b|\d\d:\d\d[\d:.]*")


class Fate(enum.Enum):
    CAUGHT = enum.auto()
    THROUGH = enum.auto()
    UNSEEN = enum.auto()
    """Nothing shows that the tool noticed it."""
    MASKED = enum.auto()
    """The pipeline failed, perhaps for another layer."""
    SKIPPED = enum.auto()
    """The tool would notice, but its line may not have been reached."""
    BLOCKED = enum.auto()


@dataclass(frozen=True)
class Ending:
    fate: Fate
    plant: Plant | None = None
    why: str = ""
    shown: bool = False
    """Whether the pipeline printed the tool's complaint."""


class Attempts:
    """Those for one layer. No run is made twice."""

    def __init__(
        self, bench: Bench, gate: GateConfig, clean: Run, layer: Layer, layers: Sequence[Layer]
    ) -> None:
        assert layer.tool is not None
        self.bench, self.gate, self.clean, self.layer = bench, gate, clean, layer
        self.tool: Tool = layer.tool
        self.others = [each for each in layers if each.call is not layer.call and each.tool]
        self.siblings = [each for each in self.others if each.tool == self.tool]
        """Other calls whose complaints read just like this one's."""
        self._runs: dict[object, Run] = {(gate.run, ()): clean}

    def attempt(self, plant: Plant, *, reads: str = "") -> Ending:
        """`reads` says how it is known that the tool reads the file, if it will not complain."""
        faults = (plant.fault,)
        ending = self._judged(plant, self._run(self.gate.run, faults), reads)
        run = self._run(self.gate.run, faults)
        doubtful = ending.fate in (Fate.THROUGH, Fate.MASKED) or not ending.shown
        if run.crowded and run.shares and doubtful and ending.fate is not Fate.BLOCKED:
            run = self._runs[self.gate.run, faults] = self.bench.settled(self.gate, faults, run)
            ending = self._judged(plant, run, reads)
        if ending.fate in (Fate.THROUGH, Fate.UNSEEN) and re.search(
            r"--(cached|staged)\b", run.git_calls
        ):
            staged = self.bench.run(self.gate, faults, placed=Placed.STAGED, alone=True)
            if not staged.green:
                return self._judged(plant, staged, reads, Placed.STAGED)
        return ending

    def noticed(self, plants: Sequence[Plant]) -> list[Plant]:
        """Plant them all at once, and give those whose files the tool then names."""
        faults = tuple(plant.fault for plant in plants)
        command = self._solo(self.layer.outspoken) or self.gate.run
        run = self._run(command, faults)
        lines = _new_lines(run, self._run(command, ()))
        said = "\n".join(line for line in lines if not re.search(r"\d%(?!\])", line))
        words = {posixpath.normpath(word) for word in re.findall(r"[^\s:'\"(),]+", said)}
        folder = self.layer.call.folder or "."

        def is_named(file: str) -> bool:
            inner = posixpath.relpath(file, folder)
            return bool({file, inner} & words) or (" " in inner and inner in said)

        named = [p for p in plants if p.fault.file in run.rewritten or is_named(p.fault.file)]
        return named or (list(plants) if self.tool.complains_in(lines) else [])

    def runs_by_itself(self) -> bool:
        return self._solo(self.layer.outspoken) is not None

    def why_not_by_itself(self) -> str:
        run = self._runs.get((self.layer.outspoken.by_itself, ()))
        return (run and run.obstacle()) or ""

    def _judged(
        self, plant: Plant, run: Run, reads: str, placed: Placed = Placed.COMMITTED
    ) -> Ending:
        if why := run.obstacle(self.clean):
            return Ending(Fate.BLOCKED, plant, why)
        lines, file = _new_lines(run, self.clean), plant.fault.file
        shown = self.tool.complains_in(lines)
        rivals = [] if run.green else self._rivals(plant, lines)
        if rivals:
            return Ending(Fate.MASKED, plant, f"`{rivals[0].command}` objects to it too")
        if run.green and file in run.rewritten and (mender := self._mender(shown)):
            return Ending(Fate.MASKED, plant, f"`{mender.command}` mends it first")
        how = self._sign(plant, run, lines)
        if not how:
            how = reads or ("run by itself, the tool objects to it" if self.objects(plant) else "")
            if not how and run.green:
                return Ending(Fate.UNSEEN, plant)
            if not how:
                return Ending(Fate.MASKED, plant, "the pipeline fails with no word from this tool")
            if run.green and (why := excuse(self.bench, run, file)):
                return Ending(Fate.BLOCKED, plant, why)
            if self.layer.call.conditional:
                return Ending(Fate.SKIPPED, plant)
        if run.green:
            return Ending(Fate.THROUGH, plant, how, shown)
        twin = self.bench.run(self.gate, [plant.twin], placed=placed)
        if not twin.green and twin.crowded and twin.shares:
            twin = self.bench.run(self.gate, [plant.twin], placed=placed, alone=True)
        if why := twin.obstacle(self.clean):
            return Ending(Fate.BLOCKED, plant, why)
        if not twin.green:
            why = "the pipeline also fails on the same lines without the flaw"
            return Ending(Fate.MASKED, plant, why)
        return Ending(Fate.CAUGHT, plant, shown=shown)

    def _sign(self, plant: Plant, run: Run, lines: list[str]) -> str:
        """What in the pipeline's own run shows that this call met the fault."""
        file = plant.fault.file
        if self.layer.kind is Kind.COVERAGE:
            before, after = TOTAL.findall(self.clean.output), TOTAL.findall(run.output)
            if before != after or self.tool.complains_in(lines):
                return "coverage falls"
            return "the file is measured" if not after and file in run.measured else ""
        if self._overlapping(file) and self.layer.call.origin is not Origin.PRE_COMMIT:
            # The words may be a sibling's, so they count only if this call would say them too.
            if not self.objects(plant):
                return ""
            if self.layer.call.conditional and run.green:
                return ""
        complains = self.tool.complains_in(lines)
        if file in run.rewritten and (self.layer.call.writes or complains):
            return REWRITES
        return "the tool reports it" if complains else ""

    def _rivals(self, plant: Plant, lines: list[str]) -> list[Layer]:
        rivals = [
            each
            for each in self.others
            if each.tool and each.tool != self.tool and each.tool.complains_in(lines)
        ]
        if self.layer.kind is Kind.COVERAGE:
            return rivals
        for each in self._overlapping(plant.fault.file):
            command = self._solo(each)
            if command is None or self._fails_on(command, plant):
                rivals.append(each)
        return rivals

    def _fails_on(self, command: str, plant: Plant) -> bool:
        """One that fails just the same with no fault, as on finding no test, does not."""
        before, after = self._run(command, ()), self._run(command, (plant.fault,))
        is_new = before.status != after.status or self.tool.complains_in(_new_lines(after, before))
        return not after.green and (is_new or after.timeout is not None)

    def _mender(self, shown: bool) -> Layer | None:
        """Another call that may have taken the flaw away. This one may still fail on others."""
        if self.layer.call.writes or self.layer.kind in (Kind.FORMAT, Kind.COVERAGE):
            return None
        return next((e for e in (self.siblings if shown else self.others) if e.call.writes), None)

    def _overlapping(self, file: str) -> list[Layer]:
        tree = self.bench.tree
        return [each for each in self.siblings if each.seems_to_read(file, each.named_paths(tree))]

    def objects(self, plant: Plant) -> bool:
        """Whether the tool does, when it is run by itself."""
        if self.layer.kind is Kind.COVERAGE or not (command := self._solo(self.layer.outspoken)):
            return False
        before, after = self._run(command, ()), self._run(command, (plant.fault,))
        if self.tool.complains_in(_new_lines(after, before)):
            return True
        if self.layer.call.origin is Origin.PRE_COMMIT or after.obstacle(before):
            return False
        return bool(after.rewritten) or (before.green and not after.green)

    def _solo(self, layer: Layer) -> str | None:
        command = layer.by_itself
        return None if command is None or self._run(command, ()).obstacle() else command

    def _run(self, command: str, faults: tuple[Fault, ...]) -> Run:
        if (command, faults) not in self._runs:
            gate = dataclasses.replace(self.gate, run=command)
            self._runs[command, faults] = self.bench.run(gate, faults)
        return self._runs[command, faults]


def _new_lines(run: Run, before: Run) -> list[str]:
    old = set(_TIMES.sub("#", before.output).split("\n"))
    return [line[:1000] for line in _TIMES.sub("#", run.output).split("\n") if line not in old]
