"""What `make TARGET` runs."""

import re
from collections.abc import Iterator

from refute.pipeline import options
from refute.pipeline.files import Files
from refute.pipeline.makefile import NAMES, Makefile, Rule, stem
from refute.pipeline.model import Gap, Origin, Place, Script, Waiver, folder_of, is_known, resolve
from refute.pipeline.request import Request

_VALUED = ("-C", "--directory", "-f", "--file", "--makefile", "-I", "-o", "-W")
_PREFIX = re.compile(r"[\s@+-]*")


def read(files: Files, path: str) -> Makefile:
    """As `make` reads it in its own folder, with no arguments."""
    return Makefile(files, path, folder_of(path), {})


def run(request: Request) -> Iterator[Script | Gap]:
    flags, words = options.split(request.arguments, _VALUED)
    if options.values(flags, "-n", "--dry-run", "--version", "-v", "--help", "-q"):
        return
    folder = request.folder
    for step in options.values(flags, "-C", "--directory"):
        folder = resolve(folder, step)
    path = request.files.first(folder, options.values(flags, "-f", "--file", "--makefile") or NAMES)
    if path is None or folder is None:
        yield request.gap("Its makefile is not found.")
        return
    given = dict(word.replace("$", "$$").split("=", 1) for word in words if "=" in word)
    if given or folder != folder_of(path):
        makefile = Makefile(request.files, path, folder, given)
    else:
        makefile = request.files.parsed(read, path)
    yield from makefile.gaps
    goals = [word for word in words if "=" not in word and not word.isdigit() and word != "--"]
    done: set[str] = set()
    for goal in goals or default_goal(makefile):
        if not is_known(goal) or not _rule_for(makefile, goal):
            yield request.gap(f"{path} has no target that is known to be {goal}.")
        else:
            yield from _build(makefile, goal, done)


def default_goal(makefile: Makefile) -> list[str]:
    named = makefile.expand(makefile.variables.get(".DEFAULT_GOAL", "")).split()
    return named or [name for name in makefile.rules if name[0] != "." and "%" not in name][:1]


def _rule_for(makefile: Makefile, target: str) -> tuple[str, Rule, str] | None:
    if target in makefile.rules:
        return target, makefile.rules[target], ""
    for name, rule in makefile.rules.items():
        if "%" in name and (found := stem(name, target)):
            return name, rule, found
    return None


def _build(makefile: Makefile, target: str, done: set[str]) -> Iterator[Script | Gap]:
    if target in done or not (found := _rule_for(makefile, target)):
        return
    name, rule, matched = found
    # A pattern's prerequisite may match that pattern again, without end.
    if matched and any(stem(name, each) and each in target for each in done):
        return
    done.add(target)
    for needed in rule.prerequisites:
        if is_known(needed):
            yield from _build(makefile, needed.replace("%", matched), done)
        else:
            yield Gap(rule.place, f"A prerequisite of {target} is computed.")
    yield Script(Origin.MAKE, rule.place.path, "", name=name)
    yield from recipe(makefile, name, target)


def recipe(makefile: Makefile, name: str, target: str = "") -> Iterator[Script]:
    """One script for each shell that the rule starts."""
    rule, target = makefile.rules[name], target or name
    shell = makefile.expand("$(SHELL) $(.SHELLFLAGS)", name).split()
    flags = options.shell_flags(shell)
    posix = ".POSIX" in makefile.rules and ".SHELLFLAGS" not in makefile.variables
    variables = {each: makefile.expand(f"$({each})", name) for each in makefile.exported}
    inherited = variables.get("SHELLOPTS", "")
    ignores_all = {"-i", "--ignore-errors"} & set(makefile.variables.get("MAKEFLAGS", "").split())
    written = {line.place: line.text.count("\n") for line in rule.recipe}
    for lines, branches in _shells(makefile, rule, name, target):
        place, first = lines[0]
        prefix = "".join(_PREFIX.findall(first)[:1])
        ignored = makefile.rules.get(".IGNORE")
        waiver = Waiver(place, "Make's `-`") if "-" in prefix else None
        if ignores_all:
            waiver = Waiver(place, "`-i` in `MAKEFLAGS`")
        if ignored and (not ignored.prerequisites or name in ignored.prerequisites):
            waiver = Waiver(ignored.place, "`.IGNORE`")
        texts = [(at, _PREFIX.sub("", text, count=1)) for at, text in lines]
        yield Script(
            Origin.MAKE,
            rule.place.path,
            "\n".join(text for _, text in texts),
            tuple(each for at, text in texts for each in _places(at, text, written[at])),
            name,
            makefile.folder,
            errexit=flags.get("errexit", posix or "errexit" in inherited),
            pipefail=flags.get("pipefail", "pipefail" in inherited),
            variables=variables,
            arguments=(),
            conditional=bool(branches),
            waiver=waiver,
        )


def _places(start: Place, text: str, written: int) -> list[Place]:
    rows = range(text.count("\n") + 1)
    return [Place(start.path, start.line + min(row, written)) for row in rows]


def _shells(
    makefile: Makefile, rule: Rule, name: str, target: str
) -> list[tuple[list[tuple[Place, str]], tuple[int, ...]]]:
    found = stem(name, target) or ""
    needs = [each.replace("%", found) for each in rule.prerequisites]
    automatic = {"@": target, "<": "".join(needs[:1]), "*": found}
    automatic |= dict.fromkeys("^?+", " ".join(needs))
    automatic |= {f"{key}{part}": "${make}" for key in "@<*^" for part in "DF"}
    shells = [
        ([(line.place, text)], line.branches)
        for line in rule.recipe
        for text in re.split(r"(?<!\\)\n", makefile.expand(line.text, name, automatic))
        if text.strip()
    ]
    if ".ONESHELL" in makefile.rules and shells:
        return [([line for lines, _ in shells for line in lines], ())]
    return shells
