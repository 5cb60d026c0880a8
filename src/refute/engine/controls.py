"""The run's check on itself: changes that must be caught, and changes that must not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from refute.engine.survey import Probed
from refute.engine.targets import Target, Targets
from refute.engine.verdict import Fate, Verdict
from refute.worker.messages import Edit, Stage

# A suite may swallow some exceptions or, on a thread, all, and still notice a process that dies.
# The mildest comes first, since the others make a pool of processes wait for ever.
_FATAL = (
    "__import__('builtins').exec('raise Exception(\"a control of refute\")')",
    "__import__('builtins').exec('raise BaseException(\"a control of refute\")')",
    "__import__('os')._exit(70)",
)
_PLACES = 3


@dataclass(frozen=True)
class Control:
    """Its targets are tried in turn until one ends as it must."""

    change: str
    way: str
    targets: tuple[Target, ...]
    must_be_caught: bool

    @property
    def name(self) -> str:
        return f"{self.change}, {self.way}"

    def satisfied_by(self, verdict: Verdict) -> bool:
        return verdict.fate.caught if self.must_be_caught else verdict.fate is Fate.SURVIVED


def controls_for(
    mutants: Sequence[tuple[Probed, Target]], targets: Targets, text_of: Callable[[str], str]
) -> list[Control]:
    """Controls of both kinds for each way of running mutants that this run uses."""
    ways: dict[bool, list[tuple[Probed, Target]]] = {}
    for probed, target in mutants:
        if probed.spot and (target.covering or target.early):
            ways.setdefault(target.points[0].stage is Stage.TEST, []).append((probed, target))

    def before(probed: Probed, code: str) -> Target:
        """Run `code` just before the spot."""
        assert probed.spot is not None
        start, end, statement = probed.spot
        original = text_of(probed.mutant.path)[start:end]
        text = f"{code}; {original}" if statement else f"({code} or ({original}))"
        return targets.of(probed, Edit(probed.mutant.path, start, end, text, bool(statement)))

    controls = []
    for swapped, reached in ways.items():
        way = "swapped into a running process" if swapped else "imported from disk"
        places = _places(reached)
        controls += [
            Control(
                "a change that does nothing", way, (targets.sample(before(place, "None")),), False
            )
            for place in places[: _PLACES if swapped else 1]
        ]
        fatal = tuple(before(place, code) for code in _FATAL for place in places)
        controls.append(Control("a fatal change", way, fatal, True))
    return controls[::-1]


def _places(reached: list[tuple[Probed, Target]]) -> list[Probed]:
    """A few, from rarely reached to often. One that a probe saw reached is the surest."""
    seen = [pair for pair in reached if not pair[1].read] or reached
    seen.sort(key=lambda pair: pair[1].covering.bit_count())
    return [probed for probed, _ in seen[:: max(len(seen) // _PLACES, 1)][:_PLACES]]
