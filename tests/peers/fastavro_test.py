"""fastavro reads our manifests, and we read them once it has written them in its own way."""

import struct
from pathlib import Path

import fastavro
import pytest
from pyiceberg.table import StaticTable


def read(path):
    with Path(str(path).removeprefix("file://")).open("rb") as file:
        reader = fastavro.reader(file)
        return reader, list(reader)


def create(lake, version, codec):
    lake.sql(f"""CREATE TABLE t (id BIGINT, "unit price" DECIMAL(9, 2))
                 PARTITIONED BY ("unit price")
                 TBLPROPERTIES ('format-version' = '{version}',
                                'write.manifest.compression-codec' = '{codec}');
                 INSERT INTO t VALUES (1, -1.28), (5, -1.28), (9, NULL)""")


@pytest.mark.parametrize(
    ("version", "codec", "avro_codec"),
    [(1, "uncompressed", "null"), (2, "gzip", "deflate"), (3, "gzip", "deflate")],
)
def test_it_reads_ours(lake, version, codec, avro_codec):
    create(lake, version, codec)
    [manifest_list] = lake.files("snap-*.avro")
    _, [manifest] = read(manifest_list)
    assert (manifest["added_files_count"], manifest["added_rows_count"]) == (2, 3)
    assert manifest.get("sequence_number") == (None if version == 1 else 1)
    assert manifest.get("first_row_id") == (0 if version == 3 else None)
    [summary] = manifest["partitions"]
    assert (summary["contains_null"], summary["lower_bound"]) == (True, b"\x80")

    reader, entries = read(manifest["manifest_path"])
    assert (reader.codec, reader.metadata["format-version"]) == (avro_codec, str(version))
    files = {str(e["data_file"]["partition"]["unit_x20price"]): e["data_file"] for e in entries}
    assert {key: file["record_count"] for key, file in files.items()} == {"-1.28": 2, "None": 1}
    assert {"key": 1, "value": struct.pack("<q", 5)} in files["-1.28"]["upper_bounds"]


def test_zstd_manifests_are_read_by_pyiceberg(lake):
    """fastavro has no zstd of its own."""
    create(lake, 2, "zstd")
    assert all(b"zstandard" in path.read_bytes() for path in lake.files("*.avro"))
    tasks = StaticTable.from_metadata(lake.metadata_file("t")).scan().plan_files()
    assert sorted(task.file.record_count for task in tasks) == [1, 2]


def test_we_read_reordered_and_unknown_fields_in_small_blocks(lake):
    create(lake, 2, "gzip")
    query = "SELECT * FROM t ORDER BY id; SELECT * FROM t.files ORDER BY file_path"
    before = lake.sql(query)
    extra = {"name": "extra", "field-id": 9999, "type": {"type": "map", "values": "double"}}
    for path in lake.files("*.avro"):
        reader, records = read(path)
        schema = {"type": "record", "name": "other"}
        schema["fields"] = [extra, *reversed(reader.writer_schema["fields"])]
        records = [record | {"extra": {"a": 0.5}} for record in records]
        with path.open("wb") as file:
            fastavro.writer(file, schema, records, codec="deflate", sync_interval=1)
    assert lake.sql(query) == before
