"""Fixtures for tests that run the real command on a tiny project."""

import functools
import os
import sys

import pytest

pytest.register_assert_rewrite("support")

from support.environments import make_environment, variables  # noqa: E402
from support.project import Project  # noqa: E402


@pytest.fixture(scope="session")
def python_with(tmp_path_factory):
    """`python_with("pytest-cov")` has pytest and that, and no refute. Tests share it: only read."""

    @functools.cache
    def python(*packages, base=sys.executable):
        return make_environment(tmp_path_factory.mktemp("environment"), *packages, base=base)

    return python


@pytest.fixture(scope="session")
def make_project(tmp_path_factory, python_with):
    """`make_project({"shop.py": ...}, needs=["django"])` is a committed project of its own."""

    def make(files, *, needs=(), python=None, folder="project"):
        home = tmp_path_factory.mktemp("home")
        return Project(home, folder, files, python or python_with(*needs))

    return make


@pytest.fixture
def users_shell(monkeypatch):
    """Takes the variables of our own test run out of the environment."""
    for name in os.environ.keys() - variables().keys():
        monkeypatch.delenv(name)
