"""Divides the file system by a policy, and works out what Landlock may grant."""

import os
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto

from .paths import is_within, lineage, parent
from .policy import Policy

_DEVICES = (
    "null",
    "zero",
    "full",
    "random",
    "urandom",
    "tty",
    "ptmx",
    "pts",
    "fd",
    "shm",
    "mqueue",
)
_HARMLESS = (*(f"/dev/{name}" for name in _DEVICES), "/dev/dtracehelper", "/proc")
_KERNEL_SETTINGS = ("/proc/sys", "/proc/sysrq-trigger")


class Zone(Enum):
    FREE = auto()
    WRITABLE = auto()
    PROTECTED = auto()
    OUTSIDE = auto()


def resolved(policy: Policy) -> Policy:
    def real(paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(os.path.realpath(path) for path in paths)

    return replace(
        policy,
        protected=real(policy.protected),
        free=real(policy.free),
        writable=real(policy.writable),
    )


class Zones:
    """Takes a resolved policy, and resolved paths."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        roots = {
            **dict.fromkeys(_HARMLESS, Zone.FREE),
            **dict.fromkeys(_KERNEL_SETTINGS, Zone.OUTSIDE),
            **dict.fromkeys(policy.writable, Zone.WRITABLE),
            **dict.fromkeys(policy.free, Zone.FREE),
            **dict.fromkeys(policy.protected, Zone.PROTECTED),
        }
        innermost_first = sorted(roots, key=len, reverse=True)
        self._prefixes = [(root.rstrip("/") + "/", roots[root]) for root in innermost_first]
        #: The protected roots, and every folder above one.
        self.ancestors = frozenset(step for root in policy.protected for step in lineage(root))

    def of(self, path: str) -> Zone:
        path += "/"
        for prefix, zone in self._prefixes:
            if path.startswith(prefix):
                return zone
        return Zone.OUTSIDE

    def grants(self) -> tuple[str, ...]:
        """The fewest existing paths that cover the policy, as far as it can be covered.

        A grant is inherited and cannot be taken back further down, so no folder above a protected
        path is ever granted, and nothing can be created or removed directly in one.
        """
        policy = self._policy
        wanted = {path for root in (*_HARMLESS, *policy.free) for path in self._around(root)}
        for root in policy.writable:
            wanted.update(self._around(root) if os.path.isdir(root) else self._for_entry(root))
        if policy.allowance is None:
            wanted.update(self._around("/"))
        else:
            for path in policy.allowance.files:
                wanted.update(self._for_entry(path))
            for folder in policy.allowance.folders:
                wanted.update(self._for_entries_in(folder))
        return tuple(sorted(p for p in wanted if p == "/" or not is_within(parent(p), wanted)))

    def _can_grant(self, path: str) -> bool:
        return path not in self.ancestors and self.of(path) is not Zone.PROTECTED

    def _around(self, path: str) -> Iterator[str]:
        """All that exists at or under `path`, but for the way to a protected path."""
        if os.path.islink(path) or not os.path.exists(path) or self.of(path) is Zone.PROTECTED:
            return
        if path not in self.ancestors:
            yield path
            return
        try:
            names = os.listdir(path)
        except OSError:
            names = []
        for name in names:
            yield from self._around(os.path.join(path, name))

    def _for_entry(self, path: str) -> list[str]:
        """Its folder if possible, since a file is often replaced rather than written in place."""
        if not self._can_grant(path):
            return []
        itself = [path] if os.path.lexists(path) else []
        if itself and path.startswith("/dev/"):
            return itself
        return self._for_entries_in(parent(path)) or itself

    def _for_entries_in(self, folder: str) -> list[str]:
        nearest = next(step for step in lineage(folder) if os.path.isdir(step))
        return (
            [nearest] if self._can_grant(nearest) and os.path.realpath(nearest) == nearest else []
        )
