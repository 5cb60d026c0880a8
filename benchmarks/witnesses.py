"""How many survivors get a witness, and how long that takes, on the benchmark's projects.

    python benchmarks/witnesses.py FOLDER... [--no-op] [--sample 40]

Each FOLDER is a project with a `.venv`, as `benchmarks/run.py` leaves them. The reports go to its
`.refute/`. With `--no-op`, each survivor is searched with its change left out, so that every
witness is a false one. `--sample` prints that many refuted findings, to be labelled.
"""

import argparse
import contextlib
import dataclasses
import json
import os
import random
import tomllib
from pathlib import Path
from unittest import mock

from refute.checks.mutate.options import Options
from refute.checks.mutate.witnesses import seek
from refute.core.context import Progress
from refute.reports import json_report
from refute.run.checks import run_checks

SUBJECTS = tomllib.loads(Path(__file__).with_name("subjects.toml").read_text("utf-8"))


def unchanged(survivors):
    def emptied(*arguments):
        return [
            dataclasses.replace(
                each,
                edit=dataclasses.replace(each.edit, replacement=each.mutant.original, padding=""),
            )
            for each in survivors(*arguments)
        ]

    return emptied


def measure(folder, no_op):
    os.environ["VIRTUAL_ENV"] = str(folder / ".venv")
    (folder / ".refute").mkdir(exist_ok=True)
    tests = tuple(SUBJECTS[folder.name]["tests"])
    options = Options(pytest_args=tests, cache=False, mutants_file=folder / ".refute/mutants.json")
    change = mock.patch.object(seek, "_survivors", unchanged(seek._survivors))
    with change if no_op else contextlib.nullcontext():
        report = json_report.render(run_checks(folder, {"mutate": options}, None, Progress()))
    (folder / ".refute/report.json").write_text(report, encoding="utf-8")
    return json.loads(report)["checks"][0]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--no-op", action="store_true")
    parser.add_argument("--sample", type=int, default=0)
    arguments = parser.parse_args()
    refuted = []
    print("| Project | Survivors | With a witness | Tests | Hints | Seconds a survivor |")
    for folder in arguments.folders:
        check = measure(folder.resolve(), arguments.no_op)
        survived, figures = check["measurements"]["survived"], check["measurements"]["witnesses"]
        print(
            f"| {folder.name} | {survived} | {figures['witnessed']} "
            f"({100 * figures['witnessed'] // survived}%) | {figures['tests']} "
            f"| {sum(figures['hints'].values())} | {figures['seconds'] / survived:.1f} |",
            flush=True,
        )
        refuted += [(folder.name, each) for each in check["findings"] if each["test"]]
    for name, finding in random.Random(0).sample(refuted, min(arguments.sample, len(refuted))):
        print(name, finding["id"], *finding["diff"], finding["message"], sep="\n    ")


if __name__ == "__main__":
    main()
