"""Workers share a real PostgreSQL server, each in a database of its own."""

import os
import re
import signal
import time

import pytest
from support.django_shop import MIGRATED, NEEDS, shop

DRIVEN = [*NEEDS, "psycopg", "psycopg-binary", "pytest-xdist"]
THEIRS = {"postgres", "template0", "template1", "shop", "test_shop"}
# What plain pytest lets through. It is asked again about the least obvious mutants.
SURVIVORS = {"6 + 1", "n + 9", "pk // 4", "n + 8"}


def settings(cluster):
    place = {"HOST": "127.0.0.1", "PORT": cluster.port}
    return {"ENGINE": "django.db.backends.postgresql", "NAME": "shop", "USER": "ann"} | place


def statuses(run):
    return {mutant["id"]: mutant["status"] for mutant in run.mutants}


@pytest.fixture(scope="module")
def two_workers(make_project, cluster):
    """The project, its run, and what the server logged meanwhile."""
    project = make_project(shop(settings(cluster)), needs=DRIVEN)
    since = len(cluster.log())
    run = project.mutate("--jobs=2", "--", "--reuse-db")
    # Plain pytest, which judges the verdicts, would replace the database that is kept.
    project.variables["TOX_PARALLEL_ENV"] = "oracle"
    return project, run, cluster.log()[since:], cluster.databases()


def test_two_workers_agree_with_plain_pytest_and_with_one(two_workers, cluster):
    project, run, _, _ = two_workers
    assert (run.measurements["jobs"], len(run.mutants)) == (2, 9)
    for mutant in run.mutants:
        survives = any(text in mutant["text"] for text in SURVIVORS)
        assert mutant["status"] == ("Survived" if survives else "Killed")
    for text in ("pk // 4", "stars__lt", "n + 8"):
        run.verdict(text)
    since = len(cluster.log())
    alone = project.mutate("--jobs=1", "shop/stock.py")
    assert len(alone.mutants) == 5
    # The worker puts back what a mutant has wrecked, and does not set its database up again.
    _, *between_wrecks, _ = cluster.log()[since:].split("DROP TABLE proof")
    assert between_wrecks
    assert not re.findall(r'CREATE DATABASE "\w+" *\n', "".join(between_wrecks))
    assert statuses(alone).items() <= statuses(run).items()


def test_the_users_databases_are_never_entered_and_ours_are_dropped(two_workers, cluster):
    _, _, log, left = two_workers
    entered = set(re.findall(r"connection authorized: .*database=(\S+)", log))
    assert {name for name in entered if "_refute_" not in name} == {"postgres"}
    assert left == THEIRS
    assert cluster.sql("SELECT kept FROM precious", "test_shop") == ["1"]


def test_a_lane_that_starts_again_takes_up_a_database_that_is_there(two_workers):
    names = set(re.findall(r"database=(test_shop_gw\d+)_", two_workers[2]))
    assert {"test_shop_gw0", "test_shop_gw1"} >= names >= {"test_shop_gw0"}


def small(cluster, source, tests):
    files = shop(settings(cluster))
    return files | {"code_here.py": source, "test_shop.py": tests}


def test_migrations_run_once_and_fixtures_know_their_worker(make_project, cluster):
    tests = """
        import os
        from django.db import connection
        from code_here import LIMIT, more

        def test_identity(db, worker_id):
            assert worker_id == os.environ["PYTEST_XDIST_WORKER"] != "master"
            assert worker_id in connection.settings_dict["NAME"]

        def test_more(db):
            assert (LIMIT, more(2)) == (5, 6)
    """
    source = "LIMIT = 2 + 3\ndef more(n): return n * 3"
    since = len(cluster.log())
    project = make_project(small(cluster, source, tests), needs=DRIVEN)
    run = project.mutate("--jobs=2", "code_here.py")
    assert [mutant["status"] for mutant in run.mutants] == ["Killed"] * 2
    assert cluster.log()[since:].count(MIGRATED) == 1


PEEK = """
    import psycopg
    from django.db import connection

    def peek(n):
        name = "shop" if n > 100 else connection.settings_dict["NAME"]
        with psycopg.connect(**connection.get_connection_params() | {"dbname": name}) as other:
            other.execute("CREATE TABLE IF NOT EXISTS peeked ()" if n < 200 else "SELECT 1")
"""


def test_a_mutant_is_kept_out_of_the_development_database(make_project, cluster):
    tests = "from code_here import peek\ndef test_peek(db): peek(1)"
    project = make_project(small(cluster, PEEK, tests), needs=DRIVEN)
    run = project.mutate("--jobs=2", "code_here.py", operators=["comparison-negated"])
    mutant = run.mutant("n > 100")
    assert (run.measurements["jobs"], mutant["status"]) == (2, "RuntimeError")
    assert "the database shop" in mutant["statusReason"]
    assert cluster.sql("SELECT to_regclass('peeked') IS NULL", "shop") == ["t"]


def test_tests_that_use_another_database_of_the_server_take_turns(make_project, cluster):
    tests = "from code_here import peek\ndef test_peek(db): peek(sum([300]))"
    source = PEEK + "\n    def unused(n): return n + 1"
    project = make_project(small(cluster, source, tests), needs=DRIVEN)
    run = project.mutate("--jobs=2", "code_here.py")
    assert run.measurements["jobs"] == 1
    assert f"one at a time, since the tests use the server at 127.0.0.1:{cluster.port}" in " ".join(
        run.stdout.split()
    )


def test_no_database_outlives_a_killed_run_that_was_waiting_on_the_server(make_project, cluster):
    tests = """
        from django.db import connection
        def test_wait(db): connection.cursor().execute("SELECT pg_sleep(600)")
    """
    project = make_project(small(cluster, "A = 1 + 1", tests), needs=DRIVEN)
    sleeping = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    with project.started("mutate") as process:
        while not cluster.sql(sleeping):
            assert process.poll() is None
            time.sleep(0.2)
        assert cluster.databases() > THEIRS
        os.killpg(process.pid, signal.SIGKILL)
    for _ in range(300):
        if cluster.databases() == THEIRS:
            break
        time.sleep(0.2)
    assert cluster.databases() == THEIRS
