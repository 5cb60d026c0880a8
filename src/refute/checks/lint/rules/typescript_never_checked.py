"""`typescript-never-checked`."""

import re
from collections.abc import Iterator

from refute.checks.lint.rule import Hit, Rule
from refute.checks.lint.subjects import Project
from refute.core.explanation import Explanation
from refute.core.finding import Standing
from refute.engine.project import globs
from refute.pipeline.model import (
    Call,
    Kind,
)

_CHECKS_TYPES = re.compile(
    r"\b(tsc|tsgo)\b|svelte-check|astro check"
    r"|vite-plugin-(checker|dts)|ts-loader|ts-jest|fork-ts-checker"
    r"|plugin-typescript|typecheck|--dts|\bdts\s*:"
)
_SETTINGS = (
    "package.json",
    "vite.config.",
    "tsup.config.",
    "webpack.config.",
    ".pre-commit-config.",
)


def is_bundler(call: Call) -> bool:
    builds = call.tool in ("vite", "parcel", "bun") and "build" in call.arguments
    return builds or call.tool in ("esbuild", "swc", "tsup", "babel")


def find(project: Project) -> Iterator[Hit]:
    bundlers = list(filter(is_bundler, project.facts.calls))
    if not bundlers or any(
        Kind.TYPES in call.kinds and re.search("ts|svelte|astro|deno", call.tool)
        for call in project.facts.calls
    ):
        return
    if any(
        _CHECKS_TYPES.search(project.text(path))
        for path in (*project.named(*_SETTINGS), *project.facts.pipelines)
    ):
        return
    sources = [
        path
        for path in project.texts.paths
        if re.search(r"(?<!\.d)(?<!\.config)\.[cm]?tsx?$", path)
    ]
    for folder, call in {call.folder: call for call in reversed(bundlers)}.items():
        named = [word for word in call.arguments if re.search(r"^[^-].*\.[cm]?[jt]sx?$", word)]
        only_javascript = named and not any(re.search(r"tsx?$", word) for word in named)
        if folder and not only_javascript and any(globs.matches(folder, path) for path in sources):
            yield Hit(
                call.place,
                f"`{call.tool}` strips the types, and nothing in the project runs `tsc`.",
            )


RULE = Rule(
    Explanation(
        rule="typescript-never-checked",
        outcome=Standing.REFUTED,
        summary="TypeScript is bundled, and its types are never checked.",
        reason=(
            "esbuild, Vite, swc and their like strip types without reading them. A type error "
            "builds and ships."
        ),
        remedy="Run `tsc --noEmit` before the bundler.",
        faulty={
            "package.json": '{"scripts": {"build": "esbuild app.ts --bundle"}}\n',
            "app.ts": "const n: number = 'one';\n",
        },
        sound={
            "package.json": '{"scripts": {"build": "tsc --noEmit && esbuild app.ts --bundle"}}\n',
            "app.ts": "const n: number = 1;\n",
        },
    ),
    find,
)
