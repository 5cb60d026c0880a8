"""How much untested code it takes to cross a coverage threshold."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from refute.checks.gates.bench import Bench
from refute.checks.gates.run import Run
from refute.checks.gates.variables import start_of

TOTAL = re.compile(r"^(?:TOTAL|All files|Statements|Lines)\b.*\d", re.MULTILINE)
MOST_STATEMENTS = 20_000
_THRESHOLD = re.compile(rb"(?:fail[-_]under|--lines|\blines\"?:)\W{0,4}(\d{1,3}(?:\.\d+)?)")
_SETTINGS = (".toml", ".cfg", ".ini", ".json", ".config.js", ".sh", ".mk", "noxfile.py")


@dataclass(frozen=True)
class Sizes:
    enough: int
    """Crosses the threshold that seems to be set, or with none, takes a third off."""
    heavy: int
    """Crosses any threshold above 5%, unless the project is too large for that."""
    decisive: bool
    """Whether it is a hole if even `heavy` gets through."""
    has_threshold: bool


def sizes(bench: Bench, command: str, clean: Run, sources: Iterable[str]) -> Sizes:
    row = re.search(r"^TOTAL +(\d+) +\d+(?: +(\d+) +\d+)? +[\d.]+%", clean.output, re.MULTILINE)
    total = sum(map(int, row.groups("0"))) if row else sum(text.count("\n") for text in sources)
    files = [file for file in bench.files() if not file.suffix or file.name.endswith(_SETTINGS)]
    stated = [
        float(number)
        for text in (command.encode(errors="replace"), *map(start_of, files))
        for number in _THRESHOLD.findall(text)
    ]
    least = min((number for number in stated if 0 < number <= 100), default=None)
    # The extra hundredths outweigh rounding, and the lines that run as the functions are defined.
    enough = math.ceil(1.1 * total * (102 / (least or 68) - 1)) + 3
    heavy = min(max(40 * total, enough), MOST_STATEMENTS)
    return Sizes(min(enough, heavy), heavy, enough <= heavy or not least, least is not None)
