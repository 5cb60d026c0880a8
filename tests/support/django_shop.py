"""A small Django project, with a trap for each way in which a database carries state.

Its tests pass only on the rows and sequences that the migrations and the tests before them left.
"""

NEEDS = ["django", "pytest-django"]
SQLITE = {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}
MIGRATED = "migrated by a test"


def shop(database):
    return _FILES | {"settings.py": f"{_SETTINGS}\nDATABASES = {{'default': {database!r}}}\n"}


_SETTINGS = """
SECRET_KEY = "none"
INSTALLED_APPS = ["shop", "notes"]
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
"""

_FILES = {
    "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings",
    "shop/__init__.py": "",
    "shop/opening.py": "STOCK = 4 + 3",
    "shop/models.py": """
        from django.db import models

        def no_label():
            return ""

        class Item(models.Model):
            stock = models.IntegerField(default=2 + 3)
            spare = models.IntegerField(default=6 + 1)
            label = models.TextField(default=no_label)
    """,
    "shop/migrations/__init__.py": "",
    "shop/migrations/0001_initial.py": """
        import shop.models
        from django.db import migrations, models

        class Migration(migrations.Migration):
            operations = [migrations.CreateModel("Item", [
                ("id", models.AutoField(primary_key=True)),
                ("stock", models.IntegerField(default=5)),
                ("spare", models.IntegerField(default=7)),
                ("label", models.TextField(default=shop.models.no_label)),
            ])]
    """,
    "shop/migrations/0002_opening.py": f"""
        from django.db import migrations
        from shop.opening import STOCK

        def open_shop(apps, editor):
            apps.get_model("shop", "Item").objects.create(stock=STOCK, label="first")
            editor.execute("CREATE TABLE proof (a int /* {MIGRATED} */)")

        class Migration(migrations.Migration):
            dependencies = [("shop", "0001_initial")]
            operations = [migrations.RunPython(open_shop)]
    """,
    "shop/stock.py": """
        import os
        from django.db import connection
        from shop.models import Item

        def double(n):
            return Item.objects.create(stock=n * 2)

        def hoard(n):
            return Item.objects.create(stock=n + 9)

        def offset(item):
            return item.pk // 4

        def wreck(n):
            if n - 1:
                Item.objects.create(label="litter")
                connection.cursor().execute("DROP TABLE proof")
                os._exit(1)

        def tidy(n):
            return n + 8
    """,
    "notes/__init__.py": "",
    "notes/models.py": """
        from django.db import models

        class Note(models.Model):
            stars = models.IntegerField()

            class Meta:
                constraints = [
                    models.CheckConstraint(condition=models.Q(stars__lt=5 + 1), name="few")
                ]
    """,
    "test_shop.py": """
        import pytest
        from django.db import connection
        from django.test import TestCase
        from notes.models import Note
        from shop import stock
        from shop.models import Item

        def test_opening(db):
            assert Item.objects.get().stock == 7

        def test_defaults(db):
            assert Item.objects.create().stock == 5

        def test_double(db):
            assert stock.double(5).stock == 10

        def test_five_stars(db):
            Note.objects.create(stars=5)

        class TestShelf(TestCase):
            @classmethod
            def setUpTestData(cls):
                cls.item = stock.hoard(1)

            def test_count(self):
                assert Item.objects.count() == 2

            def test_offset(self):
                # SQLite takes a sequence back with its transaction, and PostgreSQL does not.
                assert stock.offset(self.item) == (connection.vendor == "postgresql")

        def test_wreck(transactional_db):
            assert Item.objects.count() == 1
            stock.wreck(1)

        def test_tidy(transactional_db):
            stock.tidy(1)
            connection.cursor().execute("SELECT * FROM proof")
            assert not Item.objects.exists()
    """,
}
