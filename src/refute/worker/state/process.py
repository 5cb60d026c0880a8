"""Settings of the process and of the standard library that a test can leave changed."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

_RUNNING_TEST = b"PYTEST_CURRENT_TEST"


class Seeding:
    """Whether the project seeded the shared random generator, whose state then matters."""

    def __init__(self) -> None:
        import random

        self.seeded = False
        self._random = random
        self._last: object = None
        self._by_plugin = False
        seed = random.seed

        def noting_seed(a: Any = None, version: int = 2) -> None:
            # Plugins that reseed before every test make the state between tests irrelevant.
            caller = sys._getframe(1).f_globals.get("__name__", "")
            if not caller.startswith(("hypothesis", "pytest_randomly")):
                self.seeded = a is not None
            seed(a, version)
            self._by_plugin = a is not None and not self.seeded

        random.seed = noting_seed

    def state(self) -> Any:
        return self._random.getstate() if self.seeded else None

    def drawn(self) -> bool:
        """Whether unseeded numbers were drawn since the last call."""
        before, self._last = self._last, self._random.getstate()
        by_plugin, self._by_plugin = self._by_plugin, False
        return before != self._last and not (self.seeded or by_plugin)

    def put_back(self, state: Any) -> None:
        """A fork reseeds the generator, which a run without forks would not do."""
        if state is not None:
            self._random.setstate(state)


def _of(module: str, read: Callable[[Any], object]) -> Callable[[], object]:
    return lambda: read(sys.modules[module]) if module in sys.modules else None


def _decimal(module: Any) -> object:
    context = module.getcontext()
    return context.prec, context.rounding, context.Emin, context.Emax, dict(context.traps)


def _loggers(module: Any) -> object:
    """Each setting that differs from a new logger's. Pytest has handlers on the root logger."""
    found: dict[str, object] = {"": (module.root.level, module.root.manager.disable)}
    for name, logger in list(module.root.manager.loggerDict.items()):
        if isinstance(logger, module.Logger):
            settings = logger.level, logger.disabled, len(logger.handlers), len(logger.filters)
            if any(settings) or not logger.propagate:
                found[name] = settings, logger.propagate
    return found


def _handlers(module: Any) -> object:
    numbers = module.SIGINT, module.SIGTERM, module.SIGHUP, module.SIGALRM, module.SIGUSR1
    return [_name(module.getsignal(number)) for number in numbers]


def _name(function: object) -> str:
    return str(getattr(function, "__qualname__", function if isinstance(function, int) else ""))


def _umask() -> int:
    os.umask(mask := os.umask(0o022))
    return mask


class Process:
    def __init__(self, seeding: Seeding) -> None:
        self._readers: dict[str, Callable[[], object]] = {
            "environment": lambda: dict(os.environb._data),  # type: ignore[attr-defined]
            "folder": os.getcwd,
            "path": lambda: list(sys.path),
            "argv": lambda: list(sys.argv),
            "finders": lambda: len(sys.meta_path),
            "recursion": sys.getrecursionlimit,
            "builtins": lambda: len(vars(sys.modules["builtins"])),
            "random": lambda: hash(seeding.state() or 0) and repr(seeding.state()),
            "locale": _of("_locale", lambda module: module.setlocale(module.LC_ALL)),
            "decimal": _of("decimal", _decimal),
            "logging": _of("logging", _loggers),
            "signals": _of("_signal", _handlers),
            "hooks": lambda: [_name(each) for each in (sys.excepthook, sys.displayhook)],
            "umask": _umask,
            "sockets": _of("_socket", lambda module: module.getdefaulttimeout()),
            "zone": _of("time", lambda module: module.tzname),
        }
        self._last = self._read()

    def _read(self) -> dict[str, Any]:
        values = {}
        for name, read in self._readers.items():
            try:
                values[name] = read()
            except Exception as error:  # The working directory may be gone.
                values[name] = type(error).__name__
        return values

    def changes(self) -> list[str]:
        last, self._last = self._last, self._read()
        if last == self._last:
            return []
        found = []
        for name, now in self._last.items():
            if isinstance(now, dict) and isinstance(last[name], dict):
                changed = now.items() ^ last[name].items()
                keys = sorted({key for key, _ in changed} - {_RUNNING_TEST})
                found += [f"{name} {key!r}={now.get(key)!r}" for key in keys]
            elif now != last[name] and (last[name] is not None or name == "sockets"):
                found.append(f"{name}={now!r}")
        return found
