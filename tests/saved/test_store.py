"""The file itself: damage, other versions and its size."""

import contextlib
import random
import sqlite3

import pytest

from refute.engine.saved import store
from refute.engine.saved.store import Row, Store

ROWS = [Row(f"place {n}", f"id {n}", f"test {n % 2}", {"n": n}) for n in range(40)]
DATA = {row.place: row.data for row in ROWS}


@pytest.fixture
def file(tmp_path):
    Store(tmp_path).put("ground", ROWS)
    return tmp_path / ".refute/verdicts.sqlite"


def test_damage_never_raises_and_never_gives_data_that_was_not_saved(tmp_path, file):
    chance, sound, rebuilt = random.Random(1), file.read_bytes(), 0
    used = [at for at, byte in enumerate(sound) if byte]
    for _ in range(300):
        damaged = bytearray(sound)
        for at in chance.sample(used, chance.choice([1, 1, 20])):
            damaged[at] = chance.randrange(256)
        file.write_bytes(damaged[: chance.choice([None, None, chance.randrange(len(sound))])])
        reader = Store(tmp_path)
        assert all(DATA[place] == data for place, data in reader.verdicts("ground").items())
        assert set(reader.killers().values()) <= {"test 0", "test 1"}
        reader.put("ground", ROWS)
        reader.prune(0)
        assert all("has been rebuilt" in notice for notice in reader.notices), reader.notices
        rebuilt += bool(reader.notices)
    assert rebuilt > 100


def test_a_store_of_another_version_is_rebuilt(tmp_path, file):
    with contextlib.closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 999")
    reader = Store(tmp_path)
    assert reader.verdicts("ground") == {}
    assert "another version of refute" in reader.notices[0]


def test_a_link_in_its_place_is_not_written_through(tmp_path, file):
    file.unlink()
    file.symlink_to(tmp_path / "theirs")
    Store(tmp_path).put("ground", ROWS)
    assert not (tmp_path / "theirs").exists()
    assert Store(tmp_path).verdicts("ground") == DATA


def test_with_nowhere_to_save_it_says_so_once(tmp_path):
    (tmp_path / ".refute").touch()
    writer = Store(tmp_path)
    writer.put("ground", ROWS)
    assert writer.verdicts("ground") == {}
    [notice] = writer.notices
    assert notice.startswith("Verdicts were not saved")


def test_the_kills_of_a_flaky_test_go_with_every_whole_run(tmp_path, file):
    writer = Store(tmp_path)
    writer.put_note("run", "key", 1)
    writer.discredit(killers=["test 1"])
    assert {data["n"] for data in writer.verdicts("ground").values()} == set(range(0, 40, 2))
    assert writer.note("run", "key") is None


def test_it_stops_growing(tmp_path, file, monkeypatch):
    monkeypatch.setattr(store, "MOST_VERDICTS", 100)
    writer, sizes = Store(tmp_path), []
    for n in range(60):
        writer.put(f"ground {n}", ROWS)
        writer.put_note("run", str(n), random.Random(n).randbytes(5000).hex())
        writer.prune(0)
        sizes.append(file.stat().st_size)
    assert sizes[-1] < 1.2 * sizes[10]
    assert [len(writer.verdicts(f"ground {n}")) for n in (56, 57, 58, 59)] == [0, 20, 40, 40]
