"""The process that keeps a session warm on a worker. It starts in the tree that was sent.

It hears one `job` and answers `ready`. For each `batch` it then says `tried` of each mutant, and
at last `judged`. Whenever it cannot go on, it says `unfit` and why.
"""

import contextlib
import dataclasses
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from refute.checks.mutate.cluster import parcel
from refute.checks.mutate.combine import known_as
from refute.checks.mutate.options import Options
from refute.checks.mutate.run import MutationRun
from refute.checks.mutate.session import Session, find_project, open_session
from refute.checks.mutate.wire import run_to_json
from refute.core.config import load_config
from refute.core.context import Context
from refute.core.errors import CannotCheck, UsageError
from refute.core.source_state import source_state
from refute.engine.project.sources import Sources
from refute.engine.survey import Probed
from refute.engine.verdict import Verdict
from refute.worker.channel import Channel, Closed, Message

PYTHON_VARIABLE = "REFUTE_PYTHON"

Say = Callable[[Message], None]


def main(channel: Channel) -> None:
    inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
    lock = threading.Lock()

    def say(message: Message) -> None:
        with lock, contextlib.suppress(Closed):
            channel.send(message)

    def listen() -> None:
        with contextlib.suppress(Closed):
            while message := channel.receive():
                inbox.put(message)
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)

    # Not SIGINT, whose handling the tests inherit from whoever started the worker.
    signal.signal(signal.SIGUSR1, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        threading.Thread(target=listen, daemon=True).start()
        try:
            _work(inbox.get, say)
        except CannotCheck as error:
            say({"unfit": f"{error.rule}: {error}"})
        except UsageError as error:
            say({"unfit": str(error)})


def _work(hear: Callable[[], Message], say: Say) -> None:
    greeting = hear()
    if greeting["format"] != parcel.FORMAT:
        raise UsageError("its refute is another build of this version")
    job, root = parcel.Job(**greeting["job"]), Path.cwd()
    # Dask gives its workers a seed of its own, with which the tests would see sets in other orders.
    os.environ["PYTHONHASHSEED"] = job.hash_seed
    paths = [*(str(root / entry) for entry in job.python_path), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    context = Context(root, load_config(root), source_state(root), _python(job))
    options = Options(
        paths=tuple(job.sources["files"]),
        operators=tuple(job.operators),
        pytest_args=tuple(each.replace(f"{job.root}/", f"{root}/") for each in job.pytest_args),
        jobs=job.jobs or greeting["threads"],
        whole_suite=job.whole_suite,
        cache=False,
    )
    project = dataclasses.replace(find_project(context, options), sources=Sources(**job.sources))
    with open_session(MutationRun(), project, context, options) as session:
        run = session.run
        mutants = {probed.mutant.id: probed for probed in session.survey.mutants}
        part = MutationRun(tests=run.tests, remarks=run.remarks, jobs=run.jobs)
        facts = {
            "python": project.interpreter.version[:2],
            "suite": parcel.suite_of(session),
            "shared": bool(session.campaign.shared),
        }
        say({"ready": run_to_json(part), "mutants": list(mutants), **facts})
        while True:
            order = hear()
            _judge(session, [mutants[key] for key in order["batch"]], order, say)


def _judge(session: Session, batch: list[Probed], order: Message, say: Say) -> None:
    def tell(probed: Probed, verdict: Verdict) -> None:
        say({"tried": probed.mutant.id, "fate": verdict.fate.value})

    run, before = session.run, session.run.verdicts
    session.campaign.set_aside(known_as(order["flaky"], run.tests))
    seconds = order["seconds"]
    session.judge(batch, tell, None if seconds is None else time.monotonic() + seconds)
    news = {key: each for key, each in run.verdicts.items() if each is not before.get(key)}
    part = MutationRun(verdicts=news, flaky=run.flaky, controls=run.controls)
    say({"judged": run_to_json(part)})


def _python(job: parcel.Job) -> Path | None:
    """The worker's own choice, or the client's path if it is here too, or the usual search."""
    if chosen := os.environ.get(PYTHON_VARIABLE):
        return Path(chosen)
    return Path(job.python) if os.path.isfile(job.python) else None


if __name__ == "__main__":
    main(Channel(int(sys.argv[1]), int(sys.argv[2])))
