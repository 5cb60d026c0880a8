"""The machine and the tools with which evidence is made."""

import importlib.metadata
import platform
import re
from dataclasses import dataclass, field
from pathlib import Path

import refute
from refute.core import child
from refute.core.errors import CannotCheck
from refute.engine.project.interpreter import find_interpreter

_DEADLINE = 30.0


@dataclass
class Surroundings:
    platform: dict[str, str]
    tools: dict[str, str]
    packages: dict[str, str] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)


def look(root: Path, python: Path | None) -> Surroundings:
    found = Surroundings(
        {"system": platform.system(), "release": platform.release(), "machine": platform.machine()},
        {"refute": refute.__version__},
    )
    found.tools |= {name: version for name in ("git", "bash") if (version := _version(name))}
    try:
        interpreter = find_interpreter(root, python, needs_pytest=False)
    except CannotCheck as error:
        found.unknown.append(f"The versions of Python and its packages. {error}")
        return found
    found.tools["python"] = ".".join(map(str, interpreter.version))
    installed = importlib.metadata.distributions(path=list(interpreter.site_folders))
    about = [each.metadata for each in installed]
    found.packages = dict(sorted((m["Name"], m["Version"]) for m in about if m and "Name" in m))
    found.tools |= {name: found.packages[name] for name in found.packages if "pytest" in name}
    return found


def _version(program: str) -> str | None:
    try:
        done = child.run([program, "--version"], cwd="/", deadline=_DEADLINE, trusted=True)
    except OSError:
        return None
    number = re.search(rb"\d+(?:\.\d+)+", done.stdout)
    return number[0].decode() if number else None
