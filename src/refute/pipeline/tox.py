"""What tox runs."""

import re
from collections.abc import Iterator, Sequence

from refute.pipeline import options, tox_file
from refute.pipeline.model import (
    Gap,
    Origin,
    Place,
    Script,
    Waiver,
    absolute,
    folder_of,
    is_known,
    resolve,
)
from refute.pipeline.request import Request, quoted
from refute.pipeline.tox_file import ToxFile

_VALUED = ("-e", "-c", "--conf", "-f", "-m", "-x", "--override", "--installpkg", "--workdir")
_RUNS_NOTHING = ("--version", "--help", "-l", "-a", "--listenvs", "--notest", "--showconfig")
_OTHER_COMMANDS = {"list", "l", "config", "c", "devenv", "d", "depends", "de", "quickstart"}


def run(request: Request) -> Iterator[Script | Gap]:
    flags, words = options.split(request.arguments, _VALUED)
    if options.values(flags, *_RUNS_NOTHING) or _OTHER_COMMANDS.intersection(words[:1]):
        return
    given = options.values(flags, "-c", "--conf")
    candidates = [*given, *(f"{each}/tox.ini" for each in given)] or tox_file.NAMES
    paths = filter(None, (request.files.nearest(request.folder, [name]) for name in candidates))
    path = next(
        (each for each in paths if request.files.parsed(tox_file.read, each).sections), None
    )
    if path is None:
        yield request.gap("The configuration of tox is not found.")
        return
    config = request.files.parsed(tox_file.read, path)
    asked = ",".join(options.values(flags, "-e")) or request.variables.get("TOXENV", "")
    everything = list(dict.fromkeys([*config.listed(), *config.named()]))
    unsure = not is_known(asked) or bool(options.values(flags, "-f", "-m"))
    if unsure:
        yield request.gap("Which environments tox runs is not known.")
    chosen = everything if unsure or asked == "ALL" else tox_file.names(asked) or config.listed()
    extra = words[words.index("--") + 1 :] if "--" in words else []
    seen = set()
    for name in chosen or ["py"]:
        yield Script(Origin.TOX, path, "", name=name)
        for script in commands(config, path, name, extra, unsure):
            if (key := (script.places, script.text, script.folder)) not in seen:
                seen.add(key)
                yield script


def commands(
    config: ToxFile, path: str, name: str, extra: Sequence[str] = (), conditional: bool = False
) -> Iterator[Script]:
    home = folder_of(path)
    known = dict.fromkeys(("toxinidir", "tox_root"), absolute(home))
    known |= dict.fromkeys(("envpython", "env_python", "basepython"), "python")
    known |= {"/": "/", ":": ":", "envname": name, "env_name": name}

    def fill(match: re.Match[str]) -> str:
        key, colon, default = match[1].partition(":")
        if key == "posargs":
            return quoted(extra) if extra else default
        if key == "env":
            variable, colon, default = default.partition(":")
            return variables.get(variable, default if colon else f"$\0{variable}\1")
        return known.get(match[1], "$\0" + re.sub(r"\W", "_", key) + "\1")

    def filled(text: str) -> str:
        for _ in range(3):
            text = re.sub(r"(?<![\\$])\{([^{}]*)\}", fill, text)
        return text.replace("\0", "{").replace("\1", "}")

    variables: dict[str, str] = {}
    for _, text in config.value(name, "set_env"):
        variable, _, value = text.partition("=")
        variables[variable.strip()] = filled(value.strip())[:2000]
    folder: str | None = home
    for _, text in config.value(name, "change_dir"):
        folder = resolve(home, filled(text))
    waiver = None
    for number, text in config.value(name, "ignore_outcome"):
        if text.lower() == "true":
            waiver = Waiver(Place(path, number), "`ignore_outcome`")
    for key in ("commands_pre", "commands", "commands_post"):
        for number, text in config.value(name, key):
            place = Place(path, number)
            yield Script(
                Origin.TOX,
                path,
                quoted(options.words(filled(text.lstrip("-! ")))),
                (place,),
                name,
                folder,
                variables=variables,
                arguments=(),
                conditional=conditional,
                waiver=Waiver(place, "tox's `-`") if text.startswith("-") else waiver,
            )
