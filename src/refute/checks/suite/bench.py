"""Running pytest in a fresh interpreter and a fresh copy, in given conditions."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from refute.checks.suite import shell
from refute.checks.suite.footprints import Footprints
from refute.checks.suite.runs import Conditions, Record, Run, Tests, Ties, file_of
from refute.core.child import Child
from refute.core.errors import CannotCheck
from refute.core.scratch import Copy
from refute.core.tables.suite import SuiteConfig
from refute.core.words import duration
from refute.engine.bytecode import Bytecode
from refute.engine.lane import Stopped
from refute.engine.pytest_args import places_given
from refute.engine.workspace import Workspace, journal, last_output, output
from refute.worker.channel import Closed, Message
from refute.worker.disk.mirror import remove_tree
from refute.worker.sandbox.journal import Allowance, Event, Journal
from refute.worker.suite.job import Job, Status

T = TypeVar("T")

HASH_SEED = "PYTHONHASHSEED"
_SHUTDOWN_SECONDS = 10.0
_LINES_SHOWN = 8


class Bench:
    def __init__(self, workspace: Workspace, config: SuiteConfig) -> None:
        self.workspace, self.config = workspace, config
        self.runs = 0
        self.deadline = config.timeout
        self.options = list(workspace.project.pytest_args)
        """The user's arguments, less those that say where the tests are."""
        self._allowance: Allowance | None = None
        self._usually_refused: set[Event] = set()
        self._bytecode = Bytecode()
        self._idle: list[Copy] = []
        self._children: set[Child] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def first(self, conditions: Conditions) -> tuple[Run, Footprints]:
        """The observed run, which sets the deadline of the others. Raises CannotCheck."""
        project = self.workspace.project
        self._bytecode.borrow(project.root, self.workspace.scratch.template)
        with self.prepared(conditions) as (copy, env):
            with contextlib.closing(Footprints(copy)) as footprints:
                run = self._pytest(copy, env, conditions, footprints=footprints)
            self._bytecode.compiled_in(copy)
        self.deadline = min(self.deadline, 60 + 10 * run.seconds)
        events = [event for _, event in footprints.events]
        self._usually_refused = {event for event in events if event.denied}
        allowance = Allowance.from_events(events)
        # The sandbox cannot grant a folder above the project and still protect the project.
        above = {str(up) for tree in (project.root, copy.template) for up in tree.parents}
        if above.isdisjoint(map(os.path.dirname, allowance.files)):
            self._allowance = allowance
        places = places_given(project, [*run.collected, *run.uncollected])
        self.options = [word for at, word in enumerate(project.pytest_args) if at not in places]
        return run, footprints

    def run(self, conditions: Conditions) -> Run:
        try:
            with self.prepared(conditions) as (copy, env):
                if conditions.shares:
                    return self._side_by_side(copy, env, conditions)
                if conditions.second:
                    self._pytest(copy, env, conditions)
                return self._pytest(copy, env, conditions)
        except CannotCheck as error:
            # What was taken away may be just what the preparation needs.
            if error.rule != "suite-unprepared" or not conditions.files:
                raise
            return Run(conditions, printed=str(error))

    def again(self, first: Run, seed: int) -> Callable[[], Run]:
        """A second run in the copy that `first`, the latest run, has left behind."""
        copy, conditions = self._idle.pop(), replace(first.conditions, seed=seed, second=True)
        return partial(self._pytest, copy, self._environment(copy, conditions), conditions)

    def together(self, tasks: Sequence[Callable[[], T]], at_once: int) -> list[T]:
        with ThreadPoolExecutor(at_once) as pool:
            try:
                return [future.result() for future in [pool.submit(task) for task in tasks]]
            except BaseException:
                self._stopped = True
                for child in self._children.copy():
                    child.end()
                raise

    @contextlib.contextmanager
    def prepared(self, conditions: Conditions) -> Iterator[tuple[Copy, dict[str, str]]]:
        """A copy as it was at the start, less what the conditions take away. Raises CannotCheck."""
        with self._lock:
            copy = self._idle.pop() if self._idle else None
        if copy:
            copy.reset()
        else:
            self._bytecode.install(copy := self.workspace.scratch.copy())
        try:
            for path in conditions.files:
                remove_tree(copy.tree / path)
            whole = self._environment(copy, replace(conditions, variables=()))
            for command in self.config.prepare:
                self._prepare(copy, whole, command)
            output(copy).write_bytes(b"")
            yield copy, self._environment(copy, conditions)
        finally:
            self._idle.append(copy)

    def messages(
        self,
        copy: Copy,
        env: Mapping[str, str],
        conditions: Conditions,
        deadline: float,
        **task: Any,
    ) -> Iterator[Message]:
        """What a worker says, until it ends. The last is `late` if it ran out of time."""
        workspace, imports = self.workspace, self.workspace.imports
        job = Job(
            home=str(copy.home),
            tree=str(copy.tree),
            tmp=str(copy.tmp),
            arguments=workspace.pytest_args(copy),
            redirects=imports.redirects(copy),
            executable=imports.executable(copy),
            seed=conditions.seed,
            backwards=conditions.backwards,
        )
        due = time.monotonic() + deadline
        with self._lock:
            self.runs += 1
        policy = shell.policy(workspace, copy, self._allowance if conditions.confined else None)
        worker = workspace.start("suite.run", copy, policy, env)
        channel = worker.channel
        with contextlib.closing(channel), self._owned(worker.child), contextlib.suppress(Closed):
            worker.greet(vars(replace(job, **task)))
            while message := channel.receive(max(due - time.monotonic(), 0)):
                yield message
                if message.get("waits"):
                    channel.send({})
                if message["event"] == "exit":
                    worker.child.wait(_SHUTDOWN_SECONDS)
                    break
            else:
                yield {"event": "late"}

    def printed(self, copy: Copy) -> str:
        lines = last_output(copy).split("\n")[-_LINES_SHOWN:]
        return self.workspace.as_the_user_knows_it("\n".join(lines), copy)

    @contextlib.contextmanager
    def _owned(self, child: Child) -> Iterator[Child]:
        self._children.add(child)
        try:
            with child:
                if self._stopped:
                    raise Stopped
                yield child
        finally:
            self._children.discard(child)
        if self._stopped:
            raise Stopped

    def _environment(self, copy: Copy, conditions: Conditions) -> dict[str, str]:
        env = self.workspace.environment(copy)
        env = {name: value for name, value in env.items() if name not in conditions.variables}
        return env | {HASH_SEED: hash_seed(conditions)}

    def _prepare(self, copy: Copy, env: Mapping[str, str], command: str) -> None:
        started = shell.start(self.workspace, copy, command, env, self.config.timeout)
        with self._owned(started) as child:
            status = child.wait()
        if status:
            how = "ran out of time" if child.timed_out else f"exited {status}"
            raise CannotCheck(
                "suite-unprepared",
                f"The preparation `{command}` {how}.\n{self.printed(copy)}".strip(),
                next="Mend it, or `prepare` under `[suite]`.",
            )

    def _side_by_side(self, copy: Copy, env: dict[str, str], conditions: Conditions) -> Run:
        count = len(conditions.shares)
        start = threading.Barrier(count)

        def work(number: int, tests: Tests) -> Run:
            identity = {
                "PYTEST_XDIST_WORKER": f"gw{number}",
                "PYTEST_XDIST_WORKER_COUNT": str(count),
                "PYTEST_XDIST_TESTRUNUID": f"{conditions.seed:032x}",
            }
            task: Message = {"tests": tests, "worker": number, "workers": count}
            try:
                return self._pytest(copy, env | identity, conditions, start=start, **task)
            finally:
                start.abort()

        tasks = [partial(work, *numbered) for numbered in enumerate(conditions.shares)]
        run, *others = self.together(tasks, count)
        for other in others:
            run.add(other)
        return run

    def _pytest(
        self,
        copy: Copy,
        env: Mapping[str, str],
        conditions: Conditions,
        footprints: Footprints | None = None,
        start: threading.Barrier | None = None,
        **task: Any,
    ) -> Run:
        if conditions.named or conditions.collect:
            options = self.workspace.with_pytest_args(self.options).pytest_args(copy)
            places = conditions.places() if conditions.named else conditions.collect
            task["arguments"] = [*options, *places]
        if not conditions.named:
            task.setdefault("tests", conditions.tests)
        events = Journal(journal(copy))
        events.read_new()
        run, began = Run(conditions), time.monotonic()
        task["paced"] = footprints is not None
        for message in self.messages(copy, env, conditions, self.deadline, **task):
            self._note(run, message, copy)
            if footprints:
                footprints.note(message)
            if start and message["event"] == "plan":
                with contextlib.suppress(threading.BrokenBarrierError):
                    start.wait()
        run.seconds, run.printed = time.monotonic() - began, self.printed(copy)
        if conditions.confined:
            new = set(events.read_new()) - self._usually_refused
            run.refused = sorted(event.describe() for event in new if event.denied)
        self._account_for_the_rest(run)
        return run

    def _note(self, run: Run, message: Message, copy: Copy) -> None:
        event = message["event"]
        if event in ("test", "uncollected"):
            words = self.workspace.as_the_user_knows_it(message["words"], copy)
            words = words.replace(str(copy.tmp), "$TMPDIR")
            record = Record(Status[message["status"]], words, message["path"], message["line"])
            (run.tests if event == "test" else run.uncollected)[message["id"]] = record
        elif event == "plan":
            run.collected, run.flags = set(message["collected"]), message["flags"]
            run.files = tuple(message["files"])
            run.orders.append(tuple(message["order"]))
            run.ties = Ties(frozenset(message["ordered"]), message["groups"], message["split_by"])
        elif event == "exit":
            run.exit_status = message["status"]
        elif event == "late":
            run.timed_out = True

    def _account_for_the_rest(self, run: Run) -> None:
        unfinished = [test for order in run.orders for test in order if test not in run.tests]
        if run.timed_out and (unfinished or not run.orders):
            where = unfinished[0] if unfinished else "collection"
            run.cut_short = f"pytest was still in {where} after {duration(self.deadline)}"
        elif unfinished:
            run.cut_short = f"pytest ended in the middle of {unfinished[0]}"
            path = file_of(unfinished[0])
            run.tests[unfinished[0]] = Record(Status.FAILED, "pytest ends during this test", path)


def hash_seed(conditions: Conditions) -> str:
    """The user's own, where that is fixed."""
    fixed = os.environ.get(HASH_SEED, "")
    kept = fixed.isdigit() and HASH_SEED not in conditions.variables
    return fixed if kept else str(conditions.seed)
