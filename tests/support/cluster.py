"""A real `dask scheduler` and real `dask worker`s on loopback, and what they leave behind."""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from support.environments import variables
from support.project import PATIENCE

_LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


def eventually(condition):
    deadline = time.monotonic() + PATIENCE / 2
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return met


def processes_in(folder):
    """The ids of those that work in the folder, or name it."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            words = os.readlink(process / "cwd") + (process / "cmdline").read_text(errors="replace")
            if f"{folder}/refute-" in words:
                found.append(int(process.name))
    return found


class Cluster(contextlib.ExitStack):
    def __init__(self, home):
        super().__init__()
        self.home, self.temporary = home, home / "temporary"
        self.temporary.mkdir()
        file = home / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port=0", f"--scheduler-file={file}")
        assert eventually(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    @contextlib.contextmanager
    def worker(self, name, **environment):
        """One that has joined. Its tests can tell by $MACHINE where they are."""
        options = "--no-nanny", "--nthreads=1", f"--name={name}"
        process = self._start("worker", self.address, *options, MACHINE=name, **environment)
        log = self.home / f"{name}.log"
        try:
            assert eventually(lambda: "Registered to" in log.read_text()), log.read_text()
            yield process
        finally:
            process.kill()
            process.wait()

    def leftovers(self):
        return [*self.temporary.glob("refute-*"), *processes_in(self.temporary)]

    def _start(self, *arguments, **environment):
        environment |= {
            "TMPDIR": str(self.temporary),
            "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
            "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
        }
        with (self.home / f"{environment.get('MACHINE', 'scheduler')}.log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "dask", *arguments, *_LOOPBACK],
                cwd=self.home,
                env=variables() | environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.callback(process.wait)
        self.callback(process.kill)
        return process
