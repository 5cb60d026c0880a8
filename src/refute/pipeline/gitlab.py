"""GitLab CI: jobs, with what they include, extend and refer to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from refute.pipeline import yaml_file
from refute.pipeline.files import Files
from refute.pipeline.model import ROOT, Gap, Origin, Place, Script, Unreadable, Waiver
from refute.pipeline.yaml_file import Node, SequenceNode, items, mapping, text

_KEYWORDS = {"default", "include", "stages", "variables", "workflow", "spec", "cache", "image"}
_MAX_DEPTH = 24
_MAX_LINES = 10_000

Keys = dict[str, tuple[str, Node]]
"""Values by key, each with the file that holds it."""


@dataclass(frozen=True)
class Job:
    keys: Keys
    variables: dict[str, str]
    script: Script


def is_pipeline(path: str) -> bool:
    return bool(re.search(r"(\.gitlab-ci|(^|/)\.gitlab/ci/.+)\.ya?ml$", path))


def read(files: Files, path: str) -> Iterator[Script | Gap]:
    return (each.script if isinstance(each, Job) else each for each in jobs(files, path))


def jobs(files: Files, path: str) -> Iterator[Job | Gap]:
    top: Keys = {}
    variables = {"CI_PROJECT_DIR": ROOT}
    yield from _gather(files, path, top, variables, set())
    defaults = {key: top[key] for key in ("before_script",) if key in top}
    defaults |= _keys(*top["default"]) if "default" in top else {}
    for name in top:
        if name.startswith(".") or name in _KEYWORDS:
            continue
        own = dict(variables)
        keys = defaults | _extended(top, name, own, set())
        if "script" not in keys:
            continue
        lines = [
            (where, node)
            for key in ("before_script", "script")
            if key in keys
            for where, node in islice(_lines(top, *keys[key], 0), _MAX_LINES)
        ]
        if len(lines) >= _MAX_LINES:
            why = f"The job {name} has over {_MAX_LINES:,} lines of script."
            raise Unreadable(top[name][0], yaml_file.line(top[name][1]), why)
        where, allowed = keys.get("allow_failure", (path, None))
        waiver = None
        if allowed and text(allowed).lower() == "true":
            waiver = Waiver(Place(where, yaml_file.line(allowed)), "`allow_failure`")
        script = Script(
            Origin.GITLAB,
            top[name][0],
            "\n".join(re.sub(r"\$\[\[.*?\]\]", "${input}", text(node)) for _, node in lines),
            tuple(place for at, node in lines for place in yaml_file.places(files, at, node)),
            name,
            # The runner starts each job's shell so.
            errexit=True,
            pipefail=True,
            variables=own,
            arguments=(),
            conditional=bool(keys.keys() & {"rules", "only", "except", "when"}),
            waiver=waiver,
        )
        yield Job(keys, own, script)


def _keys(path: str, node: Node | None) -> Keys:
    return {key: (path, value) for key, value in mapping(node).items()}


def _variables(node: Node | None) -> dict[str, str]:
    found = mapping(yaml_file.get(node, "variables"))
    return {name: text(value) or text(value, "value") for name, value in found.items()}


def _gather(
    files: Files, path: str, top: Keys, variables: dict[str, str], seen: set[str]
) -> Iterator[Gap]:
    seen.add(path)
    node = yaml_file.read(files, path)
    for entry in items(yaml_file.get(node, "include")):
        found = files.first(".", [(text(entry) or text(entry, "local")).lstrip("/")])
        if found is None:
            yield Gap(Place(path, yaml_file.line(entry)), "What it includes is not in the project.")
        elif found not in seen:
            yield from _gather(files, found, top, variables, seen)
    top |= _keys(path, node)
    variables |= _variables(node)


def _extended(top: Keys, name: str, variables: dict[str, str], seen: set[str]) -> Keys:
    if name not in top or name in seen:
        return {}
    seen.add(name)
    path, node = top[name]
    keys: Keys = {}
    for parent in dict.fromkeys(map(text, items(yaml_file.get(node, "extends")))):
        keys |= _extended(top, parent, variables, seen)
    variables |= _variables(node)
    return keys | _keys(path, node)


def _lines(top: Keys, path: str, node: Node | None, depth: int) -> Iterator[tuple[str, Node]]:
    if node is None:
        return
    if depth > _MAX_DEPTH:
        raise Unreadable(path, yaml_file.line(node), "Its script is nested too deeply.")
    if node.tag == "!reference":
        name, *keys = [*map(text, items(node))] or [""]
        if name in top:
            yield from _lines(top, top[name][0], yaml_file.get(top[name][1], *keys), depth + 1)
    elif isinstance(node, SequenceNode):
        for item in node.value:
            yield from _lines(top, path, item, depth + 1)
    elif text(node):
        yield path, node
