"""The record of what a command did outside its scratch copy, and the allowance drawn from it."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

# Bound now, because the audit hook appends in the middle of tests that may have patched `os`.
from os import close, write
from os import open as open_fd

#: Stands for the name of a file that has none, such as `tempfile.TemporaryFile` makes.
UNNAMED = "(unnamed file)"


class Action(str, Enum):
    WRITE = "write"
    APPEND = "append"
    CREATE = "create"
    REMOVE = "remove"
    CONNECT = "connect"
    BIND = "bind"
    #: One of the connections recorded was to a database that no other worker uses.
    VOUCH = "vouch"


_WORDS = {Action.APPEND: "append to", Action.CONNECT: "connect to", Action.BIND: "listen on"}


@dataclass(frozen=True)
class Event:
    """One call, recorded before it was made.

    `target` is a resolved path, `host:port`, or `@name` for an abstract socket. `CREATE` means that
    nothing was there; `WRITE` also covers replacing a file and changing its mode, owner or times.
    """

    action: Action
    target: str
    denied: bool = False

    def describe(self) -> str:
        return f"{_WORDS.get(self.action, self.action.value)} {self.target}"


class Journal:
    """A file of events, one JSON object a line. Any number of processes may append at once."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        self._offset = 0

    def append(self, events: Iterable[Event]) -> None:
        lines = "".join(
            json.dumps({"action": e.action.value, "target": e.target, "denied": e.denied}) + "\n"
            for e in events
        )
        # Not kept open: the tests of a project may close descriptors that are not theirs.
        fd = open_fd(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            write(fd, lines.encode())
        finally:
            close(fd)

    def read_new(self) -> list[Event]:
        """The events since the last call. A line that is still being written waits for the next."""
        offset = self._offset
        try:
            if os.stat(self.path).st_size <= offset:
                return []
            with open(self.path, "rb") as file:
                file.seek(offset)
                data = file.read()
        except FileNotFoundError:
            return []
        whole = data[: data.rfind(b"\n") + 1]
        self._offset = offset + len(whole)
        rows = map(json.loads, whole.splitlines())
        return [Event(Action(row["action"]), row["target"], row["denied"]) for row in rows]


@dataclass(frozen=True)
class Allowance:
    """What an observed run did outside, and so what later runs may do. Empty, it allows nothing."""

    #: Paths written, created or removed.
    files: tuple[str, ...] = ()
    #: Folders in which something was created.
    folders: tuple[str, ...] = ()
    #: Servers reached that the run did not start.
    addresses: tuple[str, ...] = ()
    #: Fixed addresses on which the run listened.
    bound: tuple[str, ...] = ()
    #: Those of `addresses` to which every connection was vouched for.
    separate: tuple[str, ...] = ()

    @classmethod
    def from_events(cls, events: Iterable[Event]) -> "Allowance":
        targets: dict[Action, set[str]] = {action: set() for action in Action}
        times = Counter(event for event in events if not event.denied)
        for event in times:
            targets[event.action].add(event.target)
        separate = [
            address
            for address in targets.pop(Action.VOUCH)
            if times[Event(Action.VOUCH, address)] == times[Event(Action.CONNECT, address)]
        ]
        addresses, bound = targets.pop(Action.CONNECT), targets.pop(Action.BIND)
        files = {path for paths in targets.values() for path in paths}
        return cls(
            files=tuple(sorted(path for path in files if os.path.basename(path) != UNNAMED)),
            folders=tuple(sorted({os.path.dirname(path) for path in targets[Action.CREATE]})),
            addresses=tuple(sorted(addresses)),
            bound=tuple(sorted(bound)),
            separate=tuple(sorted(separate)),
        )

    def shared(self) -> list[str]:
        """The outside resources that parallel workers would share. A new folder counts once."""
        files = set(self.files)
        return [
            *(f"the file {path}" for path in self.files if os.path.dirname(path) not in files),
            *(f"the fixed address {address}" for address in self.bound),
            *(f"the server at {each}" for each in self.addresses if each not in self.separate),
        ]
