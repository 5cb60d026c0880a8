"""What npm, yarn, pnpm and bun run from package.json."""

import fnmatch
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from refute.pipeline import options
from refute.pipeline.files import Files
from refute.pipeline.model import (
    Gap,
    Origin,
    Place,
    Script,
    Unreadable,
    folder_of,
    is_known,
    resolve,
)
from refute.pipeline.request import Request, quoted

NAME = "package.json"
MANAGERS = ("npm", "yarn", "pnpm", "bun")
BATCHES = ("npm-run-all", "npm-run-all2", "run-s", "run-p", "concurrently")
_FOLDERS = ("--prefix", "--cwd", "-C", "--dir")
_WORKSPACES = ("-w", "--workspace", "--filter", "-F")
_OWN_COMMANDS = {"install", "i", "ci", "add", "publish", "pack", "config", "link", "cache", "audit"}


def manifest(files: Files, path: str) -> dict[str, Any]:
    try:
        found = json.loads(files.text(path))
    except ValueError as error:
        why = f"It is not valid JSON: {getattr(error, 'msg', error)}."
        raise Unreadable(path, getattr(error, "lineno", 1), why) from None
    return found if isinstance(found, dict) else {}


def scripts(files: Files, path: str) -> dict[str, Script]:
    table, source = files.parsed(manifest, path).get("scripts"), files.text(path)
    start = max(source.find('"scripts"'), 0)
    found = {}
    for name, body in table.items() if isinstance(table, dict) else ():
        key = re.compile(re.escape(json.dumps(name, ensure_ascii=False)) + r"\s*:")
        match = key.search(source, start)
        place = Place(path, source.count("\n", 0, match.start() if match else start) + 1)
        if isinstance(body, str):
            folder = folder_of(path)
            found[name] = Script(Origin.PACKAGE, path, body, (place,), name, folder, arguments=())
    return found


def run(request: Request) -> Iterator[Script | Gap]:
    flags, words = options.split(request.arguments, (*_FOLDERS, *_WORKSPACES))
    if not words or words[0] in _OWN_COMMANDS:
        return
    explicit = words[0] in ("run", "run-script")
    name, *rest = (words[1:] or [""]) if explicit else words
    name = "test" if name == "t" else name
    if request.program == "npm" and not explicit and name not in ("test", "start"):
        return
    if options.values(flags, *_WORKSPACES, "--workspaces", "-ws", "-r", "--recursive") or (
        name in ("workspace", "workspaces")
    ):
        yield request.gap("The scripts of workspaces are not followed.")
        return
    folder = request.folder
    for step in options.values(flags, *_FOLDERS):
        folder = resolve(folder, step)
    path = request.files.nearest(folder, [NAME])
    known = request.files.parsed(scripts, path) if path else {}
    if request.program != "npm":
        rest = list(request.arguments[request.arguments.index(name) + 1 :]) if name in words else []
    rest = [word for word in rest if word != "--"]
    if name in known:
        yield from _with_hooks(known, name, rest)
    elif path and request.program != "npm" and is_known(name):
        command = quoted([name, *rest])
        yield Script(Origin.PACKAGE, request.place.path, command, (request.place,), folder=folder)
    elif not options.values(flags, "--if-present"):
        yield request.gap(f"No package.json is found with a script that is known to be {name}.")


def run_batch(request: Request) -> Iterator[Script | Gap]:
    path = request.files.nearest(request.folder, [NAME])
    known = request.files.parsed(scripts, path) if path else {}
    for word in options.split(request.arguments, ("-n", "--names", "--max-parallel"))[1]:
        if request.program == "concurrently" and not word.startswith("npm:"):
            place = request.place
            yield Script(Origin.PACKAGE, place.path, word, (place,), folder=request.folder)
            continue
        pattern = word.removeprefix("npm:").partition(" ")[0]
        for name in fnmatch.filter(known, pattern):
            yield from _with_hooks(known, name, [])


def _with_hooks(known: dict[str, Script], name: str, rest: list[str]) -> Iterator[Script]:
    for each in (f"pre{name}", name, f"post{name}"):
        if each == name:
            yield replace(known[name], text=f"{known[name].text} {quoted(rest)}".strip())
        elif each in known:
            yield known[each]
