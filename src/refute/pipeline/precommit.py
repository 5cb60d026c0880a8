"""What `pre-commit run` runs."""

from collections.abc import Iterator

from refute.pipeline import options, yaml_file
from refute.pipeline.files import Files
from refute.pipeline.model import Gap, Origin, Place, Script, folder_of
from refute.pipeline.request import Request, quoted
from refute.pipeline.yaml_file import get, items, text

NAMES = (".pre-commit-config.yaml", ".pre-commit-config.yml")
_VALUED = ("-c", "--config", "--hook-stage", "--from-ref", "--to-ref", "--color", "-s", "-o")
_ENTRIES = {
    "ruff": "ruff check",
    "ruff-check": "ruff check",
    "ruff-format": "ruff format",
    "black-jupyter": "black",
    "prettier": "prettier --write",
    "clang-format": "clang-format -i",
    "yapf": "yapf -i",
    "gitleaks": "gitleaks git --pre-commit --staged",
    "detect-secrets": "detect-secrets-hook",
    "import-linter": "lint-imports",
    "golangci-lint": "golangci-lint run",
}
"""Published hooks whose command is not their id."""


def run(request: Request) -> Iterator[Script | Gap]:
    flags, words = options.split(request.arguments, _VALUED)
    if words[:1] not in ([], ["run"]) or options.values(flags, "--version", "-V", "--help"):
        return
    path = request.files.nearest(request.folder, options.values(flags, "-c", "--config") or NAMES)
    if path is None:
        yield request.gap("The configuration of pre-commit is not found.")
        return
    wanted = "" if options.values(flags, "--files") else "".join(words[1:2])
    stage = "".join(options.values(flags, "--hook-stage")[-1:]) or "pre-commit"
    skipped = request.variables.get("SKIP", "").split(",")
    for script, names, stages in hooks(request.files, path):
        staged = not stages or {stage, stage.removeprefix("pre-")} & stages
        if staged and (not wanted or wanted in names) and script.name not in skipped:
            yield script


def hooks(files: Files, path: str) -> Iterator[tuple[Script, set[str], set[str]]]:
    """Each hook, with the names that select it and the stages that it is kept to."""
    top = yaml_file.read(files, path)
    for repository in items(get(top, "repos")):
        for hook in items(get(repository, "hooks")):
            name, entry = text(hook, "id"), get(hook, "entry")
            if not name or text(hook, "language") in ("pygrep", "fail", "docker_image"):
                continue
            command = text(entry).strip() or _ENTRIES.get(name) or quoted([name])
            command += " " + quoted(map(text, items(get(hook, "args"))))
            if "\n" in command or any(mark in command for mark in "|;&<>#"):
                command = quoted(options.words(command))
            place = Place(path, yaml_file.line(entry or get(hook, "id") or hook))
            script = Script(
                Origin.PRE_COMMIT, path, command, (place,), name, folder_of(path), arguments=()
            )
            stages = items(get(hook, "stages") or get(top, "default_stages"))
            yield script, {name, text(hook, "alias")}, set(map(text, stages))
