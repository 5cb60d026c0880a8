"""Turning off the pytest options that would distort a verdict, wherever the user set them."""

from __future__ import annotations

import contextlib
from typing import Any

# By the name under which a plugin stores its option, so that only plugins present are touched.
_OFF: dict[str, object] = {
    # A missed coverage threshold is no kill.
    "cov_source": [],
    "no_cov": True,
    "cov_fail_under": None,
    # Every test runs in this process,
    "numprocesses": 0,
    "dist": "no",
    "distload": False,
    "tx": [],
    "looponfail": False,
    # in the order in which it was collected,
    "randomly_reorganize": False,
    "random_order_enabled": False,
    "random_order_bucket": "default:none",
    "failedfirst": False,
    "newfirst": False,
    # whatever happened in an earlier run,
    "lf": False,
    "stepwise": False,
    "stepwise_skip": False,
    "testmon": False,
    "picked": None,
    "maxfail": 0,
    # with nobody at the keyboard, and no report to write.
    "usepdb": False,
    "trace": False,
    "xmlpath": None,
    "htmlpath": None,
    "report_log": None,
    "json_report": False,
    "pastebin": None,
    "color": "no",
}
# Each run must see the same examples, or what the baseline reached would say nothing of the next.
_SEEDS: dict[str, tuple[object, tuple[object, ...]]] = {
    "hypothesis_seed": ("0", (None,)),
    "randomly_seed": (0, (None, "default", "last")),
}


def neutralise(options: Any, basetemp: str) -> None:
    for name, value in _OFF.items():
        if hasattr(options, name):
            setattr(options, name, value)
    for name, (seed, unset) in _SEEDS.items():
        if getattr(options, name, seed) in unset:
            setattr(options, name, seed)
    options.basetemp = basetemp


_REPORTERS = ("terminalreporter", "lfplugin", "nfplugin", "stepwiseplugin")
_EACH_TEST = ("pytest_runtest_logstart", "pytest_runtest_logreport", "pytest_runtest_logfinish")
_AT_THE_END = ("pytest_sessionfinish", "pytest_terminal_summary", "pytest_unconfigure")


def trim(session: Any, tree: str) -> None:
    """Stop telling pytest's own reporters of each test, unless the project may read their tally."""
    manager = session.config.pluginmanager
    for name in _AT_THE_END:
        for hook in getattr(manager.hook, name).get_hookimpls():
            if hook.function.__code__.co_filename.startswith(tree + "/"):
                return
    for reporter in filter(None, map(manager.get_plugin, _REPORTERS)):
        for name in _EACH_TEST:
            with contextlib.suppress(ValueError, AttributeError):
                getattr(manager.hook, name)._remove_plugin(reporter)
