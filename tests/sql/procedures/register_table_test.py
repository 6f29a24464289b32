"""register_table, on tables that another lake wrote."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.lake import Lake


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "elsewhere"


@pytest.fixture
def other(tmp_path, folder):
    other = Lake(tmp_path / "other")
    other.sql(
        f"CREATE TABLE t (id INT) LOCATION '{folder}';"
        "INSERT INTO t VALUES (1), (2); INSERT INTO t VALUES (3)"
    )
    return other


def test_a_registered_table_keeps_its_history_and_takes_writes(lake, other, folder):
    file = other.metadata_file("t")
    first, last = [i for (i,) in other.sql("SELECT snapshot_id FROM t.history")]
    before = sorted(folder.rglob("*"))
    assert lake.records(f"CALL lakehouse.system.register_table('r', '{file}')") == [
        {"current_snapshot_id": last, "total_records_count": 3, "total_data_files_count": 2}
    ]
    assert sorted(folder.rglob("*")) == before
    assert lake.metadata_file("r") == file
    assert lake.value(f"SELECT sum(id)::INT FROM r VERSION AS OF {first}") == 3
    assert lake.value("INSERT INTO r VALUES (4); SELECT sum(id)::INT FROM r") == 10
    assert Path(lake.metadata_file("r")).name.startswith("00003-")
    assert other.value("SELECT count(*) FROM t") == 3
    lake.run("check")
    with closing(sqlite3.connect(lake.path / "catalog.db")) as catalog:
        assert catalog.execute("SELECT * FROM bergy_claims").fetchall() == []


def test_trino_names_a_folder_and_perhaps_a_file(lake, other, folder):
    [older] = folder.glob("metadata/00001-*.json")
    assert lake.sql(
        f"CREATE SCHEMA s; CALL system.register_table('s', 'a.b', '{folder}/');"
        "CALL system.register_table(schema_name => 's', table_name => 'older',"
        f" table_location => '{folder}', metadata_file_name => '{older.name}');"
        'SELECT count(*) FROM s."a.b"; SELECT count(*) FROM s.older'
    ) == [(3,), (2,)]


def test_a_table_without_snapshots_gives_nulls(lake, other, folder):
    [first] = folder.glob("metadata/00000-*.json")
    call = f"CALL register_table(metadata_file => '{first}', table => 'r')"
    assert lake.sql(call) == [(None, None, None)]


def test_a_table_of_this_lake_is_registered_only_once_dropped(other, folder, tmp_path):
    (tmp_path / "link").symlink_to(folder)
    for path in (folder, tmp_path / "link"):
        assert 'for table "default.t"' in other.error(f"CALL register_table('r', '{path}')")
    other.sql(f"DROP TABLE t; CALL register_table('r', '{folder}')")
    assert other.value("SELECT count(*) FROM r") == 3


def test_a_bad_call_registers_nothing(lake, other, folder, tmp_path):
    file = other.metadata_file("t")
    shutil.copytree(folder, tmp_path / "copy")
    (tmp_path / "cut.json").write_text('{"format-version": 2')
    lake.sql("CREATE TABLE taken (id INT)")
    for arguments, cause in [
        (f"'TAKEN', '{file}'", "already exists"),
        (f"'nowhere.r', '{file}'", "nowhere"),
        ("'r', ''", "empty"),
        (f"'r', '{tmp_path}/missing.json'", "missing.json"),
        (f"'r', '{tmp_path}/cut.json'", "cut.json"),
        (f"'default', 'r', '{tmp_path}/copy'", "says that its table is at"),
        ("schema_name => 'default', table_name => 'r'", 'needs a value for "table_location"'),
    ]:
        assert cause in lake.error(f"CALL register_table({arguments})")
    for path in folder.glob("metadata/snap-*"):
        path.unlink()
    assert "snap-" in lake.error(f"CALL register_table('r', '{file}')")
    assert len(lake.sql("SHOW TABLES")) == 1
