"""Exit 0 only if the report of `refute mutate --json FILE` shows each hole in the README."""

import json
import sys
from pathlib import Path

SURVIVOR_RULES = {"mutant-survived", "mutant-unproven"}
# Each hole, and the text that its surviving mutant adds.
HOLES = {
    "the boundary": "requests[0] > self._window",
    "the window's size": "self._window * 1.5",
    "key identity": "key.lower()",
    "the lock": "if True:",
}


def main(report: Path) -> int:
    [check] = json.loads(report.read_text(encoding="utf-8"))["checks"]
    if not check["measurements"].get("score"):
        print("The run has no score, so its survivors show nothing.")
        return 1
    added = {
        line: finding["id"]
        for finding in check["findings"]
        if finding["rule"] in SURVIVOR_RULES
        for line in finding["diff"]
        if line.startswith("+")
    }
    shown = {
        hole: next((identity for line, identity in added.items() if text in line), None)
        for hole, text in HOLES.items()
    }
    print("\nThe holes in a suite with 100% branch coverage:")
    for hole, identity in shown.items():
        print(f"    {hole}: {f'shown by mutant {identity}' if identity else 'NOT SHOWN'}")
    return 0 if all(shown.values()) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
