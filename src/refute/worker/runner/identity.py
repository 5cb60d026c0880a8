"""Telling fixtures which worker they run in, as pytest-xdist would.

It holds only while tests run. Plugins and skip marks that look earlier or later find plain pytest:
as workers they would expect a controller, or leave out tests.
"""

from __future__ import annotations

import os
import sys
from typing import Any

from ..messages import Setup


def assume(config: Any, setup: Setup) -> None:
    name, count = f"gw{setup.identity}", max(setup.identity + 1, os.cpu_count() or 1)
    config.workerinput = {
        "workerid": name,
        "workercount": count,
        "testrunuid": setup.databases_mark,
        "mainargv": sys.argv,
    }
    config.workeroutput = {}
    os.environ["PYTEST_XDIST_WORKER"] = name
    os.environ["PYTEST_XDIST_WORKER_COUNT"] = str(count)
    os.environ["PYTEST_XDIST_TESTRUNUID"] = setup.databases_mark


def shed(config: Any) -> None:
    for name in ("workerinput", "workeroutput"):
        vars(config).pop(name, None)
