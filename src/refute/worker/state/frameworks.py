"""What Django changes in every test and no test can see, so that it makes none a writer."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

PARTS: dict[tuple[str, str], Callable[[dict[str, Any]], list[Any]]] = {
    # The rest is a cache of what the wrapped settings say.
    ("django.conf", "LazySettings"): lambda space: [space.get("_wrapped")],
    # The rest counts savepoints and holds a connection. The database is watched on its own.
    ("django.db.backends.base.base", "BaseDatabaseWrapper"): lambda space: [
        space.get("execute_wrappers"),
        space.get("force_debug_cursor"),
    ],
    ("pytest_django.plugin", "DjangoDbBlocker"): lambda space: [],
}
"""By the module and name of a base class: what matters of an instance's `__dict__`."""

TEST_CASE = "django.test.testcases", "SimpleTestCase"
RENEWED = frozenset(
    {"client", "async_client", "atomics", "cls_atomics", "databases", "_pre_setup_ran_eagerly"}
)
"""Django sets these on a test class before they are used."""
