"""Serve on loopback, dealing connections to worker processes in strict rotation."""

import argparse
import itertools
import os
import socket
import threading

from budget_proxy.api import CEILING_CENTS, Handler
from budget_proxy.ledger import MemoryLedger, SqliteLedger


def main():
    parser = argparse.ArgumentParser(prog="budget_proxy", description=__doc__)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--workers", type=int, default=4)
    parser.add_argument("--ledger", choices=["memory", "sqlite"], default="memory")
    parser.add_argument("--database", default="ledger.sqlite")
    args = parser.parse_args()

    listener = socket.create_server(("127.0.0.1", args.port), backlog=1024)
    workers = []
    for _ in range(args.workers):
        ours, theirs = socket.socketpair()
        if os.fork() == 0:
            for inherited in (listener, ours, *workers):
                inherited.close()
            return work(theirs, args)
        theirs.close()
        workers.append(ours)
    print(listener.getsockname()[1], flush=True)
    for worker in itertools.cycle(workers):
        with listener.accept()[0] as connection:
            socket.send_fds(worker, [b"."], [connection.fileno()])
    return None


def work(line, args):
    """Until the dealer has gone."""
    shared = args.ledger == "sqlite"
    ledger = SqliteLedger(CEILING_CENTS, args.database) if shared else MemoryLedger(CEILING_CENTS)
    while descriptors := socket.recv_fds(line, 1, 1)[1]:
        connection = socket.socket(fileno=descriptors[0])
        threading.Thread(target=serve, args=(connection, ledger), daemon=True).start()


def serve(connection, ledger):
    with connection:
        Handler(connection, None, ledger)


if __name__ == "__main__":
    main()
