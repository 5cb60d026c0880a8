"""Judging a session's mutants on a cluster, into the run that judging them here would give."""

import contextlib
import dataclasses
import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from refute.checks.mutate import budget
from refute.checks.mutate.cluster.connection import Connection, connect
from refute.checks.mutate.cluster.dispatch import Dispatch
from refute.checks.mutate.cluster.parcel import Job
from refute.checks.mutate.combine import combine, known_as
from refute.checks.mutate.options import Options
from refute.checks.mutate.session import Session, operators
from refute.core.context import Context
from refute.core.errors import CannotCheck
from refute.core.words import counted
from refute.engine.project.interpreter import user_python_path
from refute.engine.survey import Probed
from refute.engine.verdict import Verdict


@dataclasses.dataclass(frozen=True)
class Cluster:
    connection: Connection
    context: Context
    options: Options

    def judge(
        self,
        session: Session,
        mutants: Sequence[Probed],
        on_verdict: Callable[[Probed, Verdict], None],
        until: float | None,
    ) -> None:
        """Fills `session.run`. A later `Session.judge` would overwrite the workers' verdicts."""
        campaign = session.campaign
        waiting = [each for each in mutants if campaign.needs_a_run(each)]
        waiting = [each for each in waiting if each.mutant.id not in campaign.recalled]
        by_id = {probed.mutant.id: probed for probed in waiting}
        session.judge([each for each in mutants if each.mutant.id not in by_id], on_verdict)
        if not waiting:
            return
        if until is None:
            waiting.sort(key=campaign.starting_point)
        else:
            waiting = budget.most_telling_first(waiting)
        dispatch = Dispatch(
            self.connection,
            session,
            self._job(session),
            [probed.mutant.id for probed in waiting],
            lambda key, fate: on_verdict(by_id[key], Verdict(fate)),
        )
        dispatch.run(until)

        parts = dispatch.parts
        remarks = [f"{counted(len(parts), 'worker')} of {self.connection.address} took part."]
        if dispatch.alone:
            remarks.append("One worker was used at a time, since the tests share outside state.")
        remarks += dispatch.lost
        refusals = [f"Did not use worker {where}: {why}" for where, why in dispatch.unfit.items()]
        remarks += [refusal.partition("\n")[0].rstrip(".") + "." for refusal in refusals]
        judged = {key for part in parts.values() for key in part.verdicts}
        rest = [probed for key, probed in by_id.items() if key not in judged]
        jobs = sum(part.jobs for part in parts.values())
        if rest and (until is None or time.monotonic() < until):
            if not dispatch.served:
                raise self._unusable([*refusals, *dispatch.lost])
            campaign.set_aside(known_as(dispatch.flaky, session.run.tests))
            if until is None:
                session.judge(rest, on_verdict)
            else:
                budget.spend(session, rest, on_verdict, until)
            remarks.append(
                f"This machine took {counted(len(rest), 'mutant')} that no worker could."
            )
            jobs += campaign.jobs
        combine(session.run, {"this machine": session.run, **parts})
        session.run.jobs = jobs
        session.run.remarks += remarks

    def _job(self, session: Session) -> Job:
        project, options = session.workspace.project, self.options
        entries = map(Path, user_python_path(project.root))
        return Job(
            root=str(project.root),
            python=str(project.interpreter.path),
            sources=dataclasses.asdict(project.sources),
            operators=[operator.value for operator in operators(self.context, options)],
            pytest_args=list(project.pytest_args),
            python_path=[
                str(entry.relative_to(project.root))
                for entry in entries
                if entry.is_relative_to(project.root)
            ],
            hash_seed=os.environ.get("PYTHONHASHSEED") or "random",
            whole_suite=options.whole_suite,
            jobs=options.jobs or self.context.config.mutate.jobs,
        )

    def _unusable(self, reasons: Sequence[str]) -> CannotCheck:
        return CannotCheck(
            "cluster-unfit",
            "\n".join([f"No worker of {self.connection.address} could judge a mutant.", *reasons]),
            next="Give each worker this version of refute and the project's environment, "
            "and set REFUTE_PYTHON there to its interpreter.",
        )


@contextlib.contextmanager
def open_cluster(address: str, context: Context, options: Options) -> Iterator[Cluster]:
    with connect(address, context.progress) as connection:
        yield Cluster(connection, context, options)
