import os

import pytest
from support.postgres import find_programs, running_cluster


@pytest.fixture(scope="session")
def cluster():
    """It has a development database, `shop`, and one that `--reuse-db` kept, `test_shop`."""
    if not (programs := find_programs()):
        assert not os.environ.get("REFUTE_TEST_POSTGRES"), "PostgreSQL is required, and missing"
        pytest.skip("PostgreSQL's server is not installed")
    with running_cluster(programs) as running:
        for name in ("shop", "test_shop"):
            running.sql(f"CREATE DATABASE {name}")
            running.sql("CREATE TABLE precious AS SELECT 1 AS kept", name)
        yield running
