"""The budget proxy as four separate replicas behind nginx. Only `make test-nginx` runs this."""

import contextlib
import os
import shutil
import socket
import sys
import time

import pytest
from support.budget_proxy import VERDICTS, copied, verdict
from support.sites import checked

from refute.core.child import Child

# One nginx worker, since each would keep a rotation of its own.
CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 512; }}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    upstream replicas {{ {servers} }}
    server {{
        listen 127.0.0.1:{port};
        location / {{ proxy_pass http://replicas; proxy_next_upstream off; }}
    }}
}}
"""


def wait_for(child, log, condition):
    until = time.monotonic() + 60
    while not condition():
        assert child.wait(0.02) is None, log.read_text()
        assert time.monotonic() < until


def started(stack, argv, folder, log):
    return stack.enter_context(Child(argv, cwd=folder, env=None, deadline=120, output=log))


def replica(stack, project, ledger, log):
    argv = [sys.executable, "-m", "budget_proxy", "--workers=1", f"--ledger={ledger}"]
    wait_for(started(stack, argv, project, log), log, lambda: log.read_text().endswith("\n"))
    return f"server 127.0.0.1:{int(log.read_text())};"


@pytest.mark.parametrize("ledger", VERDICTS)
def test_the_scenario_tells_the_ledgers_apart_behind_nginx(tmp_path, ledger):
    nginx = shutil.which("nginx", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    assert nginx, "This needs nginx, on PATH or in /usr/sbin."
    project, log = copied(tmp_path), tmp_path / "nginx.log"
    with contextlib.ExitStack() as stack:
        servers = [replica(stack, project, ledger, tmp_path / f"{n}.log") for n in range(4)]
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        configuration = CONFIGURATION.format(servers=" ".join(servers), port=port)
        (tmp_path / "nginx.conf").write_text(configuration)
        argv = [nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
        # It writes this file once it is listening.
        wait_for(started(stack, argv, tmp_path, log), log, (tmp_path / "nginx.pid").exists)
        result = checked(project, url=f"http://127.0.0.1:{port}", start=False)
    assert verdict(result) == VERDICTS[ledger]
