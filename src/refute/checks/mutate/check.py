"""`refute mutate`, from the project as found to a Result."""

import dataclasses
import os
import threading
import time
from collections import Counter

from refute.checks.mutate import details, findings, mutants_file, summary
from refute.checks.mutate.options import Options
from refute.checks.mutate.run import ControlResult, MutationRun
from refute.core.context import Context, Progress
from refute.core.errors import CannotCheck
from refute.core.result import Result, could_not_run
from refute.engine.baseline import Baseline
from refute.engine.campaign import Campaign, Settings
from refute.engine.controls import Control
from refute.engine.first_run import FirstRun
from refute.engine.masks import indices_of
from refute.engine.project.interpreter import find_interpreter
from refute.engine.project.sources import find_sources
from refute.engine.survey import Probed, Survey
from refute.engine.verdict import Fate, Verdict
from refute.engine.workspace import Project, Workspace, open_workspace
from refute.worker.mutants.model import Operator
from refute.worker.mutants.source import decode
from refute.worker.sandbox.support import protection

NAME = "mutate"


def mutate(context: Context, options: Options) -> Result:
    began, run = time.monotonic(), MutationRun()
    try:
        with open_workspace(_project(context, options)) as workspace:
            _fill(run, workspace, context, options)
    except CannotCheck as error:
        run.verdicts.clear()
        result = could_not_run(NAME, error, len(run.mutants))
        result = dataclasses.replace(result, findings=result.findings + findings.unreadable(run))
    else:
        run.seconds = time.monotonic() - began
        result = _result(run)
    if options.mutants_file:
        mutants_file.write(options.mutants_file, run, context.root)
    return result


def _result(run: MutationRun) -> Result:
    found = findings.of(run)
    return Result(
        NAME,
        selected=len(run.mutants),
        completed=run.decided if run.trusted else 0,
        findings=found,
        measurements=summary.measurements(run),
        summary=summary.lines(run),
        details=details.keep(run),
    )


def _project(context: Context, options: Options) -> Project:
    config = context.config.mutate
    paths = list(options.paths or config.paths)
    sources = find_sources(context.root, list(context.source.files), paths, config.exclude)
    if not sources.files:
        raise CannotCheck(
            "nothing-to-mutate",
            f"Found no Python source to mutate in {context.root}.",
            next="Name the files or folders, as in `refute mutate src/`",
        )
    return Project(
        context.root,
        find_interpreter(context.root, context.python),
        sources,
        options.pytest_args or config.pytest_args,
        context.config.writable,
        config.memory_mb,
    )


def _operators(context: Context, options: Options) -> list[Operator]:
    config = context.config.mutate
    chosen = options.operators or config.operators or [operator.value for operator in Operator]
    skipped = {*options.skip_operators, *(() if options.operators else config.skip_operators)}
    return [Operator(name) for name in chosen if name not in skipped]


def _fill(run: MutationRun, workspace: Workspace, context: Context, options: Options) -> None:
    progress, config = context.progress, context.config.mutate
    progress.stage("Reading the source")
    copy = workspace.scratch.copy()
    survey = Survey(workspace, copy, _operators(context, options))
    try:
        _note_mutants(run, workspace, survey)
        progress.stage("Running the tests unmutated")
        first_run = FirstRun(workspace, copy, survey)
        baseline = first_run.establish()
    finally:
        survey.close()
    survey.drop_type_errors()
    _note_mutants(run, workspace, survey)

    whole_suite = config.whole_suite if options.whole_suite is None else options.whole_suite
    settings = Settings(options.jobs or config.jobs or _cores(), whole_suite, config.fork)
    campaign = Campaign(workspace, survey, baseline, first_run.bytecode, settings)
    progress.stage("Trying mutants", len(survey.mutants))
    campaign.run(survey.mutants, _Tally(progress).count)

    run.verdicts = campaign.verdicts
    run.tests = [test.id for test in baseline.tests]
    run.flaky = [run.tests[index] for index in indices_of(campaign.flaky)]
    run.controls = [_control_result(*pair) for pair in campaign.controls]
    run.remarks = _remarks(campaign, baseline)
    run.jobs = campaign.jobs
    _withhold_what_the_controls_refute(run)


def _note_mutants(run: MutationRun, workspace: Workspace, survey: Survey) -> None:
    run.mutants = [probed.mutant for probed in survey.mutants]
    run.left_out = survey.never_made + Counter(reason for _, reason in survey.left_out)
    run.skipped_files = dict(workspace.project.sources.skipped)
    run.unreadable = survey.unreadable
    for path in {mutant.path for mutant in run.mutants} - run.texts.keys():
        run.texts[path] = decode((workspace.scratch.template / path).read_bytes())[1]
    if not run.mutants:
        why = ", ".join(
            f"{count} for {reason.value}" for reason, count in run.left_out.most_common()
        )
        raise CannotCheck(
            "nothing-to-mutate",
            f"The source files give no mutant to try.{f' Left out: {why}.' if why else ''}",
            next="Name other files or folders, or choose more operators.",
        )


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class _Tally:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._fates: dict[str, Fate] = {}
        self._missed = 0
        self._lock = threading.Lock()

    def count(self, probed: Probed, verdict: Verdict) -> None:
        with self._lock:
            before = self._fates.get(probed.mutant.id, Fate.KILLED)
            self._fates[probed.mutant.id] = verdict.fate
            self._missed += before.caught - verdict.fate.caught
            self._progress.advance(len(self._fates), f"{self._missed} not caught")


def _control_result(control: Control, verdict: Verdict) -> ControlResult:
    account = f"was caught by {verdict.killer}" if verdict.fate.caught else "was not caught"
    if verdict.fate is Fate.UNDECIDED:
        account = "could not be decided"
    account += f" ({verdict.reason})" if verdict.reason else ""
    return ControlResult(
        control.name, control.satisfied_by(verdict), control.must_be_caught, account
    )


def _withhold_what_the_controls_refute(run: MutationRun) -> None:
    """A harmless change that is caught discredits the kills; a fatal one missed, the survivors."""
    for control in run.controls:
        for key, verdict in run.verdicts.items():
            if not control.behaved and verdict.fate.caught != control.must_be_caught:
                run.verdicts[key] = Verdict(Fate.UNDECIDED, "a control misbehaved")


def _remarks(campaign: Campaign, baseline: Baseline) -> list[str]:
    remarks = []
    if campaign.shared:
        more = f" and {len(campaign.shared) - 1} more" if len(campaign.shared) > 1 else ""
        remarks.append(
            f"Mutants ran one at a time, since the tests use {campaign.shared[0]}{more}."
        )
    if not baseline.observed:
        remarks.append(
            "The suite fails with refute's probes in it, so each mutant ran every test afresh."
        )
    elif hazard := baseline.tests[0].hazard:
        remarks.append(
            f"Each mutant imported the project afresh, since after collection {hazard}, "
            "which a forked process could not share."
        )
    if not (available := protection()).landlock or not available.seccomp:
        remarks.append(available.describe())
    return remarks
