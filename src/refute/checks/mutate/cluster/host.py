"""What runs inside a Dask worker: it starts an agent for each run, and passes messages on.

The session is kept out of the worker's own process. There, closing its lanes would end those of
every other run, and its threads would compete with the worker's heartbeat.
"""

import contextlib
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from distributed import get_worker

from refute.checks.mutate.cluster import parcel
from refute.core.child import Child
from refute.core.scratch import temporary_folder
from refute.worker.channel import Channel, Closed, Message

_LISTEN_SECONDS, _WATCH_SECONDS, _TIDY_SECONDS = 0.5, 0.3, 5
_AGENT = "refute.checks.mutate.cluster.agent"

_agents: dict[str, "_Agent"] = {}


def serve(key: str, request: str, attached: object = None) -> str:
    """`key` is that of the task that looked this function up, which stands for the client's run.

    The answer is a list of the agent's messages. Both are JSON, so that Dask reads nothing into
    them. Task arguments that equal a key are replaced by its result, so `key` comes quoted too.
    """
    key, message = json.loads(key), json.loads(request)
    if "job" in message:
        assert isinstance(attached, bytes)
        _agents[key] = _Agent(attached)
        held = get_worker().data
        threading.Thread(target=_watch, args=(key, lambda: key in held), daemon=True).start()
    if (agent := _agents.get(key)) is None:
        return json.dumps([{"lost": "it was restarted"}])
    if "close" in message:
        agent.close()
        return "[]"
    return json.dumps(agent.exchange(message))


def _watch(key: str, wanted: Callable[[], bool]) -> None:
    """However a client goes, the scheduler has the workers forget the results that it held."""
    while wanted():
        time.sleep(_WATCH_SECONDS)
    _agents.pop(key).close()


class _Agent:
    """If the worker itself is killed, the child's guard and the folder's janitor clean up."""

    def __init__(self, tree: bytes) -> None:
        self._lock = threading.Lock()
        with contextlib.ExitStack() as undo:
            folder = undo.enter_context(temporary_folder())
            root = parcel.unpack(tree, folder / "tree")
            self._output = folder / "output"
            (folder / "tmp").mkdir()
            theirs_in, ours_out = os.pipe()
            ours_in, theirs_out = os.pipe()
            self._channel = Channel(ours_in, ours_out)
            undo.callback(self._channel.close)
            try:
                child = Child(
                    [sys.executable, "-P", "-m", _AGENT, str(theirs_in), str(theirs_out)],
                    cwd=root,
                    env={**os.environ, "TMPDIR": str(folder / "tmp")},
                    deadline=None,
                    output=self._output,
                    pass_fds=(theirs_in, theirs_out),
                )
            finally:
                os.close(theirs_in)
                os.close(theirs_out)
            undo.enter_context(child)
            # The end of the channel tells the agent to close its session.
            undo.callback(child.wait, _TIDY_SECONDS)
            undo.callback(self._channel.close)
            self._undo = undo.pop_all()

    def exchange(self, message: Message) -> list[Message]:
        """Listens only briefly, so that the worker's thread is never held for long."""
        heard: list[Message] = []
        with self._lock:
            if self._channel.incoming < 0:
                return [{"lost": "its session was closed"}]
            try:
                if message:
                    self._channel.send(message)
                end = time.monotonic() + _LISTEN_SECONDS
                while answer := self._channel.receive(max(end - time.monotonic(), 0)):
                    heard.append(answer)
                    if "tried" not in answer:
                        break
            except Closed:
                heard.append({"lost": f"its session ended. {_last_line(self._output)}".strip()})
        return heard

    def close(self) -> None:
        with self._lock:
            self._undo.close()


def _last_line(output: Path) -> str:
    return output.read_text("utf-8", "replace").strip().rpartition("\n")[2]
