"""Tests go through pytest itself, so its features and plugins behave as usual."""

import pytest
from support.samples import CALC, calc_tests, verdicts_on_calc

SUITES = {
    "asyncio": """
        import asyncio
        import pytest
        from calc import double, shifted

        @pytest.mark.asyncio
        async def test_double():
            assert await asyncio.sleep(0.015, double(5)) == 10

        @pytest.mark.asyncio
        async def test_shifted():
            await asyncio.sleep(0.015, shifted(5))
    """,
    "xfail": """
        import time
        import pytest
        from calc import double, shifted

        def test_something_passes():
            time.sleep(0.015)

        @pytest.mark.xfail(strict=True)
        def test_passing_is_a_failure():
            time.sleep(0.005)
            assert double(5) != 10

        @pytest.mark.xfail
        def test_either_will_do():
            time.sleep(0.005)
            assert shifted(5) != 14
    """,
    "hypothesis": """
        from hypothesis import given, settings, strategies
        from calc import double, shifted

        @settings(max_examples=10, deadline=None)
        @given(strategies.integers(1, 100))
        def test_double(n):
            assert double(n) == n + n

        @settings(max_examples=10, deadline=None)
        @given(strategies.integers())
        def test_shifted(n):
            assert isinstance(shifted(n), int)
    """,
    "freezegun": """
        import datetime, time
        from freezegun import freeze_time
        from calc import double, shifted

        @freeze_time("2001-01-05")
        def test_double():
            assert double(datetime.date.today().day) == 10

        def test_shifted():
            with freeze_time("2001-01-05") as clock:
                clock.tick(86400 * 365)
                shifted(time.monotonic())
    """,
    "unittest": """
        import time, unittest
        from calc import double, shifted

        class Calc(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                cls.values = {n: (double(n), shifted(n)) for n in (0, 5)}

            def test_a_has_values(self):
                self.assertEqual(len(self.values), 2)

            def test_b_values(self):
                time.sleep(0.015)
                for n, expected in ((5, 10), (0, 0)):
                    with self.subTest(n=n):
                        self.assertEqual(self.values[n][0], expected)
    """,
    "teardown": """
        import time
        import pytest
        from calc import double, shifted

        @pytest.fixture(scope="session")
        def results():
            yield (results := [])
            assert results == [10]

        def test_both(results):
            results.append(double(5))
            shifted(5)

        def test_last():
            time.sleep(0.015)
    """,
}
NEEDS = {"asyncio": ["pytest-asyncio"], "hypothesis": ["hypothesis"], "freezegun": ["freezegun"]}


@pytest.mark.parametrize("kind", SUITES)
def test_each_kind_of_test_kills_what_it_pins_and_no_more(make_project, kind):
    files = {"calc.py": CALC, "test_calc.py": SUITES[kind]}
    run = make_project(files, needs=NEEDS.get(kind, ())).mutate()
    assert verdicts_on_calc(run) == ("Killed", "Survived")


def test_a_doctest_kills(make_project):
    files = {
        "pytest.ini": "[pytest]\naddopts = --doctest-modules",
        "calc.py": """
            def double(n):
                '''
                >>> double(5)
                10
                '''
                return n * 2

            def shifted(n):
                '''
                >>> _ = shifted(5)
                '''
                return n + 9
        """,
    }
    run = make_project(files).mutate()
    assert verdicts_on_calc(run) == ("Killed", "Survived")
    assert run.mutant("n * 2")["killedBy"] == ["calc.py::calc.double"]


def test_coverage_xdist_and_shuffling_in_addopts_distort_no_verdict(make_project):
    files = {
        "pytest.ini": "[pytest]\naddopts = --cov=calc --cov-fail-under=100 -n 2 -W error",
        "calc.py": CALC,
        "test_calc.py": calc_tests(),
    }
    project = make_project(files, needs=["pytest-cov", "pytest-xdist", "pytest-randomly"])
    project.oracle.pytest_args = ["--no-cov", "-n0"]
    assert verdicts_on_calc(project.mutate()) == ("Killed", "Survived")


def test_with_warnings_as_errors_only_the_mutants_own_warning_kills(make_project):
    files = {
        "pytest.ini": "[pytest]\nfilterwarnings = error",
        "old.py": """
            import warnings

            def scale(n):
                if n > 100:
                    warnings.warn("too large", DeprecationWarning)
                return n * 2

            def touch(path):
                file = open(path, "w")
                file.close()
        """,
        "test_old.py": """
            import time
            from old import scale, touch

            def test_scale():
                time.sleep(0.015)
                scale(5)

            def test_touch(tmp_path):
                time.sleep(0.015)
                touch(tmp_path / "file")
        """,
    }
    run = make_project(files).mutate(operators=["comparison-negated", "arithmetic", "call-removed"])
    assert (run.verdict("n > 100"), run.verdict("file.close()")) == ("Killed", "Killed")
    assert run.verdict("n * 2") == "Survived"


@pytest.mark.parametrize("database", [":memory:", "test.sqlite3"])
def test_a_django_project_is_judged_with_its_database(make_project, database):
    files = {
        "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings",
        "settings.py": f"""
            SECRET_KEY = "none"
            INSTALLED_APPS = ["shop"]
            DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
            DATA_UPLOAD_MAX_MEMORY_SIZE = 4 * 1024
            DATABASES = {{"default": {{
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": "db.sqlite3",
                "TEST": {{"NAME": "{database}"}},
            }}}}
        """,
        "shop/__init__.py": "",
        "shop/models.py": """
            from django.db import models

            class Item(models.Model):
                stock = models.IntegerField(default=2 + 3)

                def restock(self, n):
                    self.stock = n * 2
                    self.save()

                def hoard(self, n):
                    self.stock = n + 9
                    self.save()
        """,
        "test_shop.py": """
            import pytest
            from shop.models import Item

            @pytest.mark.django_db
            def test_restock():
                assert Item.objects.create().stock == 5
                Item.objects.get().restock(5)
                assert Item.objects.get().stock == 10

            @pytest.mark.django_db(transaction=True)
            def test_hoard():
                Item.objects.create().hoard(5)
                assert Item.objects.count() == 1
        """,
    }
    run = make_project(files, needs=["django", "pytest-django"]).mutate()
    assert verdicts_on_calc(run) == ("Killed", "Survived")
    assert run.verdict("2 + 3") == "Killed"
    assert {mutant["path"] for mutant in run.mutants} == {"shop/models.py"}
