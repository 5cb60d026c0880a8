"""Time refute beside its peers, one after another with equal workers, and print a table.

Nothing else should run on the machine meanwhile.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import comparisons
import contenders
from contenders import Timing
from subject import Subject, listed

PEERS = ("mutmut", "moonbuggy", "plain")
HEAD = """\
| Project | Tool | Decided | Seconds | A second | refute's rate over it | Remark |
| --- | --- | ---: | ---: | ---: | ---: | --- |"""


def measure(subject: Subject, given: argparse.Namespace) -> Iterator[str]:
    def row(tool: str, timing: Timing, *remarks: str) -> str:
        ratio = f"{refute.rate / timing.rate:.1f}" if timing.decided else "failed"
        figures = f"{timing.decided:,}", f"{timing.seconds:.1f}", f"{timing.rate:.1f}", ratio
        remark = "; ".join(filter(None, [timing.remark, *remarks]))
        return f"| {' | '.join([subject.name, tool, *figures, remark])} |"

    folder, jobs = given.folder, given.jobs
    ours = subject.checkout(folder / "refute", sys.executable)
    refute = contenders.refute(subject, ours, jobs)
    floor = comparisons.floor(subject, ours, jobs)
    yield row("refute", refute, f"floor {floor:.1f} s")
    if "mutmut" in given.peers:
        theirs = subject.checkout(folder / "mutmut", sys.executable, "mutmut==3.8.1")
        timing = contenders.mutmut(subject, theirs, jobs)
        lines, missed = comparisons.lines_missed(ours, theirs)
        (folder / f"{subject.name}-missed.txt").write_text("\n".join(missed), encoding="utf-8")
        yield row(
            "mutmut 3.8.1", timing, f"refute mutates {lines - len(missed)} of its {lines} lines"
        )
    if "moonbuggy" in given.peers:
        theirs = subject.checkout(folder / "moonbuggy", given.newer_python, "moonbuggy==0.2.0")
        yield row("moonbuggy 0.2.0", contenders.moonbuggy(subject, theirs, jobs))
    if "plain" in given.peers:
        yield row("write and run", contenders.plain_loop(subject, ours, jobs, given.sample))


def main() -> None:
    libraries = listed("subjects.toml")
    subjects = libraries | listed("applications.toml")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"of {', '.join(subjects)}; default: the libraries"
    )
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--sample", type=int, default=30, help="mutants for the plain loop")
    parser.add_argument("--newer-python", default="3.12", help="for moonbuggy, which needs 3.12")
    parser.add_argument(
        "--folder", type=Path, default=Path(tempfile.gettempdir(), "refute-benchmarks")
    )
    given = parser.parse_args()
    given.folder = given.folder.resolve()
    if unknown := set(given.names) - subjects.keys():
        parser.error(f"no such project: {', '.join(sorted(unknown))}")
    print(HEAD, flush=True)
    for name in given.names or libraries:
        for line in measure(subjects[name], given):
            print(line, flush=True)


if __name__ == "__main__":
    main()
