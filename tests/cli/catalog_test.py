"""bergy catalog backup and restore, on SQLite."""

import sqlite3
from contextlib import closing

import pytest
from support.lake import ROOT, Lake


@pytest.fixture
def backup(lake, tmp_path):
    file = tmp_path / "backups/monday"
    lake.sql("CREATE TABLE t AS SELECT 1 AS a")
    assert "catalog commits 1" in lake.run("catalog", "backup", file).stderr
    return file


def test_a_backup_is_one_private_file_that_restores_its_moment(lake, backup, tmp_path):
    lake.sql("INSERT INTO t VALUES (2)")
    copy = Lake(tmp_path / "copy")
    copy.run("catalog", "restore", backup)
    assert copy.sql("FROM t") == [(1,)]
    copy.run("check")
    assert list(backup.parent.iterdir()) == [backup]
    assert backup.stat().st_mode & 0o777 == 0o600


def test_nothing_is_overwritten(lake, backup):
    before = backup.read_bytes()
    lake.sql("INSERT INTO t VALUES (2)")
    assert "already exists" in lake.run("catalog", "backup", backup, status=1).stderr
    assert "is not empty" in lake.run("catalog", "restore", backup, status=1).stderr
    assert backup.read_bytes() == before
    assert lake.value("SELECT count(*) FROM t") == 2


def test_what_is_no_sound_backup_is_refused(backup, tmp_path):
    copy = Lake(tmp_path / "copy")
    whole = backup.read_bytes()
    for contents in (b"", b"a,b\n1,2\n", whole[: len(whole) // 2]):
        backup.write_bytes(contents)
        assert "damaged" in copy.run("catalog", "restore", backup, status=1).stderr
    assert "no catalog" in copy.run("catalog", "restore", tmp_path / "absent", status=1).stderr
    assert not copy.path.exists()


def test_an_absent_catalog_gives_no_backup(lake, tmp_path):
    assert "no catalog" in lake.run("catalog", "backup", tmp_path / "file", status=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_catalog_with_fewer_tables_is_restored(lake, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old")) as old:
        old.executescript((ROOT / "tests/catalog/version-1.sql").read_text())
    lake.run("catalog", "restore", tmp_path / "old")
    assert ("Sales",) in lake.sql("SHOW SCHEMAS")


def test_wrong_calls(lake, tmp_path):
    assert "backup or restore" in lake.run("catalog", "copy", tmp_path / "file", status=2).stderr
    lake.run("catalog", "backup", tmp_path / "file", "--take-over", status=2)


@pytest.mark.parametrize(
    "url",
    [
        "mysql://me:hunter2@127.0.0.1/db",
        "postgresql://me:hunter2%zz@127.0.0.1/db",
        "postgresql://me:a@hunter2@127.0.0.1/db",
        "postgresql://me:hunter2/a@127.0.0.1/db",
        "postgresql://me:hunter2@127.0.0.1/db?no=such",
    ],
)
def test_a_bad_url_is_refused_without_its_password(lake, url):
    message = lake.error("SHOW TABLES", "--catalog", url)
    assert "URL" in message
    assert "hunter2" not in message
