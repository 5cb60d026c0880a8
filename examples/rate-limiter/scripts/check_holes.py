"""Exit 0 only if the report of `refute mutate --json FILE` has a witness of each README hole."""

import json
import sys
from pathlib import Path

# Each hole, and the text that its surviving mutant adds.
HOLES = {
    "the boundary": "requests[0] > self._window",
    "the window's size": "self._window * 1.5",
    "key identity": "key.lower()",
    "the lock": "if True:",
}


def main(report: Path) -> int:
    [check] = json.loads(report.read_text(encoding="utf-8"))["checks"]
    findings = [member for each in check["findings"] for member in (each, *each["also"])]
    witnessed = [each for each in findings if each["rule"] == "mutant-survived"]
    shown = {
        hole: next((each for each in witnessed if text in "".join(added(each))), None)
        for hole, text in HOLES.items()
    }
    shown["the memory"] = next((each for each in findings if each["rule"] == "state-grows"), None)
    if first := shown["the boundary"]:
        print(f"\nThe witness of the first hole:\n\n{first['test']}")
    print("The holes in a suite with 100% branch coverage:")
    for hole, finding in shown.items():
        print(f"    {hole}:", f"refute show {finding['id']} --test" if finding else "NOT SHOWN")
    return 0 if all(shown.values()) else 1


def added(finding: dict) -> list[str]:
    return [line for line in finding["diff"] if line.startswith("+")]


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
