"""GitHub Actions: workflows, and composite actions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from refute.pipeline import options, yaml_file
from refute.pipeline.files import Files
from refute.pipeline.model import ROOT, Gap, Origin, Place, Script, Waiver, resolve
from refute.pipeline.wrappers import program
from refute.pipeline.yaml_file import Node, get, mapping, text

_EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)
_ACTIONS = {
    "pre-commit/action": ("pre-commit run", "extra_args", "--all-files"),
    "j178/prek-action": ("pre-commit run", "extra-args", "--all-files"),
    "astral-sh/ruff-action": ("ruff", "args", "check"),
    "chartboost/ruff-action": ("ruff", "args", "check"),
    "psf/black": ("black", "options", "--check --diff"),
    "jakebailey/pyright-action": ("pyright", "extra-args", ""),
    "golangci/golangci-lint-action": ("golangci-lint run", "args", ""),
    "gitleaks/gitleaks-action": ("gitleaks git", "", ""),
    "codespell-project/actions-codespell": ("codespell", "", ""),
    "crate-ci/typos": ("typos", "", ""),
    "ludeeus/action-shellcheck": ("shellcheck", "", ""),
}
_MAX_VARIANTS = 24


@dataclass(frozen=True)
class Job:
    name: str
    node: Node
    steps: list[Node]


def is_workflow(path: str) -> bool:
    return bool(re.search(r"(^|/)(\.(github|gitea|forgejo)/workflows/[^/]+|action)\.ya?ml$", path))


def jobs(top: Node | None) -> list[Job]:
    named = mapping(get(top, "jobs")) or {k: v for k, v in mapping(top).items() if k == "runs"}
    return [Job(name, job, yaml_file.items(get(job, "steps"))) for name, job in named.items()]


def read(files: Files, path: str) -> Iterator[Script | Gap]:
    return _read(files, path, {path})


def _read(files: Files, path: str, seen: set[str]) -> Iterator[Script | Gap]:
    top = yaml_file.read(files, path)
    for job in (each for each in jobs(top) if _may_run(each.node)):
        yield from _uses(files, path, job.node, seen)
        for step in filter(_may_run, job.steps):
            yield from step_scripts(files, path, top, job, step)
            yield from _uses(files, path, step, seen)


def _may_run(node: Node) -> bool:
    return text(node, "if").lower().strip("${} ") != "false"


def _uses(files: Files, path: str, node: Node, seen: set[str]) -> Iterator[Script | Gap]:
    """The project's own actions and workflows."""
    uses = text(node, "uses")
    names = (uses, f"{uses}/action.yml", f"{uses}/action.yaml")
    if uses.startswith("./") and (found := files.first(".", names)):
        if found not in seen:
            seen.add(found)
            yield from _read(files, found, seen)
    elif uses.startswith("./") or "/.github/workflows/" in uses:
        yield Gap(Place(path, yaml_file.line(node)), f"{uses} is not in the project.")


def step_scripts(
    files: Files, path: str, top: Node | None, job: Job, step: Node
) -> Iterator[Script | Gap]:
    """One for each value of the matrix that its text names."""
    keys = yaml_file.pairs(step)
    action = _ACTIONS.get(text(step, "uses").partition("@")[0].lower())
    if action:
        body = f"{action[0]} {text(step, 'with', action[1]) or action[2]}".replace("\n", " ")
        places: tuple[Place, ...] = (Place(path, yaml_file.line(keys["uses"][0])),)
    elif body := text(step, "run"):
        places = tuple(yaml_file.places(files, path, keys["run"][1]))
    else:
        return
    levels = (step, get(job.node, "defaults", "run"), get(top, "defaults", "run"))
    shell, folder = (
        next(filter(None, (text(level, key) for level in levels)), "")
        for key in ("shell", "working-directory")
    )
    words = ["bash"] if action else shell.split() or ["pwsh" if _on_windows(job, step) else "sh"]
    if not any(program(word) in ("bash", "sh", "zsh") for word in words):
        yield Gap(places[0], f"The step runs in {words[0]}, which is not read.", body)
        return
    named = {"errexit": True, "pipefail": words == ["bash"]}
    flags = named if len(words) == 1 else options.shell_flags(words)
    environment = {
        name: text(value)
        for level in (top, job.node, step)
        for name, value in mapping(get(level, "env")).items()
    }
    script = Script(
        Origin.GITHUB,
        path,
        body,
        places,
        job.name,
        errexit=flags.get("errexit", False) or "errexit" in environment.get("SHELLOPTS", ""),
        pipefail=flags.get("pipefail", False) or "pipefail" in environment.get("SHELLOPTS", ""),
        arguments=(),
        conditional="if" in keys or get(job.node, "if") is not None,
        waiver=_waiver(path, step) or _waiver(path, job.node),
    )
    for variant in _variants(job, " ".join([body, folder, environment.get("TOXENV", "")])):
        values = {**variant, "github.workspace": ROOT}
        variables = {name: _filled(value, values) for name, value in environment.items()}
        values |= {f"env.{name}": value for name, value in variables.items()}
        yield replace(
            script,
            text=_filled(body, values),
            folder=resolve(".", _filled(folder, values) if not action else "."),
            variables=variables | {"GITHUB_WORKSPACE": ROOT},
        )


def _on_windows(job: Job, step: Node) -> bool:
    """Whether it runs nowhere else."""
    labels = " ".join(map(text, yaml_file.items(get(job.node, "runs-on")))).lower()
    asked = re.search(
        r"(==\s*|(?<!!)(startswith|contains)\([^,]*,\s*)'win", text(step, "if").lower()
    )
    return bool(asked) or ("windows" in labels and "${{" not in labels)


def _waiver(path: str, node: Node) -> Waiver | None:
    key, value = yaml_file.pairs(node).get("continue-on-error", (None, None))
    if key and text(value).lower().strip("${} ") == "true":
        return Waiver(Place(path, yaml_file.line(key)), "`continue-on-error`")
    return None


def _variants(job: Job, body: str) -> list[dict[str, str]]:
    matrix = get(job.node, "strategy", "matrix")
    variants: list[dict[str, str]] = [{}]
    for name in dict.fromkeys(re.findall(r"\$\{\{\s*matrix\.([\w-]+)\s*\}\}", body)):
        nodes = yaml_file.items(get(matrix, name))
        values = [text(node) for node in nodes]
        values += [text(extra, name) for extra in yaml_file.items(get(matrix, "include"))]
        values = [value for value in dict.fromkeys(values) if value and "\n" not in value]
        if values and len(values) * len(variants) <= _MAX_VARIANTS:
            variants = [old | {f"matrix.{name}": value} for old in variants for value in values]
    return variants


def _filled(body: str, values: Mapping[str, str]) -> str:
    """Each expression as its value, or as a variable that is not known, on as many lines."""

    def fill(match: re.Match[str]) -> str:
        name = match[1].strip()
        value = values.get(name)
        if value is None or "\n" in value or "${{" in value:
            value = "${" + (re.sub(r"\W+", "_", name).strip("_0123456789") or "expression") + "}"
        return value + "\\\n" * match[0].count("\n")

    return _EXPRESSION.sub(fill, body)
