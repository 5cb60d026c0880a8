"""Installs a seccomp filter whose chosen calls wait for an answer from another process."""

import ctypes
import errno
import os
import struct

from . import kernel

MACHINE = os.uname().machine
_SECCOMP = {"x86_64": 317, "aarch64": 277}
_SET_MODE_FILTER = 1
_EVERY_THREAD = 1
# Without this, older kernels slow a filtered process down to guard against speculative execution.
_SPEC_ALLOW = 1 << 2
_NEW_LISTENER = 1 << 3
_WAIT_KILLABLE_RECV = 1 << 5
_INSTRUCTION_SIZE = 8


def install(program: bytes) -> int:
    """Filters the calling thread and all it starts. Returns the descriptor to answer on."""
    try:
        # From Linux 5.19, a signal need not turn a call that is being judged into EINTR.
        return _install(program, _NEW_LISTENER | _WAIT_KILLABLE_RECV)
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        return _install(program, _NEW_LISTENER)


def install_for_all(program: bytes) -> None:
    """Filters every thread of this process, with a program that asks nobody."""
    if _install(program, _EVERY_THREAD):
        raise OSError(errno.EBUSY, "a thread could not take the filter")


def _install(program: bytes, flags: int) -> int:
    if MACHINE not in _SECCOMP or struct.calcsize("P") != 8:
        raise OSError(errno.ENOSYS, "no table of system calls for this machine")
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // _INSTRUCTION_SIZE, ctypes.addressof(code))
    kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
    return kernel.syscall(_SECCOMP[MACHINE], _SET_MODE_FILTER, flags | _SPEC_ALLOW, header)
