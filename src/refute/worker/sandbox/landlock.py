"""Landlock: the kernel itself refuses writes outside a list of paths, and signals to outsiders."""

from __future__ import annotations

import os
import stat
import struct

from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_RULE_PATH_BENEATH = 1
_O_PATH = getattr(os, "O_PATH", 0)

_WRITE_FILE = 1 << 1
_REMOVE_AND_MAKE = sum(1 << bit for bit in range(4, 13))
_REFER = 1 << 13
_TRUNCATE = 1 << 14
_SCOPE_SIGNAL = 1 << 1

ABI_WITH_REFER = 2
ABI_WITH_TRUNCATE = 3
ABI_WITH_SIGNALS = 6


def abi() -> int:
    """The kernel's Landlock version, or 0 if it has none or `REFUTE_SANDBOX` rules it out."""
    if os.environ.get("REFUTE_SANDBOX") == "audit":
        return 0
    try:
        return kernel.syscall(_CREATE_RULESET, 0, 0, _ASK_VERSION)
    except OSError:
        return 0


def restrict(grants: Iterable[str], *, fence_signals: bool) -> None:
    """From now on, this process and its descendants can write only at or under `grants`."""
    version = abi()
    rights = _WRITE_FILE | _REMOVE_AND_MAKE
    rights |= _REFER if version >= ABI_WITH_REFER else 0
    rights |= _TRUNCATE if version >= ABI_WITH_TRUNCATE else 0
    scopes = _SCOPE_SIGNAL if fence_signals and version >= ABI_WITH_SIGNALS else 0
    ruleset = _ruleset(rights, scopes, grants)
    try:
        _enter(ruleset)
    finally:
        os.close(ruleset)


def signal_fence() -> Callable[[], None]:
    """Prepares a function after which its caller can signal only itself and its descendants.

    Prepare it once and call it in each forked child. It does nothing where the kernel cannot.
    """
    if abi() < ABI_WITH_SIGNALS:
        return lambda: None
    # Any layer that does not grant it forbids moving a file between folders.
    ruleset = _ruleset(_REFER, _SCOPE_SIGNAL, ["/"])

    def fence() -> None:
        try:
            _enter(ruleset)
        except OSError:
            # The kernel stacks 16 layers at most. The outer ones still hold.
            return

    return fence


def _ruleset(rights: int, scopes: int, grants: Iterable[str]) -> int:
    attributes = struct.pack("=QQQ", rights, 0, scopes)
    ruleset = kernel.syscall(_CREATE_RULESET, attributes, len(attributes), 0)
    for path in grants:
        try:
            # A link put here since the list was made could lead into the protected tree.
            fd = os.open(path, _O_PATH | os.O_NOFOLLOW)
        except OSError:
            continue
        try:
            is_folder = stat.S_ISDIR(os.fstat(fd).st_mode)
            granted = rights if is_folder else rights & (_WRITE_FILE | _TRUNCATE)
            rule = struct.pack("=Qi", granted, fd)
            kernel.syscall(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule, 0)
        except OSError:
            # Pipes and the like take no rule, and need none.
            continue
        finally:
            os.close(fd)
    return ruleset


def _enter(ruleset: int) -> None:
    kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
    kernel.syscall(_RESTRICT_SELF, ruleset, 0)
