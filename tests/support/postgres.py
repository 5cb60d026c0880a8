"""A private PostgreSQL cluster on a free loopback port, which logs what is done to it."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from support.environments import variables

_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "fsync": "off",
    "log_connections": "on",
    "log_statement": "ddl",
    "log_line_prefix": "[%d] ",
}


def find_programs():
    """The folder with the server's programs, or None. Debian keeps it off PATH."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    return next((Path(each).resolve().parent for each in found if each), None)


class Cluster:
    """`ann` may create databases and is no superuser."""

    def __init__(self, programs, folder, port):
        self.folder, self.port, self._programs = folder, port, programs

    def sql(self, statement, database="postgres", user="ann"):
        place = ["-h", "127.0.0.1", "-p", str(self.port), "-U", user, "-d", database]
        command = [self._programs / "psql", "-XAtq", *place, "-c", statement]
        return subprocess.check_output(command, env=variables(), text=True).splitlines()

    def databases(self):
        return set(self.sql("SELECT datname FROM pg_database"))

    def log(self):
        return (self.folder / "log").read_text()


@contextlib.contextmanager
def running_cluster(programs):
    # PostgreSQL refuses to run as root, and nobody else can enter root's `tmp_path`.
    owner = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(prefix="cluster-", dir="/tmp") as name:
        folder = Path(name)
        if owner:
            shutil.chown(folder, "nobody")
        how = owner | {"cwd": folder, "env": variables() | {"LC_ALL": "C"}}
        initdb = [programs / "initdb", "-D", "data", "-U", "admin", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*initdb, "--no-sync"], check=True, stdout=subprocess.DEVNULL, **how)
        with socket.create_server(("127.0.0.1", 0)) as free:
            cluster = Cluster(programs, folder, free.getsockname()[1])
        settings = _SETTINGS | {"port": cluster.port, "unix_socket_directories": folder}
        options = [f"--{key}={value}" for key, value in settings.items()]
        with (folder / "log").open("w") as log:
            command = [programs / "postgres", "-D", "data", *options]
            server = subprocess.Popen(command, stdout=log, stderr=log, **how)
        try:
            while "ready to accept connections" not in cluster.log():
                assert server.poll() is None, cluster.log()
                time.sleep(0.05)
            cluster.sql("CREATE ROLE ann LOGIN CREATEDB", user="admin")
            yield cluster
        finally:
            server.send_signal(signal.SIGINT)
            server.wait()
