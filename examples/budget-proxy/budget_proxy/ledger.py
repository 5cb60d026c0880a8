"""What each account has spent, in cents."""

import sqlite3
import threading
from collections import Counter


class MemoryLedger:
    """Safe among threads. Each process has its own."""

    def __init__(self, ceiling):
        self._ceiling, self._spent, self._lock = ceiling, Counter(), threading.Lock()

    def charge(self, account, cents):
        with self._lock:
            fits = self._spent[account] + cents <= self._ceiling
            if fits:
                self._spent[account] += cents
            return fits

    def spent(self, account):
        return self._spent[account]


class SqliteLedger:
    """Shared by every process that opens the file."""

    def __init__(self, ceiling, path):
        self._ceiling, self._lock = ceiling, threading.Lock()
        self._database = sqlite3.connect(
            path, timeout=20, isolation_level=None, check_same_thread=False
        )
        self._database.execute("CREATE TABLE IF NOT EXISTS charges (account TEXT, cents INTEGER)")

    def charge(self, account, cents):
        # One statement, so that no other process comes between the sum and the entry.
        statement = """
            INSERT INTO charges SELECT :account, :cents
            WHERE :cents + (SELECT total(cents) FROM charges WHERE account = :account) <= :ceiling
        """
        values = {"account": account, "cents": cents, "ceiling": self._ceiling}
        with self._lock:
            return self._database.execute(statement, values).rowcount == 1

    def spent(self, account):
        statement = "SELECT total(cents) FROM charges WHERE account = ?"
        with self._lock:
            return int(self._database.execute(statement, [account]).fetchall()[0][0])
