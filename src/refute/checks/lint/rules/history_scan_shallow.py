"""`history-scan-shallow`."""

import re
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule, shown, workflow
from refute.checks.lint.subjects import Document
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.pipeline import github, gitlab, yaml_file
from refute.pipeline.model import (
    Gap,
    Script,
)

_SCANS = re.compile(
    r"((docker|podman) run .*/)?gitleaks(:\S+)? (-\S+ )*(detect|git)\b"
    r"(?!.*--(no-git|staged|pre-commit|pipe))|trufflehog .*\bgit file:"
    r"|git secrets .*--scan-history|ggshield secret scan repo \."
    r"|git rev-list (?!.*(-n|--max-count)).*--all"
    r"|git log(?!.* -(n ?)?1\b).* (-p|--patch|-[SG].*)( |$)"
)


def find(file: Document) -> Iterator[Hit]:
    for depth, scripts in _gitlab(file) if gitlab.is_pipeline(file.path) else _github(file):
        for call in file.reader.follower.scripts(scripts).commands:
            line = " ".join([call.tool, *call.arguments])
            if call.tool == "git" and re.search(r"--unshallow|--deepen|\bclone\b", line):
                break
            if _SCANS.match(line):
                place = call.via[0] if call.via else call.place
                yield Hit(
                    place,
                    f"{shown(line)} reads the history, and "
                    f"the job fetches it to a depth of {depth}.",
                )


def _github(file: Document) -> Iterator[tuple[str, list[Script | Gap]]]:
    files = file.reader.follower.files
    top = yaml_file.read(files, file.path)
    for job in github.jobs(top):
        checkouts = [
            step
            for step in job.steps
            if yaml_file.text(step, "uses").startswith("actions/checkout@")
        ]
        depths = [yaml_file.text(step, "with", "fetch-depth") or "1" for step in checkouts]
        if depths and all(map(_is_shallow, depths)):
            steps = (github.step_scripts(files, file.path, top, job, step) for step in job.steps)
            yield depths[0], [script for scripts in steps for script in scripts]


def _gitlab(file: Document) -> Iterator[tuple[str, list[Script | Gap]]]:
    for job in gitlab.jobs(file.reader.follower.files, file.path):
        if isinstance(job, gitlab.Job) and _is_shallow(job.variables.get("GIT_DEPTH", "")):
            yield job.variables["GIT_DEPTH"], [job.script]


def _is_shallow(depth: str) -> bool:
    return bool(re.fullmatch(r"[1-9]\d*", depth))


RULE = Rule(
    Explanation(
        rule="history-scan-shallow",
        outcome=Standing.REFUTED,
        summary="A scan of git's history runs on a shallow checkout.",
        reason=(
            "`actions/checkout` fetches one commit unless told otherwise. The scan finds nothing "
            "in the history because it has none, and passes."
        ),
        remedy="Fetch it all: `fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab.",
        faulty=workflow("uses: actions/checkout@v4", "run: gitleaks git"),
        sound=workflow("uses: actions/checkout@v4\nwith: {fetch-depth: 0}", "run: gitleaks git"),
    ),
    find,
)
