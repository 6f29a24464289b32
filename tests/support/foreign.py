"""Tables whose every file is written without Bergy, in small Avro blocks."""

import gzip
import json
import zlib
from pathlib import Path
from struct import pack

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from fastavro._write import BLOCK_WRITERS
from pyroaring import BitMap64

DATA, POSITIONS, EQUALITY = range(3)
SYNC = b"0123456789abcdef"
PATH_ID, POS_ID = 2147483546, 2147483545
SNAPSHOT_ID = 9007199254740993  # A double cannot hold it.


def write_snappy(file, block, _level):
    checksum = pack(">I", zlib.crc32(block))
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


def struct(*fields):
    return {"type": "struct", "fields": list(fields)}


def list_of(element_id, element):
    return {"type": "list", "element-id": element_id, "element-required": False, "element": element}


def map_of(key_id, key, value_id, value):
    keys = {"key-id": key_id, "key": key}
    return {"type": "map", **keys, "value-id": value_id, "value-required": False, "value": value}


def mapping_of(kind):
    """The name mapping of a type's present names."""
    if isinstance(kind, str):
        return []
    parts = kind.get("fields") or [
        column(kind[f"{name}-id"], name, kind[name])
        for name in ("element", "key", "value")
        if name in kind
    ]
    return [
        {"field-id": part["id"], "names": [part["name"]], "fields": mapping_of(part["type"])}
        for part in parts
    ]


def write_avro(path, schema, rows, codec="null", block_size=100):
    with path.open("wb") as file:
        fastavro.writer(file, schema, rows, codec, block_size, sync_marker=SYNC)
    return path


def bounds(name, key_id):
    pair = record(name, (key_id, "key", "int"), (key_id + 1, "value", "bytes"))
    return ["null", {"type": "array", "logicalType": "map", "items": pair}]


def entry_schema(partition_types):
    partition = [(1000 + i, f"_x{i}", kind) for i, kind in enumerate(partition_types)]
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
        (131, "key_metadata", ["null", "bytes"]),
        (135, "equality_ids", ["null", {"type": "array", "items": "int", "element-id": 136}]),
        (143, "referenced_data_file", ["null", "string"]),
        (144, "content_offset", ["null", "long"]),
        (145, "content_size_in_bytes", ["null", "long"]),
    )
    return record(
        "manifest_entry",
        (0, "status", "int"),
        (1, "snapshot_id", ["null", "long"]),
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


def narrow(schema, ids):
    """The record with only those fields, at its own level and in the records that it holds."""
    if not isinstance(schema, dict) or schema.get("name") == "r102":
        return schema
    fields = [field for field in schema["fields"] if field["field-id"] in ids]
    return schema | {"fields": [field | {"type": narrow(field["type"], ids)} for field in fields]}


class ForeignTable:
    """One snapshot, whose deletes are newer than its data. Tests may change `metadata`.

    `identity` has (source id, Avro type) for each partition field.
    """

    def __init__(self, folder, columns, identity=(), properties=None, version=3):
        self.folder = self.metadata_folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        self.partition_types = [kind for _, kind in identity]
        self.files = []
        self.snapshot = {
            "snapshot-id": SNAPSHOT_ID,
            "sequence-number": 2,
            "timestamp-ms": 1,
            "summary": {"operation": "overwrite"},
        }
        self.metadata = {
            "format-version": version,
            "table-uuid": "00000000-0000-4000-8000-000000000001",
            "location": str(self.folder),
            "last-sequence-number": 2,
            "last-updated-ms": 1,
            "last-column-id": 999,
            "schemas": [{"schema-id": 0, **struct(*columns)}],
            "current-schema-id": 0,
            "default-spec-id": 0,
            "sort-orders": [{"order-id": 0, "fields": []}],
            "default-sort-order-id": 0,
            "properties": properties or {},
            "snapshots": [self.snapshot],
            "current-snapshot-id": SNAPSHOT_ID,
        }
        if version >= 3:
            self.metadata["next-row-id"] = 0
            self.snapshot |= {"first-row-id": 0, "added-rows": 0}
        self.set_spec([(source, "identity") for source, _ in identity])

    def set_spec(self, spec):
        fields = [
            {"source-id": source, "field-id": 1000 + i, "name": f"p{i}", "transform": transform}
            for i, (source, transform) in enumerate(spec)
        ]
        self.metadata["partition-specs"] = [{"spec-id": 0, "fields": fields}]
        self.metadata["last-partition-id"] = 999 + len(fields)

    def map_names(self, mapping=None):
        mapping = mapping or mapping_of(self.metadata["schemas"][0])
        self.metadata["properties"]["schema.name-mapping.default"] = json.dumps(mapping)

    def add(self, path, record_count, content=DATA, partition=(), **more):
        self.files.append(
            {
                "content": content,
                "file_path": str(path),
                "file_format": path.suffix[1:].upper(),
                "partition": {f"_x{i}": value for i, value in enumerate(partition)},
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
        blob = pack(">I", len(body)) + body + pack(">I", zlib.crc32(body))
        about = {"type": "deletion-vector-v1", "fields": [], "offset": 4, "length": len(blob)}
        about |= {"snapshot-id": -1, "sequence-number": -1}
        about["properties"] = {
            "referenced-data-file": str(data_file),
            "cardinality": str(len(positions)),
        }
        footer = json.dumps({"blobs": [about]}).encode()
        path = self.folder / name
        path.write_bytes(b"PFA1" + blob + b"PFA1" + footer + pack("<II", len(footer), 0) + b"PFA1")
        place = {"content_offset": 4, "content_size_in_bytes": len(blob)}
        return self.add(
            path, len(positions), POSITIONS, referenced_data_file=str(data_file), **place
        )

    def write_manifest(self, name, schema, files, codec):
        content = int(any(file["content"] != DATA for file in files))
        # A file's dictionary may also hold members of its entry.
        entries = [{"status": 1, "data_file": file} | file for file in files]
        added = [entry for entry in entries if entry["status"] == 1]
        path = write_avro(self.metadata_folder / name, schema, entries, codec)
        return {field["name"]: 0 for field in LIST_SCHEMA["fields"]} | {
            "manifest_path": str(path),
            "manifest_length": path.stat().st_size,
            "content": content,
            "sequence_number": 1 + content,
            "min_sequence_number": 1 + content,
            "added_snapshot_id": SNAPSHOT_ID,
            "added_files_count": len(added),
            "deleted_files_count": len(files) - len(added),
            "added_rows_count": sum(file["record_count"] for file in added),
        }

    def write_manifests(self, codec):
        """Gives the schema and the records of the manifest list."""
        schema = entry_schema(self.partition_types)
        data = [file for file in self.files if file["content"] == DATA]
        deletes = [file for file in self.files if file["content"] != DATA]
        manifests = [self.write_manifest("data-manifest.avro", schema, data, codec)]
        if deletes:
            manifests.append(self.write_manifest("delete-manifest.avro", schema, deletes, codec))
        live = [file for file in deletes if file.get("status") != 2]
        totals = {"total-data-files": str(len(data)), "total-delete-files": str(len(live))}
        self.snapshot["summary"] |= totals
        return LIST_SCHEMA, manifests

    def commit(self, codec="deflate", name="v1.metadata.json"):
        """Write the manifests, their list and the metadata file. Gives the last."""
        manifest_list = self.metadata_folder / "list.avro"
        write_avro(manifest_list, *self.write_manifests(codec), codec, block_size=1)
        self.snapshot["manifest-list"] = str(manifest_list)
        text = json.dumps(self.metadata).encode()
        path = self.metadata_folder / name
        path.write_bytes(gzip.compress(text, mtime=0) if ".gz" in name else text)
        return path


class BareTable(ForeignTable):
    """A manifest for each file, with the least that it may hold. `spec`: (source id, transform)."""

    def __init__(self, folder, *columns, spec=(), version=2):
        super().__init__(folder, columns, version=version)
        self.set_spec(spec)
        self.metadata_folder = self.folder / "metadata"
        self.metadata_folder.mkdir()

    def add_arrow(self, rows, partition=(), file_format="PARQUET", key=None, **options):
        """`partition` lists (Avro type, value). Gives the file's path."""
        path = self.folder / f"{len(self.files)}.parquet"
        pq.write_table(rows, path, store_schema=False, **options)
        return self.add(
            path,
            len(rows),
            partition=[value for _, value in partition],
            partition_types=[["null", kind] for kind, _ in partition],
            file_format=file_format,
            key_metadata=key,
            snapshot_id=SNAPSHOT_ID,
        )

    def write_manifests(self, codec):
        manifests = []
        for i, file in enumerate(self.files):
            schema = narrow(entry_schema(file["partition_types"]), {0, 1, 2, *range(100, 105), 131})
            manifests.append(self.write_manifest(f"{i}.avro", schema, [file], codec))
        return narrow(LIST_SCHEMA, range(500, 504)), manifests


def read(lake, command, path, *options):
    """The rows that `bergy scan` or `bergy plan` prints, as tuples."""
    output = lake.run(command, path, "--format", "jsonl", *options).stdout
    return [tuple(json.loads(line).values()) for line in output.splitlines()]
