"""What becomes of a command's failure on its way out of a script.

A failure counts as lost only where that is certain. Whatever may look at it keeps it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from refute.checks.lint.rule import shown
from refute.checks.lint.shells import Level, Shell
from refute.pipeline.model import Place
from refute.pipeline.syntax import Chain, Group, If, Loop, Node, Pipe, Simple, commands, descendants
from refute.pipeline.walk import Step
from refute.pipeline.wrappers import program, unwrap

_SAYS = {
    "true",
    ":",
    "echo",
    "printf",
    "/bin/true",
    "/usr/bin/true",
    "cat",
    "tail",
    "logger",
    "sleep",
}
_FILTERS = {
    *("tee", "tail", "head", "cat", "sed", "sort", "uniq", "wc", "cut", "tr", "less", "more"),
    *("ts", "column", "nl", "fold", "awk", "grep", "egrep", "jq", "gzip", "ansi2txt", "true"),
    *("go-junit-report", "xcpretty", "pv", "tac", "rg", "perl", "tparse", "xcbeautify"),
}
_READS = r"(?<![\w/-])(e?grep|diff|cmp|test|\[\[?|awk|jq|wc|\S+\.(py|sh))\s"
_WRITES_TO = re.compile(r"--?(?:o|[\w-]*(?:out|junit|report)[\w-]*)[= ](\S+\.\w+)")
_STATUS = re.compile(r"\$\{?\?|PIPESTATUS|pipestatus")


@dataclass(frozen=True)
class Loss:
    place: Place
    how: str
    piped: bool = False


def loss(shell: Shell, step: Step) -> Loss | None:
    levels = list(shell.outward(step))
    found = _climb(shell, step, levels)
    if found and (_is_captured(shell, levels) or _output_is_judged(shell, step, levels)):
        return None
    return found


def _climb(shell: Shell, step: Step, levels: Sequence[Level]) -> Loss | None:
    """`exempt`: `-e` overlooks this failure. `leaving`: it is ending the shell that it is in."""
    unknown = step.flags.get("unknown", False)
    errexit = step.flags["errexit"] or unknown or shell.traps_errors
    place = next((each.place for each in levels if each.script is shell.script), levels[0].place)
    exempt, leaving = False, step.words[0] == "exec"
    for depth, level in enumerate(levels):
        parent = level.parent
        if isinstance(parent, Pipe):
            leaving = leaving and len(parent.stages) == 1
            if level.next and not step.flags["pipefail"]:
                return None if unknown else _piped(shell, levels[depth:])
            if parent.negated and not leaving:
                return _negated(shell, levels[depth + 1 :], place)
        elif leaving:
            pass
        elif isinstance(parent, Chain):
            operators = [*parent.operators, "||"]
            handler = operators.index("||", level.index) + 1
            if any(map(_marks_success, commands(parent.links[level.index + 1 : handler]))):
                return None
            if said := list(commands(parent.links[handler:])):
                if _only_says(shell, said, may_exit=True):
                    return Loss(level.place, f"{shown('|| ' + said[0].source)} hides it")
                if said[-1].name != "exit" or not _only_says(shell, said[:-1], may_exit=False):
                    return None
                leaving = True
            exempt = exempt or level.next is not None
        elif level.is_condition and level.next is None:
            return _asked(shell, level)
        elif errexit and not exempt and not _is_tested(levels[depth:]):
            leaving = True
        elif level.next is not None:
            return _overrun(shell, level, place, errexit)
        elif isinstance(parent, Loop) and (len(parent.words) != 1 or _is_open(parent)):
            return Loss(place, "the loop goes on, and keeps only the status of its last turn")
        if isinstance(parent, Simple) or (isinstance(parent, Group) and parent.subshell):
            exempt = leaving = False
        if isinstance(parent, Group) and parent.background:
            if any(each.name == "wait" and len(each.words) > 1 for each in shell.commands):
                return None
            return Loss(place, "it runs in the background, and no `wait` names its process")
    if waiver := shell.script.waiver:
        return Loss(waiver.place, f"{waiver.setting} lets the run go on as a success")
    return None


def _marks_success(command: Simple) -> bool:
    """As in `check && ok=1`, where a failure shows by what is left undone."""
    return command.name in ("", "exit", "return", "break", "continue", "touch", "export")


def _is_open(loop: Loop) -> bool:
    return bool(re.search(r"[$*{`]", loop.words[0].source))


def _is_tested(levels: Sequence[Level]) -> bool:
    """Where a status is asked for, `-e` is off, however deep the command lies."""
    return any(
        level.is_condition
        or (isinstance(level.parent, Chain) and level.next is not None)
        or (isinstance(level.parent, Pipe) and level.parent.negated)
        for level in levels
    )


def is_consulted(step: Step, levels: Sequence[Level]) -> bool:
    """Whether the status of the first of these decides anything."""
    for level in levels:
        parent = level.parent
        if isinstance(parent, Simple) and parent.words:
            return False
        if isinstance(parent, Chain) and level.next is not None:
            last = parent.links[-1]
            return not (isinstance(last, Simple) and last.name in ("true", ":"))
        if level.is_condition or (level.next and _reads_status(level.next)):
            return True
        if level.next and not isinstance(parent, Pipe) and not step.flags["errexit"]:
            return False
    return True


def _reads_status(node: Node) -> bool:
    first = next(commands([node]), None)
    source = getattr(getattr(node, "word", None), "source", "") + (first.source if first else "")
    return bool(_STATUS.search(source))


def _piped(shell: Shell, levels: Sequence[Level]) -> Loss | None:
    level = levels[0]
    last = level.siblings[-1]
    words = unwrap(shell.words.get(last) or [""]).words
    name = program(words[0])
    relays = name in ("echo", "printf")
    if isinstance(last, Loop) and _only_says(shell, last.body, may_exit=False):
        name, relays = "while", True
    asks = any(re.fullmatch(r"-\w*[qe]\w*|--quiet", word) for word in words[1:])
    judges = (asks and name in ("grep", "egrep", "rg", "jq")) or re.search(
        r"\b(exit|die)\b", " ".join(words)
    )
    if (name not in _FILTERS and not relays) or judges:
        return None
    pipe = shell.level(level.parent) if level.parent else level
    inverted = isinstance(level.parent, Pipe) and level.parent.negated
    if name in ("grep", "egrep", "rg") and (inverted or _is_tested([pipe])):
        return None
    if _reads_stages(shell, levels[1:]):
        return None
    return Loss(
        pipe.place, f"the pipe gives the status of `{name}`, as pipefail is off", piped=True
    )


def _reads_stages(shell: Shell, levels: Sequence[Level]) -> bool:
    """PIPESTATUS lasts only until the next command, so that one must read it, or a trap."""
    readers: list[Node] = [*shell.traps]
    for level in levels:
        if level.is_condition and level.parent:
            readers.append(level.parent)
        elif level.next:
            readers.append(level.next)
            if not isinstance(level.parent, Chain):
                break
    called = [each.name for each in commands(readers)]
    called += [word.source.strip("\"'") for each in commands(readers) for word in each.words[1:2]]
    readers += filter(None, map(shell.function, called))
    return any(
        "pipestatus" in getattr(getattr(node, "word", node), "source", "").lower()
        for node in descendants(readers)
    )


def _negated(shell: Shell, levels: Sequence[Level], place: Place) -> Loss | None:
    first = levels[0]
    if first.is_condition:
        return _asked(shell, first, negated=True)
    if isinstance(first.parent, Chain) or first.next is None or _reads_status(first.next):
        return None
    return Loss(place, "`!` turns it round, and `set -e` takes no notice of a negated command")


def _asked(shell: Shell, level: Level, negated: bool = False) -> Loss | None:
    parent = level.parent
    if isinstance(parent, If) and _only_says(shell, [*parent.then, *parent.otherwise], False):
        return Loss(level.place, "each branch of the `if` only prints")
    failed = (parent.then if negated else parent.otherwise) if isinstance(parent, If) else []
    if failed and getattr(failed[-1], "name", "") == "exit" and _only_says(shell, failed, True):
        return Loss(level.place, "the `if` goes on to `exit 0`")
    return None


def _overrun(shell: Shell, level: Level, place: Place, errexit: bool) -> Loss | None:
    following = level.next
    if following is None:
        return None
    if isinstance(following, Simple):
        if following.name in ("exit", "return") and following.source.split()[1:] != ["0"]:
            return None
        if (function := shell.function(following.name)) and _reads_status(function):
            return None
        prints = following.name in ("echo", "printf") and not following.redirects
        if _reads_status(following) and not prints:
            return None
    elif _reads_status(following):
        return None
    if not errexit:
        return Loss(place, "the shell has no `-e`, so it goes on to the next command")
    if isinstance(level.node, Chain):
        return Loss(place, "`set -e` does not stop at a failure on the left of `&&`")
    return Loss(place, "`set -e` is off in a function or group whose own status is tested")


def _only_says(shell: Shell, nodes: Sequence[Node], may_exit: bool, depth: int = 0) -> bool:
    """Whether these surely succeed, and leave no record by which a later command could fail."""
    for command in commands(list(nodes)):
        function = shell.function(command.name)
        if function and depth < 3:
            harmless = _only_says(shell, function.body, may_exit, depth + 1)
        elif command.name in ("exit", "return"):
            harmless = may_exit and command.source.split()[1:] == ["0"]
        else:
            harmless = command.name in _SAYS or (may_exit and command.name == "continue")
        written = [
            each for each in command.redirects if not re.search(r"&\d|/dev/|<<|STEP_SUMMARY", each)
        ]
        if not harmless or written:
            return False
    return True


def _is_captured(shell: Shell, levels: Sequence[Level]) -> bool:
    """Output that is kept in a variable and then only printed decides nothing."""
    owner = next((each.parent for each in levels if isinstance(each.parent, Simple)), None)
    if owner is None:
        return False
    if owner.words or len(owner.assignments) != 1:
        return True
    used = re.compile(rf"\$\{{?{re.escape(owner.assignments[0].name)}\b")
    return any(
        each.name not in ("echo", "printf")
        or each.redirects
        or isinstance(shell.level(each).parent, Pipe)
        for each in shell.commands
        if used.search(" ".join([each.source, *each.redirects]))
    )


def _output_is_judged(shell: Shell, step: Step, levels: Sequence[Level]) -> bool:
    """Whether it writes a file that a later command examines."""
    stages = levels[0].siblings if isinstance(levels[0].parent, Pipe) else [step.node]
    names = set(_WRITES_TO.findall(step.node.source))
    for stage in commands(list(stages)):
        names |= {each.rpartition(">")[2].strip() for each in stage.redirects if ">" in each}
        names |= {word.source for word in stage.words[1:]} if stage.name == "tee" else set()
    names = {name.strip("\"'") for name in names if not re.match(r"&|/dev/|-|$", name)}
    if not names:
        return False
    # The next line of a recipe, or the next step of a job, is another script in the same file.
    place = levels[-1].script.place(levels[-1].node.row)
    rest = shell.text_of(place.path).split("\n", place.line - 1)[-1]
    return any(
        re.search(rf"{_READS}[^|;&>\n]*(?<![\w.]){re.escape(name)}", line)
        for name in names
        if rest.count(name) > 1
        for line in rest.split("\n")
        if name in line
    )
