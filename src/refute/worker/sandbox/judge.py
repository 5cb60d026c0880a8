"""The one place that decides whether a call may go ahead, and journals it."""

import os
from typing import NamedTuple

from .journal import UNNAMED, Action, Allowance, Event, Journal
from .listeners import Endpoint, Listeners, Owner
from .paths import is_within, locate, parent
from .policy import Terms
from .zones import Zone, Zones

WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_O_TMPFILE: int = getattr(os, "O_TMPFILE", 0)

_RESOLVER_PORT = 53
# To sort its results, `getaddrinfo` connects a datagram socket to each, and sends nothing.
_SORTING_PORTS = (0, 65535)
_NAME_SERVICES = frozenset(
    (
        "/run/nscd",
        "/var/run/nscd",
        "/run/systemd/resolve",
        "/run/systemd/userdb",
        "/run/avahi-daemon",
        "/var/lib/sss/pipes",
        "/private/var/run/mDNSResponder",
    )
)


class _Change(NamedTuple):
    action: Action
    path: str
    #: Whether it changes the folder that holds the path, and not just the file.
    entry: bool


class Judge:
    """Each method takes a call that is about to be made, and returns whether it may be.

    A call that would fail by itself, with no effect, may be: its own error is the truer one. A
    relative path is taken from the working directory of this process.
    """

    def __init__(self, terms: Terms, listeners: Listeners) -> None:
        self._zones = Zones(terms.policy)
        self._listeners = listeners
        self._journal = None if terms.journal is None else Journal(terms.journal)
        self._grants = None if terms.grants is None else frozenset(terms.grants)
        self._observing = terms.policy.allowance is None
        allowance = terms.policy.allowance or Allowance()
        self._files = frozenset(allowance.files)
        self._folders = frozenset(allowance.folders)
        self._addresses = frozenset(allowance.addresses)
        self._created: set[str] = set()

    def open(self, path: str, flags: int) -> bool:
        if not flags & WRITE_FLAGS:
            return True
        if _O_TMPFILE and flags & _O_TMPFILE == _O_TMPFILE:
            return self.make(f"{path}/{UNNAMED}")
        if flags & os.O_CREAT and flags & os.O_EXCL:
            return self.make(path)
        place = locate(path, follow=not flags & os.O_NOFOLLOW)
        if place is None:
            return True
        real, exists = place
        if not exists:
            return not flags & os.O_CREAT or self._decide(_Change(Action.CREATE, real, True))
        appends = flags & os.O_APPEND and not flags & os.O_TRUNC
        change = _Change(Action.APPEND if appends else Action.WRITE, real, False)
        if self._is_free(change) or os.path.isdir(real) or not os.access(real, os.W_OK):
            return True
        return self._decide(change)

    def make(self, path: str) -> bool:
        """A folder, link, node or file that must not exist yet."""
        place = locate(path, follow=False)
        return place is None or place[1] or self._decide(_Change(Action.CREATE, place[0], True))

    def alter(self, path: str, *, follow: bool = True) -> bool:
        """A change of length, mode, owner, times or attributes."""
        real = _existing(path, follow)
        return real is None or self._decide(_Change(Action.WRITE, real, False))

    def remove(self, path: str, *, folder: bool) -> bool:
        real = _existing(path, False)
        if real is None:
            return True
        change = _Change(Action.REMOVE, real, True)
        return self._is_free(change) or not _is_removable(real, folder) or self._decide(change)

    def rename(self, source: str, target: str, *, replace: bool = True, swap: bool = False) -> bool:
        old, place = _existing(source, False), locate(target, follow=False)
        if old is None or place is None or (place[1] and not replace):
            return True
        return self._decide(
            _Change(Action.WRITE if swap else Action.REMOVE, old, True),
            _Change(Action.WRITE if place[1] else Action.CREATE, place[0], True),
        )

    def link(self, source: str, target: str, *, follow: bool) -> bool:
        """A hard link counts as a write to its source, which it lays open under another name."""
        old, place = _existing(source, follow), locate(target, follow=False)
        if place is None or place[1]:
            return True
        written = [] if old is None else [_Change(Action.WRITE, old, False)]
        return self._decide(*written, _Change(Action.CREATE, place[0], True))

    def connect(self, to: Endpoint) -> bool:
        if to.port == _RESOLVER_PORT or (to.datagram and to.port in _SORTING_PORTS):
            return True
        if str(to) in self._addresses or self._listeners.owner(to) is not Owner.STRANGER:
            return True
        return self._reach_stranger(str(to))

    def connect_unix(self, name: str) -> bool:
        """`name` is a path, or starts with NUL for an abstract socket."""
        if name.startswith("\0"):
            address = name.replace("\0", "@")
        else:
            real = _existing(name, True)
            if real is None or self._zones.of(real) is Zone.FREE or is_within(real, _NAME_SERVICES):
                return True
            address = real
        if address in self._addresses or address in self._created:
            return True
        owner = self._listeners.owner_of_name(address)
        return owner is not Owner.STRANGER or self._reach_stranger(address)

    def bind(self, at: Endpoint) -> bool:
        """Listening harms nobody, but two workers cannot both have a fixed port."""
        if at.port and self._observing:
            self._record([Event(Action.BIND, str(at))])
        return True

    def bind_unix(self, name: str) -> bool:
        return not name or name.startswith("\0") or self.make(name)

    def _reach_stranger(self, address: str) -> bool:
        self._record([Event(Action.CONNECT, address, denied=not self._observing)])
        return self._observing

    def _decide(self, *changes: _Change) -> bool:
        """The changes of one call stand or fall together."""
        outside = [change for change in changes if not self._is_free(change)]
        if not outside:
            return True
        if any("/__pycache__/" in change.path + "/" for change in outside):
            return False
        if any(change.entry and not os.access(parent(change.path), os.W_OK) for change in outside):
            return True
        refused = [change for change in outside if not self._permits(change)]
        self._record([Event(c.action, c.path, bool(refused)) for c in refused or outside])
        if not refused:
            self._created.update(c.path for c in outside if c.action is Action.CREATE)
        return not refused

    def _is_free(self, change: _Change) -> bool:
        subject = parent(change.path) if change.entry else change.path
        return self._zones.of(subject) is Zone.FREE and subject not in self._zones.ancestors

    def _permits(self, change: _Change) -> bool:
        path, zone = change.path, self._zones.of(change.path)
        if zone is Zone.PROTECTED or path in self._zones.ancestors:
            return False
        # Landlock would refuse this anyway, but without a word in the journal.
        subject = parent(path) if change.entry else path
        if self._grants is not None and not is_within(subject, self._grants):
            return False
        if self._observing or zone is not Zone.OUTSIDE or path in self._files:
            return True
        if change.action is Action.CREATE and parent(path) in self._folders:
            return True
        return self._was_created(path)

    def _was_created(self, path: str) -> bool:
        if self._journal is not None and not is_within(path, self._created):
            # Under the audit hook each process has its own judge, and they share only the journal.
            events = self._journal.read_new()
            self._created.update(
                e.target for e in events if e.action is Action.CREATE and not e.denied
            )
        return is_within(path, self._created)

    def _record(self, events: list[Event]) -> None:
        if self._journal is not None:
            self._journal.append(events)


def _existing(path: str, follow: bool) -> str | None:
    place = locate(path, follow=follow)
    return place[0] if place is not None and place[1] else None


def _is_removable(path: str, as_folder: bool) -> bool:
    """`os.removedirs` tries each folder on the way up, and counts on the full ones to stay."""
    if os.path.islink(path) or not os.path.isdir(path):
        return not as_folder
    try:
        with os.scandir(path) as entries:
            return as_folder and next(entries, None) is None
    except OSError:
        return as_folder
