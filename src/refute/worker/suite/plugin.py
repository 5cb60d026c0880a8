"""The hooks through which a run is arranged, and each test's result is told to refute."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Generator
from os import getpid
from types import ModuleType
from typing import Any

import pytest

from ..channel import Channel, Message
from ..runner.options import neutralise, trim
from .job import SCRATCH, Job, Status

Wrapper = Generator[None, Any, None]

# Of pytest-order, pytest-ordering, pytest-dependency and pytest-depends, and pytest's own recipe.
_ORDER_MARKS = frozenset({"order", "run", "dependency", "depends", "incremental"})
_NOT_RUN = "[NOTRUN]"
_LONGEST_WORDS = 300


class Settings:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._flags: list[str] = []
        self._seeds_hypothesis = False
        self.split_by = ""
        """How the project has pytest-xdist share out its tests."""

    def flags(self) -> list[str]:
        """What makes plain pytest run as this does."""
        seeded = self._seeds_hypothesis and "hypothesis" in sys.modules
        return self._flags + [f"--hypothesis-seed={self._job.seed}"] * seeded

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_load_initial_conftests(self, early_config: Any) -> Wrapper:
        self._adjust(early_config.known_args_namespace)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Wrapper:
        given = vars(config.option).get
        self.split_by = str(given("dist"))
        self._seeds_hypothesis = given("hypothesis_seed", "") is None
        wanted = {
            "-n0": given("numprocesses"),
            "--no-cov": given("cov_source"),
            "--maxfail=0": given("maxfail"),
            "--random-order-bucket=none": given("random_order_enabled"),
            "--randomly-dont-reorganize": given("randomly_reorganize"),
            f"--randomly-seed={self._job.seed}": given("randomly_seed") in ("default", "last"),
        }
        self._flags = [flag for flag, needed in wanted.items() if needed]
        self._adjust(config.option)
        yield

    def _adjust(self, options: Any) -> None:
        job = self._job
        base = os.path.join(job.tmp, "pytest")
        if job.worker is not None:
            # As under pytest-xdist, where fixtures meet in the folder above their own.
            os.makedirs(base, exist_ok=True)
            base = os.path.join(base, f"popen-gw{job.worker}")
            options.reuse_db = False  # Or each worker's database would stay on the server.
        if getattr(options, "hypothesis_seed", "") is None:
            options.hypothesis_seed = str(job.seed)
        if getattr(options, "randomly_seed", None) in ("default", "last"):
            options.randomly_seed = job.seed
        neutralise(options, base)
        options.log_file = os.devnull


class Reporter:
    def __init__(self, job: Job, channel: Channel, settings: Settings) -> None:
        self._job, self._channel, self._settings = job, channel, settings
        self._pid = getpid()
        self._ids: dict[int, str] = {}
        self._times: Counter[str] = Counter()
        self._collected: list[str] = []
        self._files: list[str] = []
        self._reports: list[Any] = []

    def pytest_load_initial_conftests(self) -> None:
        # After the hooks of other plugins, and just before pytest's own.
        self._tell({"event": "start"})

    def pytest_plugin_registered(self, plugin: object) -> None:
        file = vars(plugin).get("__file__") if isinstance(plugin, ModuleType) else None
        if self._job.paced and os.path.basename(file or "") == "conftest.py":
            self._tell({"event": "file", "id": self._relative(file)})

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self) -> Wrapper:
        self._tell({"event": "collecting"})
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        report = (yield).get_result()
        if isinstance(collector, pytest.Package) or collector.path.is_dir():
            if self._job.backwards:
                report.result.reverse()
        elif isinstance(collector, pytest.File):
            self._files.append(self._name(collector))
        if not report.passed:
            status, words = _judged([report])
            place = self._relative(collector.path), report.longrepr[1] if report.skipped else None
            self._tell(_result("uncollected", self._name(collector), status, words, *place))
        elif self._job.paced and isinstance(collector, pytest.File):
            self._tell({"event": "file", "id": self._name(collector)})

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Wrapper:
        # Ahead of the other plugins, so that an order which the project enforces still holds.
        by_id = {self._id(item): item for item in items}
        self._collected = list(by_id)
        if self._job.tests is not None:
            items[:] = [by_id[each] for each in self._job.tests if each in by_id]
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> Wrapper:
        config, job = session.config, self._job
        config.option.continue_on_collection_errors = True
        items = [] if config.option.collectonly else session.items
        ordered, groups = [], {}
        for item in items:
            for mark in item.iter_markers():
                if mark.name in _ORDER_MARKS:
                    ordered.append(self._id(item))
                elif mark.name == "xdist_group":
                    groups[self._id(item)] = str([*mark.args, *mark.kwargs.values()])
        plan = {
            "event": "plan",
            "collected": self._collected,
            "files": list(dict.fromkeys(self._files)),
            "order": [self._id(item) for item in items],
            "ordered": ordered,
            "groups": groups,
            "split_by": self._settings.split_by,
            "flags": self._settings.flags(),
        }
        trim(session, job.tree)
        self._tell(plan, wait=job.worker is not None)
        if job.worker is not None:
            # Only now: a plugin that saw this at its start would look for a controller.
            config.workeroutput = {}
            config.workerinput = {
                "workerid": f"gw{job.worker}",
                "workercount": job.workers,
                "testrunuid": os.environ.get("PYTEST_XDIST_TESTRUNUID", ""),
                "mainargv": sys.argv,
            }
        yield
        if job.worker is not None:
            del config.workerinput, config.workeroutput
        self._tell({"event": "end"})

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        self._reports = []
        outcome = yield
        if outcome.excinfo is None:
            status, words = _judged(self._reports)
            file, line, _ = item.location
            path = self._relative(item.config.rootpath / file)
            if line is None or line < 0 or path.startswith("../"):
                path, line = self._relative(item.path), None
            line = None if line is None else line + 1
            self._tell(_result("test", self._id(item), status, words, path, line))

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._reports.append(report)

    def _id(self, item: Any) -> str:
        if id(item) not in self._ids:
            name = self._name(item)
            self._times[name] += 1
            again = self._times[name]
            self._ids[id(item)] = name if again == 1 else f"{name}[again {again}]"
        return self._ids[id(item)]

    def _name(self, node: Any) -> str:
        """As pytest would take it in the project's root, which need not be its `rootdir`."""
        _, separator, rest = str(node.nodeid).partition("::")
        return self._relative(node.path) + separator + rest.replace(self._job.home, SCRATCH)

    def _relative(self, path: object) -> str:
        inside = str(path).removeprefix(self._job.tree + "/")
        return os.path.relpath(inside, self._job.tree) if inside.startswith("/") else inside

    def _tell(self, message: Message, wait: bool = False) -> None:
        if getpid() != self._pid:
            os._exit(0)  # A test forked, and its child ran on.
        wait = wait or self._job.paced
        self._channel.send(message | {"waits": wait})
        if wait:
            self._channel.receive()


def _result(
    event: str, name: str, status: Status, words: str, path: str, line: int | None
) -> Message:
    place = {"path": path, "line": line}
    return {"event": event, "id": name, "status": status.name, "words": words, **place}


def _judged(reports: list[Any]) -> tuple[Status, str]:
    for report in reports:
        if report.failed:
            return Status.FAILED, _error(report)
    for report in reports:
        if hasattr(report, "context"):  # A subtest that is skipped leaves the test to pass.
            continue
        if (reason := getattr(report, "wasxfail", None)) is not None:
            return Status.SKIPPED if _NOT_RUN in reason else Status.XFAILED, reason
        if report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longrepr
            return Status.SKIPPED, str(reason).removeprefix("Skipped: ")[:_LONGEST_WORDS]
    return Status.PASSED if reports else Status.ABSENT, ""


def _error(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash is not None:
        return str(crash.message).strip().partition("\n")[0][:_LONGEST_WORDS]
    lines = str(report.longrepr).strip().split("\n")
    marked = [line[1:] for line in lines if line.startswith("E ")]
    return (marked or lines)[-1].strip()[:_LONGEST_WORDS]
