"""The version of each tool that the gates call, as the gates themselves would find it."""

import re
import shlex
from collections.abc import Sequence

from refute.checks.gates.bench import Bench
from refute.core.tables.gates import GateConfig
from refute.pipeline.follow import follow_command
from refute.pipeline.model import Origin, is_known

UNKNOWN = "unknown"
_MARK = "refute-version:"
_DEADLINE = 60.0
# These run their tools in environments of their own.
_OUT_OF_REACH = (Origin.TOX, Origin.NOX, Origin.PRE_COMMIT)
_FETCHERS = {"uvx", "pipx", "hatch", "docker"}


def versions(bench: Bench, gates: Sequence[GateConfig]) -> dict[str, str]:
    found, asked = {}, {}
    for gate in gates:
        for call in follow_command(bench.tree, gate.run).calls:
            found[call.tool] = UNKNOWN
            is_module = re.search(r"python[\d.]* -m \S+$", " ".join(call.launcher))
            words = call.launcher[-3:] if is_module else call.launcher[-1:]
            is_ours = call.origin not in _OUT_OF_REACH and not _FETCHERS & set(call.launcher)
            if is_ours and call.folder and all(map(is_known, words)):
                flag = "version" if call.tool in ("go", "gitleaks") else "--version"
                asked[call.tool] = f"cd ./{shlex.quote(call.folder)}; {shlex.join(words)} {flag}"
    if asked:
        lines = [f'echo "{_MARK}{name} $({ask} 2>/dev/null)"' for name, ask in asked.items()]
        script = "\n".join(['PATH="$PATH:$PWD/node_modules/.bin"', *lines])
        for part in bench.run(GateConfig(script, _DEADLINE)).output.split(_MARK)[1:]:
            name, _, answer = part.partition(" ")
            if number := re.search(r"\d+(?:\.\d+)+[\w.+-]*", answer):
                found[name] = number[0]
    return found
