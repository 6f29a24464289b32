"""A summary that counts more files than its manifest list: a cut list, or a writer's slip."""

import json
from pathlib import Path

import fastavro
import pyarrow as pa
import pytest
from support.foreign import SNAPSHOT_ID, SYNC, ForeignTable, column, read

VARIABLE = "BERGY_TRUSTED_SNAPSHOTS"


@pytest.fixture(params=["total-data-files", "total-delete-files"])
def overstated(tmp_path, request):
    """The metadata file of a sound table of one row."""
    table = ForeignTable(tmp_path / "t", [column(1, "id", "long")], version=2)
    table.add_parquet("a.parquet", [(1, "id", pa.int64())], [{"id": 7}])
    path = table.commit()
    table.snapshot["summary"][request.param] = "1000000"
    path.write_text(json.dumps(table.metadata))
    return path


def rewrite_as_java(path, empty_count):
    """With Java's header and size of block, and after that many manifests of no files."""
    with path.open("rb") as file:
        reader = fastavro.reader(file)
        [manifest] = reader
    manifests = [manifest | {"added_files_count": 0}] * empty_count + [manifest]
    with path.open("wb") as file:
        header = {"iceberg.schema": "{}"}
        fastavro.writer(
            file, reader.writer_schema, manifests, "deflate", 64000, header, sync_marker=SYNC
        )


@pytest.mark.parametrize("empty_count", [0, 3000])
def test_a_list_by_java_reads_unless_it_is_cut(lake, overstated, empty_count):
    path = overstated.with_name("list.avro")
    rewrite_as_java(path, empty_count)
    assert read(lake, "scan", overstated) == [(7,)]
    parts = path.read_bytes().split(SYNC)[:-1]
    assert (len(parts) > 2) == (empty_count > 0)
    for count in range(1, len(parts)):
        path.write_bytes(SYNC.join(parts[:count]) + SYNC)
        assert "may be cut short" in lake.run("scan", overstated, status=1).stderr


def test_another_list_reads_once_its_snapshot_is_trusted(lake, overstated, monkeypatch):
    monkeypatch.setenv(VARIABLE, f"1{SNAPSHOT_ID},{SNAPSHOT_ID}1")
    assert f"add {SNAPSHOT_ID} to {VARIABLE}" in lake.run("scan", overstated, status=1).stderr
    monkeypatch.setenv(VARIABLE, f"5,{SNAPSHOT_ID}")
    assert read(lake, "scan", overstated) == [(7,)]


def test_a_commit_corrects_the_totals(lake, overstated):
    rewrite_as_java(overstated.with_name("list.avro"), 0)
    lake.sql(f"CALL system.register_table('t', '{overstated}'); INSERT INTO t VALUES (8)")
    assert lake.sql("SELECT id FROM t ORDER BY id") == [(7,), (8,)]
    metadata = json.loads(Path(lake.metadata_file("t").removeprefix("file://")).read_text())
    summary = metadata["snapshots"][-1]["summary"]
    assert (summary["total-data-files"], summary["total-delete-files"]) == ("2", "0")
