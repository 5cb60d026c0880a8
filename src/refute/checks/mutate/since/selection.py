"""From a ref to the mutants and faults that the change since then concerns."""

import dataclasses
from collections.abc import Collection, Iterable

from refute.checks.mutate.run import MutationRun, Since
from refute.checks.mutate.session import Session
from refute.checks.mutate.since import NothingChanged
from refute.checks.mutate.since.exposed import Exposed, exposed_by
from refute.checks.mutate.since.lines import Touched
from refute.checks.mutate.since.weakened import weakened_by
from refute.checks.mutate.subset import narrow
from refute.core.changes import changes_since
from refute.core.config import FILES as CONFIGURATION
from refute.core.context import Context
from refute.core.tables.mutate import FaultConfig
from refute.engine.survey import Probed, Survey
from refute.engine.workspace import Project


class Selection:
    """All that can be known without a run is worked out at once."""

    def __init__(
        self,
        run: MutationRun,
        context: Context,
        project: Project,
        ref: str,
        faults: Iterable[FaultConfig],
    ) -> None:
        changes = changes_since(context.root, ref, context.source.files)
        self._run, self._progress = run, context.progress
        self._weakened = weakened_by(changes, project, context.source.files)
        self._touched = {
            path: Touched.by(changes.files[path])
            for path in project.sources.files
            if path in changes.files and changes.files[path].hunks
        }
        changed = {path for each in changes.files.values() for path in (each.path, each.old_path)}
        every_fault = self._weakened.needs_old_run or not changed.isdisjoint(CONFIGURATION)
        self.faults = [fault for fault in faults if every_fault or fault.file in changed]
        self._needs_baseline = bool(self.faults) or self._weakened.needs_old_run
        self.project = project if self._needs_baseline else _only(project, self._touched)
        """With no more sources than could be selected, since each must be read and probed."""
        self._since = run.since = Since(ref, changes.base, len(changes.files))
        run.scope = []
        if not self.project.sources.files:
            raise NothingChanged

    def surveyed(self, survey: Survey) -> None:
        """Raises NothingChanged, which spares the baseline."""
        if not self._weakened.needs_old_run:
            survey.unreadable[:] = [
                each for each in survey.unreadable if each.path in self._touched
            ]
        if not self._needs_baseline and not any(map(self._on_a_changed_line, survey.mutants)):
            self._run.unreadable = survey.unreadable
            raise NothingChanged

    def mutants(self, session: Session) -> list[Probed]:
        """Those of the survey that the change concerns. The run is narrowed to them."""
        exposed, everything = Exposed(), session.survey.mutants
        if self._weakened.needs_old_run:
            self._progress.stage("Running the tests as they were")
            exposed = exposed_by(self._weakened, session)
        chosen = [
            probed
            for probed in everything
            if self._on_a_changed_line(probed)
            or probed.mutant.id in exposed.ids
            or probed.mutant.path in self._weakened.doctested
        ]
        self._run.since = dataclasses.replace(
            self._since,
            on_changed_lines=sum(map(self._on_a_changed_line, chosen)),
            weakened_tests=exposed.tests,
            widened=exposed.widened,
        )
        narrow(session, chosen)
        return chosen

    def _on_a_changed_line(self, probed: Probed) -> bool:
        touched = self._touched.get(probed.mutant.path)
        return touched is not None and touched.holds(probed.mutant)


def _only(project: Project, paths: Collection[str]) -> Project:
    sources = project.sources
    others = [path for path in sources.files if path not in paths]
    sources = dataclasses.replace(sources, files=list(paths), unasked=[*sources.unasked, *others])
    return dataclasses.replace(project, sources=sources)
