"""The usual Django suite: SQLite in memory."""

from support.django_shop import NEEDS, SQLITE, shop

WITH_FOREIGN_KEYS = ["django.contrib.auth", "django.contrib.contenttypes"]
COUNTING = """
    import os
    from django.db.migrations import Migration

    def pytest_configure():
        apply = Migration.apply

        def counted(self, *arguments):
            if str(self) == "shop.0001_initial":
                with open(os.environ["TALLY"], "a") as tally:
                    tally.write("x")
            return apply(self, *arguments)

        Migration.apply = counted
"""


def test_verdicts_are_plain_pytests_where_rows_and_schema_carry_state(make_project):
    run = make_project(shop(SQLITE), needs=NEEDS).mutate("--jobs=2")
    survivors = [mutant for mutant in run.mutants if mutant["status"] != "Killed"]
    assert survivors == [run.mutant(text) for text in ("6 + 1", "n + 9", "n + 8")]
    assert run.verdict("n + 8") == "Survived"
    for text in ("STOCK = 4 + 3", "stars__lt"):
        assert run.verdict(text) == "Killed"


def test_mutants_that_run_on_import_do_not_migrate_again(make_project):
    files = shop(SQLITE) | {"conftest.py": COUNTING}
    files["settings.py"] += f"INSTALLED_APPS += {WITH_FOREIGN_KEYS}"
    project = make_project(files, needs=NEEDS)
    tally = project.outside / "tally"
    project.variables["TALLY"] = str(tally)
    run = project.mutate("shop/models.py")
    assert sorted(mutant["status"] for mutant in run.mutants) == ["Killed", "Survived"]
    assert tally.read_text() == "x"


def test_without_migrations_a_mutant_of_a_model_has_its_own_schema(make_project):
    tests = """
        from notes.models import Note
        def test_five_stars(db): Note.objects.create(stars=5)
    """
    project = make_project(shop(SQLITE) | {"test_shop.py": tests}, needs=NEEDS)
    project.oracle.pytest_args = ["--nomigrations"]
    assert project.mutate("notes", "--", "--nomigrations").verdict("stars__lt") == "Killed"
