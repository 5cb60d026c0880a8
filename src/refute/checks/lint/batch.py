"""Examining many files, on every core when there are enough of them to pay for it."""

import gc
import os
import pickle
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from refute.checks.lint.examine import Examined, examine
from refute.checks.lint.subjects import Reader
from refute.checks.lint.verdicts import Verdicts
from refute.core import child, machine
from refute.core.texts import Texts
from refute.pipeline.files import Files
from refute.pipeline.follow import Follower

FILES_A_PROCESS = 300
_MAX_PROCESSES = 8
_DEADLINE = 3600.0


def reader_for(root: Path, paths: Sequence[str], own_checks: Sequence[str]) -> Reader:
    return Reader(Texts(root, paths), Follower(Files(root)), Verdicts(own_checks))


def examine_all(reader: Reader, paths: Sequence[str], own_checks: Sequence[str]) -> list[Examined]:
    count = min(machine.cores(), _MAX_PROCESSES, len(paths) // FILES_A_PROCESS)
    if count < 2:
        return _each(reader, paths)
    texts = reader.texts
    # Neighbours share their includes, so files are dealt out in runs.
    shares = [[p for i, p in enumerate(paths) if i // 16 % count == k] for k in range(count)]

    def elsewhere(share: list[str]) -> list[Examined]:
        request = pickle.dumps((texts.root, texts.paths, own_checks, share))
        argv = [sys.executable, "-P", "-m", __name__]
        done = child.run(argv, cwd=os.getcwd(), deadline=_DEADLINE, input=request)
        if done.status:
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise RuntimeError(said or f"a reading process ended with status {done.status}")
        examined: list[Examined] = pickle.loads(done.stdout)
        return examined

    with ThreadPoolExecutor(count) as pool:
        try:
            others = pool.map(elsewhere, shares[1:])
            found = _each(reader, shares[0]) + [each for share in others for each in share]
        except KeyboardInterrupt:
            child.end_all()
            raise
    return sorted(found, key=lambda each: each.path)


def _each(reader: Reader, paths: Sequence[str]) -> list[Examined]:
    # Syntax trees hold no cycles, and looking for some among them takes a third of the time.
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        return [examine(reader, path) for path in paths]
    finally:
        gc.set_threshold(*thresholds)


if __name__ == "__main__":
    root, known, own, share = pickle.load(sys.stdin.buffer)
    pickle.dump(_each(reader_for(root, known, own), share), sys.stdout.buffer)
