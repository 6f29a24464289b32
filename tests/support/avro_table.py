"""A table whose every file is written without Bergy, in small Avro blocks."""

import gzip
import json
import struct
import zlib
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from fastavro._write import BLOCK_WRITERS
from pyroaring import BitMap64

DATA, POSITIONS, EQUALITY = range(3)
SYNC = b"0123456789abcdef"
PATH_ID, POS_ID = 2147483546, 2147483545


def write_snappy(file, block, _level):
    checksum = struct.pack(">I", zlib.crc32(block))
    fastavro.schemaless_writer(file, "bytes", pa.compress(block, "snappy", True) + checksum)


def write_zstd(file, block, _level):
    fastavro.schemaless_writer(file, "bytes", pa.compress(block, "zstd", True))


# fastavro has neither compressor of its own.
BLOCK_WRITERS.update(snappy=write_snappy, zstandard=write_zstd)


def record(name, *fields):
    """Each field is (id, name, type). The id may be None."""
    members = [
        {"name": label, "type": kind} | ({} if number is None else {"field-id": number})
        for number, label, kind in fields
    ]
    return {"type": "record", "name": name, "fields": members}


def column(number, name, kind, **more):
    return {"id": number, "name": name, "type": kind, "required": False} | more


def write_avro(path, schema, rows, codec="null", block_size=100):
    with path.open("wb") as file:
        fastavro.writer(file, schema, rows, codec, block_size, sync_marker=SYNC)
    return path


def bounds(name, key_id):
    pair = record(name, (key_id, "key", "int"), (key_id + 1, "value", "bytes"))
    return ["null", {"type": "array", "logicalType": "map", "items": pair}]


def entry_schema(partition):
    data_file = record(
        "r2",
        (134, "content", "int"),
        (100, "file_path", "string"),
        (101, "file_format", "string"),
        (102, "partition", record("r102", *partition)),
        (103, "record_count", "long"),
        (104, "file_size_in_bytes", "long"),
        (125, "lower_bounds", bounds("k126_v127", 126)),
        (128, "upper_bounds", bounds("k129_v130", 129)),
        (135, "equality_ids", ["null", {"type": "array", "items": "int", "element-id": 136}]),
        (143, "referenced_data_file", ["null", "string"]),
        (144, "content_offset", ["null", "long"]),
        (145, "content_size_in_bytes", ["null", "long"]),
    )
    return record(
        "manifest_entry",
        (0, "status", "int"),
        (3, "sequence_number", ["null", "long"]),
        (4, "file_sequence_number", ["null", "long"]),
        (2, "data_file", data_file),
    )


LIST_SCHEMA = record(
    "manifest_file",
    (500, "manifest_path", "string"),
    (501, "manifest_length", "long"),
    (502, "partition_spec_id", "int"),
    (517, "content", "int"),
    (515, "sequence_number", "long"),
    (516, "min_sequence_number", "long"),
    (503, "added_snapshot_id", "long"),
    (504, "added_files_count", "int"),
    (505, "existing_files_count", "int"),
    (506, "deleted_files_count", "int"),
    (512, "added_rows_count", "long"),
    (513, "existing_rows_count", "long"),
    (514, "deleted_rows_count", "long"),
)


class AvroTable:
    """`identity` has (source id, Avro type) for each partition field."""

    def __init__(self, folder, columns, identity=(), properties=None):
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        self.columns = columns
        self.identity = identity
        self.properties = properties or {}
        self.files = []

    def add(self, path, record_count, content=DATA, partition=(), **more):
        self.files.append(
            {
                "content": content,
                "file_path": str(path),
                "file_format": path.suffix[1:].upper(),
                "partition": {f"p{i}": value for i, value in enumerate(partition)},
                "record_count": record_count,
                "file_size_in_bytes": path.stat().st_size,
            }
            | more
        )
        return path

    def add_avro(self, name, fields, rows, codec="null", block_size=100, **more):
        path = write_avro(self.folder / name, record("row", *fields), rows, codec, block_size)
        return self.add(path, len(rows), **more)

    def add_parquet(self, name, fields, rows, codec="zstd", **more):
        schema = pa.schema(
            pa.field(label, kind, metadata={"PARQUET:field_id": str(number)})
            for number, label, kind in fields
        )
        path = self.folder / name
        pq.write_table(
            pa.Table.from_pylist(rows, schema),
            path,
            compression=codec,
            row_group_size=20,
            store_schema=False,
        )
        return self.add(path, len(rows), **more)

    def add_vector(self, name, data_file, positions):
        body = b"\xd1\xd3\x39\x64" + BitMap64(positions).serialize()
        blob = struct.pack(">I", len(body)) + body + struct.pack(">I", zlib.crc32(body))
        about = {"type": "deletion-vector-v1", "fields": [], "offset": 4, "length": len(blob)}
        about |= {"snapshot-id": -1, "sequence-number": -1}
        about["properties"] = {
            "referenced-data-file": str(data_file),
            "cardinality": str(len(positions)),
        }
        footer = json.dumps({"blobs": [about]}).encode()
        path = self.folder / name
        path.write_bytes(
            b"PFA1" + blob + b"PFA1" + footer + struct.pack("<II", len(footer), 0) + b"PFA1"
        )
        place = {"content_offset": 4, "content_size_in_bytes": len(blob)}
        return self.add(
            path, len(positions), POSITIONS, referenced_data_file=str(data_file), **place
        )

    def write_manifest(self, name, content, files, codec):
        partition = [(1000 + i, f"p{i}", kind) for i, (_, kind) in enumerate(self.identity)]
        # A file's dictionary may also hold members of its entry.
        entries = [{"status": 1, "data_file": file} | file for file in files]
        added = [entry for entry in entries if entry["status"] == 1]
        path = write_avro(self.folder / name, entry_schema(partition), entries, codec)
        return {field["name"]: 0 for field in LIST_SCHEMA["fields"]} | {
            "manifest_path": str(path),
            "manifest_length": path.stat().st_size,
            "content": content,
            "sequence_number": 1 + content,
            "min_sequence_number": 1 + content,
            "added_snapshot_id": 1,
            "added_files_count": len(added),
            "deleted_files_count": len(files) - len(added),
            "added_rows_count": sum(file["record_count"] for file in added),
        }

    def write_snapshot(self, codec):
        data = [file for file in self.files if file["content"] == DATA]
        deletes = [file for file in self.files if file["content"] != DATA]
        manifests = [self.write_manifest("data-manifest.avro", 0, data, codec)]
        if deletes:
            manifests.append(self.write_manifest("delete-manifest.avro", 1, deletes, codec))
        path = write_avro(self.folder / "list.avro", LIST_SCHEMA, manifests, codec, block_size=1)
        live = [file for file in deletes if file.get("status") != 2]
        totals = {"total-data-files": str(len(data)), "total-delete-files": str(len(live))}
        return {
            "snapshot-id": 1,
            "sequence-number": 2,
            "timestamp-ms": 1,
            "manifest-list": str(path),
            "summary": {"operation": "overwrite"} | totals,
            "first-row-id": 0,
            "added-rows": 0,
        }

    def commit(self, codec="deflate", name="v1.metadata.json"):
        """Write one snapshot, whose deletes are newer than its data. Gives the metadata file."""
        spec = [
            {"source-id": source, "field-id": 1000 + i, "name": f"p{i}", "transform": "identity"}
            for i, (source, _) in enumerate(self.identity)
        ]
        metadata = {
            "format-version": 3,
            "table-uuid": "00000000-0000-4000-8000-000000000001",
            "location": str(self.folder),
            "last-sequence-number": 2,
            "last-updated-ms": 1,
            "last-column-id": 999,
            "next-row-id": 0,
            "schemas": [{"type": "struct", "schema-id": 0, "fields": self.columns}],
            "current-schema-id": 0,
            "partition-specs": [{"spec-id": 0, "fields": spec}],
            "default-spec-id": 0,
            "last-partition-id": 999 + len(spec),
            "sort-orders": [{"order-id": 0, "fields": []}],
            "default-sort-order-id": 0,
            "properties": self.properties,
            "snapshots": [self.write_snapshot(codec)],
            "current-snapshot-id": 1,
            "refs": {"main": {"snapshot-id": 1, "type": "branch"}},
        }
        text = json.dumps(metadata).encode()
        path = self.folder / name
        path.write_bytes(gzip.compress(text, mtime=0) if ".gz" in name else text)
        return path
