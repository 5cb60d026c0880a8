"""Running a command from the configuration in a working copy."""

import shutil
from collections.abc import Mapping

from refute.core.child import Child
from refute.core.scratch import Copy
from refute.engine.workspace import Workspace, journal, output
from refute.worker.sandbox.journal import Allowance
from refute.worker.sandbox.policy import Policy


def policy(workspace: Workspace, copy: Copy, allowance: Allowance | None = None) -> Policy:
    """Without an allowance, all but the user's tree may be changed, and each change is noted."""
    project = workspace.project
    return Policy(
        protected=(str(project.root), str(copy.template)),
        free=(str(copy.home),),
        allowance=allowance,
        writable=tuple(project.writable),
    )


def start(
    workspace: Workspace,
    copy: Copy,
    command: str,
    env: Mapping[str, str],
    deadline: float,
    allowance: Allowance | None = None,
) -> Child:
    bash = shutil.which("bash")
    shell = [bash, "-o", "pipefail"] if bash else ["/bin/sh"]
    output(copy).write_bytes(b"")
    return Child(
        [*shell, "-c", command],
        cwd=copy.tree,
        env=env,
        deadline=deadline,
        output=output(copy),
        policy=policy(workspace, copy, allowance),
        journal=journal(copy),
    )
