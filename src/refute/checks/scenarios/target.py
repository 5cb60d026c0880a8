"""The thing under test: where it is, and starting it if that is asked."""

import contextlib
import os
import shlex
import socket
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from refute.checks.scenarios import program
from refute.checks.scenarios.messages import Target
from refute.checks.scenarios.options import Options
from refute.checks.scenarios.secrets import Secrets, secret_names
from refute.core.child import Child
from refute.core.context import Context
from refute.core.errors import UsageError
from refute.core.scratch import Scratch
from refute.core.tables.scenarios import ScenariosConfig
from refute.engine.project.interpreter import interpreter_path
from refute.scenarios.internal.address import Address, is_loopback
from refute.scenarios.internal.client import Client, Limits
from refute.scenarios.internal.identity import Identity, expanded
from refute.scenarios.internal.reply import Request
from refute.scenarios.internal.trail import Trouble

_PORT = "{port}"


def configured(config: ScenariosConfig, sources: Iterable[bytes]) -> Target:
    """All of the target but where it is."""
    identities = {name: Identity(**vars(each)) for name, each in config.identities.items()}
    variables = [name for each in identities.values() for name in each.variables]
    return Target(
        limits=Limits(config.timeout, config.max_requests, int(config.max_body_mb * (1 << 20))),
        identities=identities,
        route_lists=tuple(config.route_lists),
        deadline=config.deadline,
        secret_names=secret_names(variables, sources),
    )


@contextlib.contextmanager
def opened(target: Target, context: Context, options: Options) -> Iterator[Target]:
    """What the project's own commands run in is a scratch copy. Raises Trouble."""
    config = context.config.scenarios
    address, command = _address(config, options), options.command or config.command
    # A URL elsewhere is a deployment, which a local service would not stand for.
    starts = bool(config.start and options.start and address and is_loopback(address.host))
    target = replace(target, address=address)
    try:
        os.fsencode(command + config.start)
    except UnicodeError:
        raise UsageError("This locale cannot spell the command. Set PYTHONUTF8=1.") from None
    with contextlib.ExitStack() as stack:
        if starts or command:
            copy = stack.enter_context(Scratch(context.root)).copy()
            env = _variables(context, copy.tree)
        if command:
            target = replace(
                target, program=program.located(_words(command), command, copy.tree, env)
            )
        if starts:
            context.progress.stage("Starting the service")
            stack.enter_context(
                _service(target, config, copy.tree, env, copy.private / "start.log")
            )
        yield target


def _address(config: ScenariosConfig, options: Options) -> Address | None:
    url = expanded(config.url, "`url`") if options.url is None else options.url
    if options.url is None and config.start and options.start:
        if not url and _PORT not in config.start and "PORT" not in config.start:
            raise UsageError(
                f"Put {_PORT} in `scenarios.start`, or say with --url where it answers."
            )
        url = (url or f"http://127.0.0.1:{_PORT}").replace(_PORT, str(_free_port()))
    if not url and options.url is None:
        return None
    try:
        return Address.parse(url)
    except ValueError as error:
        raise UsageError(
            f"{'`scenarios.url`' if options.url is None else '--url'} {error}."
        ) from None


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _words(command: str) -> list[str]:
    try:
        if words := shlex.split(command):
            return words
        raise ValueError("It is empty")
    except ValueError as error:
        raise UsageError(f"The command cannot be split into words. {error}.") from None


def _variables(context: Context, tree: Path) -> dict[str, str]:
    """`python` is the project's, and it imports the copy."""
    programs = interpreter_path(context.root, context.python).parent
    sources = [str(folder) for folder in (tree / "src", tree) if _is_import_root(folder, tree)]
    return {
        "PATH": os.pathsep.join([str(programs), *os.get_exec_path()]),
        "PYTHONPATH": os.pathsep.join(filter(None, [*sources, os.environ.get("PYTHONPATH")])),
        "PYTHONDONTWRITEBYTECODE": "1",
    }


def _is_import_root(folder: Path, tree: Path) -> bool:
    return folder == tree or (folder.is_dir() and not (folder / "__init__.py").exists())


@contextlib.contextmanager
def _service(
    target: Target, config: ScenariosConfig, tree: Path, env: dict[str, str], log: Path
) -> Iterator[None]:
    address = target.address
    assert address is not None
    with contextlib.suppress(OSError), socket.create_connection((address.host, address.port), 1):
        raise Trouble(
            "port-in-use", f"Something listens at {address.origin} before `start` has been run."
        )
    line = config.start.replace(_PORT, str(address.port))
    env = {**os.environ, **env, "PORT": str(address.port), "PYTHONUNBUFFERED": "1"}
    with Child(["/bin/sh", "-c", line], cwd=tree, env=env, deadline=None, output=log) as service:
        if cause := _why_not_ready(service, address, config):
            service.end()
            with log.open("rb") as file:
                file.seek(max(log.stat().st_size - (1 << 16), 0))
                printed = Secrets(target.secret_names).hide(file.read().decode("utf-8", "replace"))
            last = [f"    {each[:200]}" for each in printed.splitlines()[-12:]]
            raise Trouble("start-failed", "\n".join([f"`{line}` {cause}", *last]))
        yield


def _why_not_ready(service: Child, address: Address, config: ScenariosConfig) -> str | None:
    """An open port is no proof: a proxy or a worker pool listens before it can answer."""
    until, pause = time.monotonic() + config.start_timeout, 0.02
    request = Request("GET", address.target(config.ready) or "/")
    while (status := service.wait(pause)) is None:
        try:
            left = max(until - time.monotonic(), 0.1)
            code = Client(address).send(request, min(left, config.timeout)).status_code
            if code < (300 if config.ready else 500):
                return None
            last = f"GET {request.target} answered {code}."
        except Trouble as trouble:
            last = str(trouble)
        if time.monotonic() >= until:
            return f"was not ready in {config.start_timeout:g} s. {last}"
        pause = min(pause * 1.3, 0.5)
    advice = "" if status else " It must stay in the foreground."
    return f"ended with status {status} before it answered.{advice}"
