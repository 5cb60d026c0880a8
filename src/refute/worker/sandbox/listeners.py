"""Tells a server that the sandboxed processes started from one that belongs to somebody else."""

import os
import socket
import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto

from . import processes

_ANY = ("0.0.0.0", "::")
_LISTENING = "0A"


class Owner(Enum):
    SANDBOX = auto()
    NOBODY = auto()
    STRANGER = auto()


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int
    datagram: bool = False

    @classmethod
    def from_packed(cls, host: bytes, port: int, datagram: bool) -> "Endpoint":
        """An IPv4 address has one spelling, even when it is reached through an IPv6 socket."""
        if host.startswith(bytes(10) + b"\xff\xff"):
            host = host[12:]
        family = socket.AF_INET if len(host) == 4 else socket.AF_INET6
        return cls(socket.inet_ntop(family, host), port, datagram)

    @classmethod
    def of(cls, bound: socket.socket) -> "Endpoint":
        host, port = bound.getsockname()[:2]
        packed = socket.inet_pton(bound.family, host.partition("%")[0])
        return cls.from_packed(packed, port, bound.type == socket.SOCK_DGRAM)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def answers(self, wanted: "Endpoint") -> bool:
        """Whether a socket bound here would take what is sent to `wanted` on this machine."""
        if (self.port, self.datagram) != (wanted.port, wanted.datagram):
            return False
        if self.host == "0.0.0.0":
            return ":" not in wanted.host
        return self.host in ("::", wanted.host) or wanted.host in _ANY


class Listeners:
    """`known` gives, for a port, sockets that the front end saw bound and that are still open.

    They spare most connections a search of /proc, and are all there is to go by without it.
    """

    def __init__(self, guard: int, known: Callable[[int], Iterable[Endpoint]]) -> None:
        self._guard = guard
        self._known = known

    def owner(self, wanted: Endpoint) -> Owner:
        if not _is_local(wanted.host):
            return Owner.STRANGER
        if any(bound.answers(wanted) for bound in self._known(wanted.port)):
            return Owner.SANDBOX
        inodes = _inodes_answering(wanted)
        if inodes is None:
            return Owner.STRANGER
        if not inodes:
            return Owner.NOBODY
        if self._holds(inodes):
            return Owner.SANDBOX
        # A server of our own may have closed between the two looks.
        return Owner.STRANGER if _inodes_answering(wanted) else Owner.NOBODY

    def owner_of_name(self, name: str) -> Owner:
        """For a unix socket: a resolved path, or `@name`."""
        table = _table("unix")
        if table is None:
            return Owner.STRANGER
        rows = [line.split(None, 7) for line in table]
        inodes = {row[6] for row in rows if row[7:] == [name]}
        if not inodes:
            # A socket file may be served from another network namespace, or under another name.
            return Owner.NOBODY if name.startswith("@") else Owner.STRANGER
        return Owner.SANDBOX if self._holds(inodes) else Owner.STRANGER

    def _holds(self, inodes: set[str]) -> bool:
        links = {f"socket:[{inode}]" for inode in inodes}
        return any(links & _open_files(pid) for pid in processes.descendants(self._guard))


def _is_local(host: str) -> bool:
    if host.startswith("127.") or host == "::1" or host in _ANY:
        return True
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    first = socket.inet_pton(family, host)[0]
    if first == 0xFF or (family == socket.AF_INET and first >= 224) or host.endswith(".255"):
        # Multicast and broadcast addresses can be bound too, but they reach other machines.
        return False
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.bind((host, 0))
    except OSError:
        return False
    return True


def _inodes_answering(wanted: Endpoint) -> set[str] | None:
    protocol = "udp" if wanted.datagram else "tcp"
    table = _table(protocol)
    if table is None:
        return None
    port = f":{wanted.port:04X}"
    inodes = set()
    for row in (line.split() for line in table + (_table(protocol + "6") or []) if port in line):
        if row[1].endswith(port) and (wanted.datagram or row[3] == _LISTENING):
            digits = row[1].partition(":")[0]
            words = [int(digits[at : at + 8], 16) for at in range(0, len(digits), 8)]
            host = struct.pack(f"={len(words)}I", *words)
            if Endpoint.from_packed(host, wanted.port, wanted.datagram).answers(wanted):
                inodes.add(row[9])
    return inodes


def _table(name: str) -> list[str] | None:
    try:
        with open(f"/proc/net/{name}", "rb") as file:
            return os.fsdecode(file.read()).splitlines()[1:]
    except OSError:
        return None


def _open_files(pid: int) -> set[str]:
    try:
        fds = os.listdir(f"/proc/{pid}/fd")
    except OSError:
        return set()
    links = set()
    for fd in fds:
        try:
            links.add(os.readlink(f"/proc/{pid}/fd/{fd}"))
        except OSError:
            continue
    return links
