"""One working copy and its runner: the place where trials run, one after another."""

import contextlib
import dataclasses
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from refute.core.scratch import Copy
from refute.engine.bytecode import Bytecode
from refute.engine.outside import Outside
from refute.engine.project.sources import packages_of
from refute.engine.survey import LANE_MARKS
from refute.engine.workspace import Worker, Workspace, journal, last_output
from refute.worker.channel import Closed, Message
from refute.worker.messages import START, Ending, Point, Report, Setup, Trial
from refute.worker.probes import entries, marks
from refute.worker.sandbox.journal import Allowance, Event, Journal
from refute.worker.sandbox.policy import Policy

_DEFAULT_MEMORY_MB = 4096
_SPARE_SECONDS = 60


class Stopped(Exception):
    """The run is being abandoned, so whatever a trial seems to say means nothing."""


@dataclass(frozen=True)
class Run:
    """A trial's report, and what the sandbox saw meanwhile."""

    report: Report
    events: tuple[Event, ...] = ()


@dataclass(frozen=True)
class Conditions:
    """What a lane is given. Without an allowance its runs are observed rather than confined."""

    bytecode: Bytecode
    allowance: Allowance | None = None
    known: Path | None = None
    marks: Path | None = None
    aide: Message | None = None


class Lane:
    def __init__(
        self, workspace: Workspace, conditions: Conditions, copy: Copy | None = None
    ) -> None:
        self.position: Point = START
        self.on_asleep: Callable[[], None] = lambda: None
        self.stopped: Callable[[], bool] = lambda: False
        self.conditions = conditions
        self._workspace = workspace
        self._used = False
        self.entered = 0
        """The functions that trials have entered since this was last set to 0."""
        self._traced = ""
        self.copy = copy or workspace.scratch.copy()
        self._journal = Journal(journal(self.copy))
        self._worker: Worker | None = None
        self._identity = 0
        self._ahead: tuple[Policy, Worker] | None = None

    @property
    def started(self) -> bool:
        return self._worker is not None

    def start_ahead(self) -> None:
        """Have a runner load pytest now, in case the first trial finds the same sandbox needed."""
        marks.create(self._marks_file(), 1, 1)
        self._ahead = (policy := self._policy()), self._workspace.start("runner", self.copy, policy)
        with contextlib.suppress(Closed):
            self._ahead[1].channel.send({"ahead": True})

    def run(self, trial: Trial) -> Run:
        """The engine's one primitive. A runner cannot go back, so an earlier point restarts it."""
        if self.stopped():
            raise Stopped
        if trial.point < self.position:
            self.close()
        allowance = self.conditions.allowance
        faulty = bool(trial.edit or trial.files)
        outside = Outside(allowance.files) if faulty and allowance else None
        try:
            answer = self._ask(trial)
        except Closed:
            answer = None
        if answer is None:
            self.close()
            words = last_output(self.copy, 600)
            answer = {"report": Report(Ending.UNFIT, f"the runner failed. {words}").to_wire()}
        events = self._journal.read_new()
        if self._traced:
            self.entered |= entries.read(self._traced)
        if outside:
            outside.undo(events)
        if self.stopped():
            raise Stopped
        report = Report.from_wire(answer["report"])
        if report.message:
            message = self._workspace.as_the_user_knows_it(report.message, self.copy)
            report = dataclasses.replace(report, message=message)
        return Run(report, tuple(events))

    def close(self) -> None:
        if ahead := self._ahead:
            self._ahead = None
            ahead[1].end()
        worker, self._worker, self.position = self._worker, None, START
        if worker:
            worker.end()
            self._workspace.databases.identities.give_back(self._identity)

    def _ask(self, trial: Trial) -> Message | None:
        self._worker = self._worker or self._start()
        self.position = trial.point
        channel = self._worker.channel
        channel.send(trial.to_wire())
        # The runner speaks every few seconds during a trial, but not while it walks the suite.
        while (answer := channel.receive(trial.limit + _SPARE_SECONDS)) is not None:
            if "report" in answer:
                break
            if answer.get("asleep"):
                self.on_asleep()
        return answer

    def _start(self) -> Worker:
        workspace, copy, conditions = self._workspace, self.copy, self.conditions
        project = workspace.project
        if self._used:
            copy.reset()
        self._used = True
        conditions.bytecode.install(copy)
        marks_file = self._marks_file()
        if conditions.marks is None:
            marks.create(marks_file, 1, 1, size := conditions.bytecode.entries)
            self._traced = marks_file if size else ""
        databases = workspace.databases
        self._identity = databases.identities.take()
        setup = Setup(
            home=str(copy.home),
            tree=str(copy.tree),
            tmp=str(copy.tmp),
            template=str(copy.template),
            marks=marks_file,
            sources=project.sources.files,
            pytest_args=workspace.pytest_args(copy),
            redirects=workspace.imports.redirects(copy),
            executable=workspace.imports.executable(copy),
            memory_mb=project.memory_mb or _DEFAULT_MEMORY_MB,
            journal=str(journal(copy)),
            known=os.fspath(conditions.known or ""),
            identity=self._identity,
            databases=os.fspath(databases.folder or ""),
            databases_mark=databases.mark,
            separate=list(conditions.allowance.separate if conditions.allowance else ()),
            aide=conditions.aide,
        )
        worker = self._started_ahead() or workspace.start("runner", copy, self._policy())
        return worker.greet(vars(setup))

    def _started_ahead(self) -> Worker | None:
        """That runner, unless it has loaded some of the project, which then has no probes."""
        if self._ahead and self._ahead[0] == self._policy():
            worker, workspace = self._ahead[1], self._workspace
            ours = packages_of(workspace.scratch.template, workspace.project.sources.files)
            with contextlib.suppress(Closed):
                answer = worker.channel.receive(_SPARE_SECONDS)
                if answer and ours.isdisjoint(answer["loaded"]):
                    self._ahead = None
                    return worker
        self.close()
        return None

    def _marks_file(self) -> str:
        return str(self.conditions.marks or self.copy.private / LANE_MARKS)

    def _policy(self) -> Policy:
        project, copy = self._workspace.project, self.copy
        databases = map(str, filter(None, [self._workspace.databases.folder]))
        return Policy(
            protected=(str(project.root), str(copy.template)),
            free=(str(copy.home), *marks.files(self._marks_file()), *databases),
            allowance=self.conditions.allowance,
            writable=tuple(project.writable),
        )
