"""All that the client knows of Dask."""

import contextlib
import logging
import operator
import pkgutil
import time
import warnings
from collections.abc import Generator, Iterator
from typing import Any

from refute.core.context import Progress
from refute.core.errors import CannotCheck
from refute.core.words import duration

Future = Any
_BRIEF_SECONDS = 3


class Connection:
    """Tasks name only functions of the standard library, so the scheduler needs no refute."""

    def __init__(self, address: str, client: Any, patience: float) -> None:
        self.address, self._client = address, client
        self.patience = patience
        """Seconds to wait for a worker when there is none."""

    def workers(self) -> dict[str, int] | None:
        """The threads of each worker, by its address. None once the scheduler has gone."""
        if self._client.status != "running":
            return None
        try:
            return dict(self._client.nthreads())
        except OSError:
            return None

    def share(self, data: bytes) -> Future:
        """Sent once. Unlike scattered data, a task stays with the scheduler if a worker is lost."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(bytes, data, pure=False)

    def look_up(self, worker: str, name: str) -> Future:
        """The object that `module:attribute` names on that worker."""
        return self._submit(worker, pkgutil.resolve_name, name)

    def call(self, worker: str, function: Future, *arguments: object) -> Future:
        return self._submit(worker, operator.call, function, *arguments)

    def _submit(self, worker: str, function: object, *arguments: object) -> Future:
        return self._client.submit(
            function, *arguments, workers=[worker], allow_other_workers=False, pure=False
        )


def awaited(future: Future) -> Generator[None, None, Any]:
    """Yields until there is a result to return. Raises what the task did, or Dask in its place."""
    while True:
        if future.done():
            # Its worker may be lost between finishing it and handing it over.
            with contextlib.suppress(TimeoutError):
                return future.result(_BRIEF_SECONDS)
        yield


@contextlib.contextmanager
def connect(address: str, progress: Progress) -> Iterator[Connection]:
    """To a scheduler that has a worker. Raises CannotCheck."""
    progress.stage(f"Connecting to {address}")
    try:
        import dask.config
        import dask.utils
        import distributed
    except ImportError as error:
        raise CannotCheck(
            "cluster-unavailable",
            f"--cluster needs Dask distributed, which cannot be imported: {error}.",
            next="pip install 'refute[cluster]'",
        ) from error
    # Dask logs a traceback for each mishap that the run survives or explains by itself.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    patience = dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
    new_client: Any = distributed.Client
    try:
        client = new_client(address, timeout=patience, set_as_default=False, name="refute")
    except Exception as error:
        raise CannotCheck(
            "cluster-unavailable",
            f"Cannot reach a Dask scheduler at {address}: {str(error).rstrip('.')}.",
            next="Give the address that `dask scheduler` prints, as in tcp://HOST:8786",
        ) from error
    try:
        connection = Connection(address, client, patience)
        _await_a_worker(connection, progress)
        yield connection
    finally:
        with contextlib.suppress(OSError):
            client.close(timeout=_BRIEF_SECONDS)


def _await_a_worker(connection: Connection, progress: Progress) -> None:
    if not connection.workers():
        progress.stage("Waiting for a worker")
    end = time.monotonic() + connection.patience
    while not connection.workers():
        if time.monotonic() > end:
            raise CannotCheck(
                "cluster-unavailable",
                f"The scheduler at {connection.address} has no workers, "
                f"and none joined in {duration(connection.patience)}.",
                next=f"dask worker {connection.address}",
            )
        time.sleep(0.2)
