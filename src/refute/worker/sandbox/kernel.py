"""The system calls that the standard library does not wrap."""

import ctypes
import os
import sys

LINUX = sys.platform == "linux"
libc = ctypes.CDLL(None, use_errno=True)

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38

# Looked up now, or each forked trial would pay for it again.
_FUNCTIONS = {name: getattr(libc, name) for name in ("syscall", "prctl") if LINUX}


def syscall(number: int, *arguments: int | bytes) -> int:
    """Raises OSError as the functions of `os` do, and on any system but Linux."""
    return _call("syscall", number, *arguments)


def prctl(option: int, value: int) -> None:
    _call("prctl", option, value, 0, 0, 0)


def _call(name: str, *arguments: int | bytes) -> int:
    if name not in _FUNCTIONS:
        raise OSError(f"{name} needs Linux")
    # A bare int is passed as 32 bits, and the kernel reads all 64.
    words = [ctypes.c_long(word) if isinstance(word, int) else word for word in arguments]
    result: int = _FUNCTIONS[name](*words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result
