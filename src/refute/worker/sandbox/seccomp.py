"""Installs a seccomp filter whose chosen calls wait for an answer from another process."""

import ctypes
import errno
import os
import struct

from . import kernel

MACHINE = os.uname().machine
_SECCOMP = {"x86_64": 317, "aarch64": 277}
_SET_MODE_FILTER = 1
# Without this, older kernels slow a filtered process down to guard against speculative execution.
_SPEC_ALLOW = 1 << 2
_NEW_LISTENER = 1 << 3
_WAIT_KILLABLE_RECV = 1 << 5
_INSTRUCTION_SIZE = 8


def install(program: bytes) -> int:
    """Filters the calling thread and all it starts. Returns the descriptor to answer on."""
    if MACHINE not in _SECCOMP or struct.calcsize("P") != 8:
        raise OSError(errno.ENOSYS, "no table of system calls for this machine")
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // _INSTRUCTION_SIZE, ctypes.addressof(code))
    kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
    number, flags = _SECCOMP[MACHINE], _NEW_LISTENER | _SPEC_ALLOW
    try:
        # From Linux 5.19, a signal need not turn a call that is being judged into EINTR.
        return kernel.syscall(number, _SET_MODE_FILTER, flags | _WAIT_KILLABLE_RECV, header)
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        return kernel.syscall(number, _SET_MODE_FILTER, flags, header)
