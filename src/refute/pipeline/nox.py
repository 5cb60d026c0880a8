"""What nox runs, as far as its file says so in plain words."""

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

from refute.pipeline import options
from refute.pipeline.files import Files
from refute.pipeline.model import (
    Gap,
    Origin,
    Place,
    Script,
    Unreadable,
    Waiver,
    folder_of,
    is_known,
    resolve,
)
from refute.pipeline.request import Request, quoted

NAME = "noxfile.py"
_SELECTS = ("-s", "-e", "--session", "--sessions")
_UNKNOWN = "${nox}"


@dataclass(frozen=True)
class Session:
    name: str
    default: bool
    scripts: list[Script]
    notifies: list[str]


def run(request: Request) -> Iterator[Script | Gap]:
    flags, words = options.split(request.arguments, ("-f", "--noxfile", "-p", "--python", "-db"))
    if options.values(flags, "-l", "--list", "--list-sessions", "--version", "--install-only"):
        return
    path = request.files.first(request.folder, options.values(flags, "-f", "--noxfile") or [NAME])
    if path is None:
        yield request.gap("The noxfile is not found.")
        return
    known = request.files.parsed(sessions, path)
    asked = [*words[: words.index("--") if "--" in words else None]]
    asked += filter(None, options.values(flags, *_SELECTS))
    unsure = not all(map(is_known, asked)) or bool(options.values(flags, "-k", "-t", "--tags"))
    if unsure:
        yield request.gap("Which sessions nox runs is not known.")
    chosen = [
        each
        for each in known.values()
        if unsure
        or any(each.name in (name, name.partition("(")[0].rpartition("-")[0]) for name in asked)
        or any(name.startswith(f"{each.name}(") for name in asked)
        or (each.default and not asked)
    ]
    for session in chosen:
        chosen += [known[n] for n in session.notifies if n in known and known[n] not in chosen]
        yield from (
            replace(each, conditional=each.conditional or unsure) for each in session.scripts
        )


def sessions(files: Files, path: str) -> dict[str, Session]:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(files.text(path))
    except (SyntaxError, ValueError, MemoryError) as error:
        why = f"It is not valid Python: {getattr(error, 'msg', error)}."
        raise Unreadable(path, getattr(error, "lineno", 1) or 1, why) from None
    functions = {each.name: each for each in module.body if isinstance(each, ast.FunctionDef)}
    values: dict[str, list[str]] = {}
    for statement in module.body:
        _assign(statement, values)
    listed = values.get("nox.options.sessions")
    found = {}
    for function in functions.values():
        for decorator in function.decorator_list:
            call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
            if ast.unparse(call.func).rpartition(".")[2] == "session":
                said = {each.arg: _words(each.value, values) for each in call.keywords}
                name = "".join(said.get("name", [function.name]))
                default = name in listed if listed else said.get("default") != ["False"]
                found[name] = Session(name, default, [], said.get("requires", []))
                start = Script(
                    Origin.NOX, path, "", name=name, folder=folder_of(path), arguments=()
                )
                reader = _Reader(found[name], start, functions, dict(values), {function.name})
                reader.read(function, False)
    return found


@dataclass
class _Reader:
    session: Session
    script: Script
    functions: dict[str, ast.FunctionDef]
    values: dict[str, list[str]]
    entered: set[str]

    def read(self, node: ast.AST, maybe: bool) -> None:
        folder = self.script.folder
        for child in ast.iter_child_nodes(node):
            self.read(child, maybe or isinstance(node, ast.If | ast.IfExp | ast.ExceptHandler))
        if isinstance(node, ast.With):
            self.script = replace(self.script, folder=folder)
        _assign(node, self.values)
        if isinstance(node, ast.Call):
            self._call(node, maybe)

    def _call(self, node: ast.Call, maybe: bool) -> None:
        words = [word for argument in node.args for word in _words(argument, self.values)]
        match node.func:
            case ast.Name(id=name) if name in self.functions and name not in self.entered:
                self.entered.add(name)
                self.read(self.functions[name], maybe)
            case ast.Attribute(value=ast.Name(id=owner), attr="run") if owner != "subprocess":
                place = Place(self.script.path, node.lineno)
                said = {each.arg: _words(each.value, self.values) for each in node.keywords}
                forgives = {"0", "1"} <= set(said.get("success_codes", ()))
                waiver = Waiver(place, "`success_codes`") if forgives else None
                script = replace(self.script, text=quoted(words), places=(place,), waiver=waiver)
                self.session.scripts.append(replace(script, conditional=maybe))
            case ast.Attribute(attr="chdir" | "cd") if words:
                self.script = replace(self.script, folder=resolve(self.script.folder, words[0]))
            case ast.Attribute(attr="notify"):
                self.session.notifies.extend(words[:1])
            case ast.Attribute(value=ast.Name(id=name), attr="append" | "extend"):
                self.values[name] = [*self.values.get(name, [_UNKNOWN]), *words]


def _assign(node: ast.AST, values: dict[str, list[str]]) -> None:
    match node:
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) if node.value:
            values[ast.unparse(target)] = _words(node.value, values)[:200]
        case ast.AugAssign(target=ast.Name(id=name)):
            values[name] = [*values.get(name, [_UNKNOWN]), *_words(node.value, values)][:200]


def _words(node: ast.expr, values: dict[str, list[str]]) -> list[str]:
    match node:
        case ast.Constant():
            return [str(node.value)]
        case ast.Starred():
            return _words(node.value, values)
        case ast.List() | ast.Tuple():
            return [word for item in node.elts for word in _words(item, values)]
        case ast.Name(id=name) if name in values:
            return values[name]
        case ast.Attribute(attr="posargs"):
            return []
        case ast.BoolOp(op=ast.Or()):
            return next(filter(None, (_words(each, values) for each in node.values)), [])
        case ast.JoinedStr():
            parts = (
                each.value if isinstance(each, ast.FormattedValue) else each for each in node.values
            )
            return ["".join(word for part in parts for word in _words(part, values))[:2000]]
    return [_UNKNOWN]
