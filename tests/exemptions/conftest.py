"""The check, run in this process on a tiny project."""

import textwrap

import pytest
from small_trees import committed, write

from refute.checks.exemptions.options import Options
from refute.core.context import Progress
from refute.run.checks import run_checks


class Folder:
    def __init__(self, root):
        self.root = root

    def write(self, files):
        write(self.root, {name: textwrap.dedent(text).lstrip("\n") for name, text in files.items()})
        return self

    def commit(self, files):
        committed(self.write(files).root, {})
        return self

    def check(self, **options):
        report = run_checks(self.root, {"exemptions": Options(**options)}, None, Progress())
        [self.result] = report.checks
        self.measurements = self.result.measurements
        self.status = report.status()
        assert not self.found("check-crashed"), self.result.findings[0].message
        return self

    def found(self, rule):
        return [finding for finding in self.result.findings if finding.rule == rule]

    def faults(self):
        """Each finding that is no note, as "rule path:line"."""
        return sorted(
            f"{each.rule.removeprefix('exemption-')} {each.path}:{each.line}"
            for each in self.result.findings
            if each.outcome.value != "note"
        )


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
