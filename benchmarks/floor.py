"""Run in a subject's own interpreter: what a fork of pytest costs, and what each test does.

python floor.py OUTPUT PYTEST_ARGS...
"""

import collections
import json
import os
import sys
import time

import pytest

FORKS = 50


class Stopwatch:
    def __init__(self):
        self.tests = collections.Counter()
        self.fork = 0.0

    def pytest_collection_finish(self):
        began = time.perf_counter()
        for _ in range(FORKS):
            os.waitpid(os.fork() or os._exit(0), 0)
        self.fork = (time.perf_counter() - began) / FORKS

    def pytest_runtest_logreport(self, report):
        if not hasattr(report, "context"):  # A subtest's time is in its test's too.
            self.tests[report.nodeid] += report.duration


if __name__ == "__main__":
    sys.path[0] = os.getcwd()
    status = pytest.main(["-q", *sys.argv[2:]], [stopwatch := Stopwatch()])
    with open(sys.argv[1], "w", encoding="utf-8") as file:
        json.dump(vars(stopwatch), file)
    sys.exit(status)
