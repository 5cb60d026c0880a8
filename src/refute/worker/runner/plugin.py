"""The runner's hold on pytest. Every hook that it uses is here."""

from __future__ import annotations

import contextlib
import gc
import os
import sys
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

from ..messages import Ending, Point, Stage
from . import frozen_time, identity, shrinking
from .options import neutralise, trim

if TYPE_CHECKING:
    from .recorder import Recorder
    from .server import Runner

Wrapper = Generator[None, Any, None]


class Plugin:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._basetemp = os.path.join(runner.setup.tmp, "pytest")

    @property
    def _recorder(self) -> Recorder | None:
        return self._runner.attempt.recorder if self._runner.attempt else None

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_load_initial_conftests(self, early_config: Any) -> Wrapper:
        neutralise(early_config.known_args_namespace, self._basetemp)
        self._runner.hazards.own_captured_output(early_config)
        gc.enable()
        outcome = yield
        attempt = self._runner.attempt
        if outcome.excinfo and attempt and not attempt.recorder:
            error = outcome.excinfo[1]
            where = os.path.relpath(getattr(error, "path", "conftest.py"), self._runner.setup.tree)
            attempt.end(Ending.EXCEPTION, _last_line(str(error)), where)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Wrapper:
        neutralise(config.option, self._basetemp)
        yield

    @pytest.hookimpl(hookwrapper=True, specname="pytest_make_collect_report")
    def pytest_make_collect_report_recorded(self, collector: Any) -> Wrapper:
        recorder = self._recorder if _is_file(collector) else None
        if recorder:
            recorder.collecting()
        with self._only_wanted_methods(collector):
            yield
        if recorder:
            recorder.collected(collector.nodeid)

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Any:
        if _is_file(collector) and self._unwanted(collector.nodeid):
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str) -> list[Any] | None:
        return [] if self._unwanted(f"{collector.nodeid}::{name}") else None

    @contextlib.contextmanager
    def _only_wanted_methods(self, collector: Any) -> Iterator[None]:
        """Pytest asks unittest, and no hook, for the tests of a TestCase."""
        attempt = self._runner.attempt
        if type(collector).__name__ != "UnitTestCase" or not attempt or attempt.wanted is None:
            yield
            return
        loader = sys.modules["unittest"].TestLoader
        usual = loader.getTestCaseNames
        loader.getTestCaseNames = lambda *given: [
            name for name in usual(*given) if not self._unwanted(f"{collector.nodeid}::{name}")
        ]
        try:
            yield
        finally:
            loader.getTestCaseNames = usual

    def _unwanted(self, node_id: str) -> bool:
        attempt = self._runner.attempt
        return attempt is not None and attempt.wanted is not None and node_id not in attempt.wanted

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed and (attempt := self._runner.attempt):
            if attempt.recorder:
                attempt.recorder.collection_failed(report.nodeid, str(report.longrepr))
            else:
                attempt.end(Ending.EXCEPTION, _last_line(str(report.longrepr)), report.nodeid)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool:
        runner = self._runner
        if session.testsfailed and not session.config.option.continue_on_collection_errors:
            raise session.Interrupted(f"{session.testsfailed} errors during collection")
        if session.config.option.collectonly:
            return True
        frozen_time.quicken(runner.setup.tree)
        if runner.databases.attach():
            identity.assume(session.config, runner.setup)
        by_index = runner.baseline_items.match(session.items)
        if recorder := self._recorder:
            recorder.collection_finished(session)
        elif runner.attempt is None or runner.attempt.trial.widen:
            runner.watch = runner.watching(session.items)
        if not self._recorder:
            trim(session, runner.setup.tree)
            shrinking.stop_at_first_failure(runner.setup.tree)
        if runner.attempt is None:
            self._walk(session, by_index)
        assert runner.attempt is not None
        runner.before_tests(by_index)
        while runner.attempt.run_tests(session, by_index):
            runner.take_next_trial()
        identity.shed(session.config)
        return True

    def _walk(self, session: Any, by_index: dict[int, Any]) -> None:
        """Run the suite unmutated, pausing before each test. Only a forked child returns."""
        runner = self._runner
        if not len(by_index) == len(session.items) == len(runner.known.ids):
            runner.refuse("pytest collected other tests than in the baseline")
        runner.stop_watching_imports()
        # Done once here, or else by every child.
        for item in session.items:
            _ = item.location
        if factory := getattr(session.config, "_tmp_path_factory", None):
            factory.getbasetemp()
        skippable = set(runner.known.skippable)
        for index in range(len(by_index)):
            runner.pause(Point(Stage.TEST, index))
            if runner.attempt:
                return
            if index not in skippable:
                item, following = by_index[index], by_index.get(index + 1)
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            session.testsfailed = 0
        runner.refuse("the run went past this point")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: Any) -> None:
        # The last test was torn down for its neighbour in the suite, which may have been skipped.
        state = item.session._setupstate
        if state.stack and next(reversed(state.stack)) not in item.listchain():
            state.teardown_exact(item)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Wrapper:
        shared, recorder = fixturedef.scope != "function", self._recorder
        if shared and recorder:
            recorder.fixture_begins()
        elif shared:
            self._runner.progress.allow(self._runner.known.fixtures.get(fixturedef.argname, 0.0))
        outcome = yield
        if shared and recorder:
            recorder.fixture_ends(fixturedef.argname)
        if (watch := self._runner.watch) and not outcome.excinfo:
            if shared:
                name = f"fixture {fixturedef.baseid}::{fixturedef.argname}"
                in_one_file = fixturedef.scope in ("module", "class")
                owner = str(request.node.path) if in_one_file else ""
                watch.memory.add(name, outcome.get_result(), owner)
                fixturedef.addfinalizer(lambda: watch.memory.drop(name))
            elif fixturedef.argname == "tmp_path":
                watch.files.disregard(str(outcome.get_result()))

    def pytest_runtest_logreport(self, report: Any) -> None:
        attempt = self._runner.attempt
        if attempt and attempt.recorder:
            attempt.recorder.reported(report)
        elif attempt and report.failed:
            attempt.failed(str(report.longrepr))


def _is_file(collector: Any) -> bool:
    return isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].removeprefix("E ").strip()[:300]
