"""bergy scan and bergy plan."""

import json
import os
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from support import foreign
from support.foreign import EQUALITY, SNAPSHOT_ID, BareTable, ForeignTable, column, read


@pytest.fixture
def table(tmp_path):
    """Three files, of one row each, partitioned by id."""
    table = BareTable(tmp_path / "t", column(1, "id", "long"), spec=[(1, "identity")])
    table.map_names()
    for i in (1, 2, 3):
        table.add_arrow(pa.table({"id": [i]}), [("long", i)])
    return table


ROWS = [(1,), (2,), (3,)]


def test_a_filter_prunes_files_and_rows(lake, table):
    path = table.commit()
    assert read(lake, "scan", path) == ROWS
    assert read(lake, "scan", path, "--where", "id % 2 = 1") == [(1,), (3,)]
    for where in ("id = 2", "id = 1 + 1"):
        [row] = read(lake, "plan", path, "--where", where)
        file = table.folder / "1.parquet"
        assert row == (str(file), "PARQUET", 0, "p0=2", 1, file.stat().st_size, 0)
    (table.folder / "0.parquet").unlink()
    assert read(lake, "scan", path, "--where", "id > 1") == ROWS[1:]
    output = lake.run("plan", path, "--where", "id > 1", "--summary", "--format", "jsonl").stdout
    assert json.loads(output).items() >= {"data_files": 2, "delete_files": 0}.items()
    assert not lake.path.exists()


@pytest.mark.parametrize(("where", "starts"), [("id IN (2, 3)", False), ("id = 1 + 1", True)])
def test_a_plain_filter_starts_no_duckdb(lake, table, tmp_path, monkeypatch, where, starts):
    # An engine that starts makes a folder there to spill into.
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    os.utime(tmp_path, (0, 0))
    lake.run("plan", table.commit(), "--where", where)
    assert (tmp_path.stat().st_mtime != 0) == starts


@pytest.mark.parametrize("command", ["scan", "plan"])
def test_wrong_calls_name_the_cause(lake, table, command):
    path = table.commit()
    for where, cause in [("idd = 1", "idd"), ("", "empty"), ("id = 1; DROP TABLE t", "semicolon")]:
        assert cause in lake.run(command, path, "--where", where, status=1).stderr
    assert "12345" in lake.run(command, path, "--snapshot", "12345", status=1).stderr
    assert "needs an id" in lake.run(command, path, "--snapshot", "x", status=2).stderr
    assert "neither" in lake.run(command, path.parent / "none", status=1).stderr


def test_a_snapshot_is_read_with_its_own_schema(lake):
    lake.sql("""CREATE TABLE t (a INT); INSERT INTO t VALUES (1);
                ALTER TABLE t ADD COLUMN b INT; INSERT INTO t VALUES (2, 3)""")
    first = lake.value("SELECT snapshot_id FROM t.snapshots WHERE parent_id IS NULL")
    path = lake.metadata_file("t")
    assert sorted(read(lake, "scan", path)) == [(1, None), (2, 3)]
    assert read(lake, "scan", path, "--snapshot", first) == [(1,)]


def test_a_folder_stands_for_its_highest_version(lake, table):
    table.commit(name="v10.gz.metadata.json")
    table.metadata["current-snapshot-id"] = -1
    assert read(lake, "scan", table.commit(name="v9.metadata.json.gz")) == []
    assert read(lake, "scan", table.folder) == ROWS
    table.commit(name="v10.metadata.json")
    assert "may be current" in lake.run("scan", table.folder, status=1).stderr


def test_a_copy_is_read_in_place(lake, table, tmp_path):
    table.commit()
    copy = shutil.move(table.folder, tmp_path / "copy")
    assert "--moved" in lake.run("scan", copy, status=1).stderr
    assert read(lake, "scan", copy, "--moved") == ROWS


def test_a_copy_reads_nothing_outside_it(lake, table):
    table.metadata["location"] = str(table.folder)[:-1] + "other"
    assert "did not move" in lake.run("scan", table.commit(), "--moved", status=1).stderr


def test_snapshot_ids_keep_their_digits(lake, table):
    assert read(lake, "scan", table.commit(), "--snapshot", SNAPSHOT_ID) == ROWS
    lake.run("scan", table.folder, "--snapshot", SNAPSHOT_ID - 1, status=1)
    table.metadata["current-snapshot-id"] = table.snapshot["snapshot-id"] = 2**64 - 2
    assert read(lake, "scan", table.commit(), "--snapshot", "-2") == ROWS


def test_a_day_is_an_int_or_a_date(lake, tmp_path):
    table = BareTable(tmp_path, column(1, "at", "timestamp"), spec=[(1, "day")])
    table.map_names()
    for kind in ("int", {"type": "int", "logicalType": "date"}):
        table.add_arrow(pa.table({"at": pa.array([10**11], pa.timestamp("us"))}), [(kind, 1)])
    rows = read(lake, "plan", table.commit(), "--where", "\"at\" >= DATE '1970-01-02'")
    assert [row[3] for row in rows] == ["p0=1970-01-02"] * 2
    assert read(lake, "plan", table.commit(), "--where", "\"at\" < DATE '1969-01-01'") == []


def test_equality_ids_may_be_longs(lake, tmp_path, monkeypatch):
    schema = json.dumps(foreign.entry_schema([]))
    assert '"items": "int"' in schema
    schema = json.loads(schema.replace('"items": "int"', '"items": "long"'))
    monkeypatch.setattr(foreign, "entry_schema", lambda _: schema)
    table = ForeignTable(tmp_path, [column(1, "k", "long")])
    fields = [(1, "k", pa.int64())]
    table.add_parquet("rows.parquet", fields, [{"k": 1}, {"k": 2}])
    table.add_parquet("keys.parquet", fields, [{"k": 1}], content=EQUALITY, equality_ids=[1])
    assert read(lake, "scan", table.commit()) == [(2,)]
    assert [row[-1] for row in read(lake, "plan", table.commit())] == [1]


def test_a_field_that_became_void_keeps_its_old_values(lake, table):
    old = table.metadata["partition-specs"][0]
    void = {"spec-id": 1, "fields": [{**old["fields"][0], "transform": "void"}]}
    table.metadata |= {"format-version": 1, "partition-specs": [old, void], "default-spec-id": 1}
    table.snapshot["sequence-number"] = table.metadata["last-sequence-number"] = 0
    assert read(lake, "scan", table.commit(), "--where", "id = 2") == [(2,)]
    assert [row[2:4] for row in read(lake, "plan", table.folder)] == [
        (0, f"p0={i}") for (i,) in ROWS
    ]


@pytest.mark.parametrize(
    ("file", "cause"), [({"file_format": "ORC"}, "ORC"), ({"key": b"k"}, "encrypted")]
)
def test_files_that_we_cannot_read_are_listed_but_refused(lake, table, file, cause):
    path = table.add_arrow(pa.table({"id": [4]}), [("long", 4)], **file)
    done = lake.run("scan", table.commit(), status=1)
    assert cause in done.stderr
    assert str(path) in done.stderr
    assert done.stdout == ""
    assert len(read(lake, "plan", table.folder)) == 4
    assert read(lake, "scan", table.folder, "--where", "id < 4") == ROWS


def test_encrypted_manifests_and_newer_formats_are_refused(lake, table):
    table.snapshot["key-id"] = "k"
    assert "encrypted manifest list" in lake.run("scan", table.commit(), status=1).stderr
    table.metadata["format-version"] = 4
    assert "format version 4" in lake.run("scan", table.commit(), status=1).stderr


def test_metadata_tables_work_where_rows_are_refused(lake, table):
    lake.sql("CREATE TABLE t (id BIGINT)")
    current = Path(lake.metadata_file("t").removeprefix("file://"))
    table.metadata["table-uuid"] = json.loads(current.read_text())["table-uuid"]
    table.add_arrow(pa.table({"id": [4]}), [("long", 4)], file_format="ORC")
    shutil.copy(table.commit(), current)
    assert "ORC" in lake.error("SELECT * FROM t")
    formats = lake.sql("SELECT file_format, count(*) FROM t.files GROUP BY 1 ORDER BY 1")
    assert formats == [("ORC", 1), ("PARQUET", 3)]

    table.snapshot["key-id"] = "k"
    shutil.copy(table.commit(), current)
    assert "encrypted" in lake.error("SELECT * FROM t")
    assert lake.value("SELECT snapshot_id FROM t.snapshots") == SNAPSHOT_ID
