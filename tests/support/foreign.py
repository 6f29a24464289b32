"""A table of Parquet files as given, with the least that manifests may hold, and open metadata."""

import gzip
import json
from itertools import count

import pyarrow.parquet as pq
from support.avro_table import column, record, write_avro

SNAPSHOT_ID = 9007199254740993  # A double cannot hold it.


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


class ForeignTable:
    """One snapshot, with a manifest for each file. `spec` lists (source id, transform)."""

    def __init__(self, folder, *fields, spec=(), version=2):
        self.folder = folder
        (folder / "metadata").mkdir(parents=True)
        self.names = count()
        self.manifests = []
        self.snapshot = {"snapshot-id": SNAPSHOT_ID, "sequence-number": 1, "timestamp-ms": 1}
        partition = [
            {"source-id": source, "field-id": 1000 + i, "name": f"p{i}", "transform": transform}
            for i, (source, transform) in enumerate(spec)
        ]
        self.metadata = {
            "format-version": version,
            "table-uuid": "00000000-0000-4000-8000-000000000001",
            "location": str(folder),
            "last-sequence-number": 1,
            "last-updated-ms": 1,
            "last-column-id": 100,
            "current-schema-id": 0,
            "schemas": [{"schema-id": 0, **struct(*fields)}],
            "default-spec-id": 0,
            "partition-specs": [{"spec-id": 0, "fields": partition}],
            "last-partition-id": 999 + len(spec),
            "default-sort-order-id": 0,
            "sort-orders": [{"order-id": 0, "fields": []}],
            "properties": {},
            "current-snapshot-id": SNAPSHOT_ID,
            "snapshots": [self.snapshot],
            **({"next-row-id": 0} if version >= 3 else {}),
        }

    def map_names(self, mapping=None):
        mapping = mapping or mapping_of(self.metadata["schemas"][0])
        self.metadata["properties"]["schema.name-mapping.default"] = json.dumps(mapping)

    def add(self, rows, partition=(), file_format="PARQUET", key=None, **options):
        """Write an Arrow table. `partition` lists (Avro type, value). Returns the file's path."""
        path = self.folder / f"{next(self.names)}.parquet"
        pq.write_table(rows, path, store_schema=False, **options)
        members = [(1000 + i, f"_x{i}", ["null", kind]) for i, (kind, _) in enumerate(partition)]
        data_file = [
            (100, "file_path", "string", str(path)),
            (101, "file_format", "string", file_format),
            (102, "partition", record("r102", *members),
             {f"_x{i}": value for i, (_, value) in enumerate(partition)}),
            (103, "record_count", "long", len(rows)),
            (104, "file_size_in_bytes", "long", path.stat().st_size),
            (131, "key_metadata", ["null", "bytes"], key),
        ]  # fmt: skip
        schema = record(
            "manifest_entry",
            (0, "status", "int"),
            (1, "snapshot_id", ["null", "long"]),
            (2, "data_file", record("r2", *(member[:3] for member in data_file))),
        )
        values = {name: value for _, name, _, value in data_file}
        entry = {"status": 1, "snapshot_id": SNAPSHOT_ID, "data_file": values}
        manifest = self.folder / "metadata" / f"{path.stem}.avro"
        write_avro(manifest, schema, [entry])
        self.manifests.append(manifest)
        return path

    def save(self, name="v1.metadata.json"):
        """Write the manifest list and the metadata file. Returns the latter's path."""
        schema = record(
            "manifest_file",
            (500, "manifest_path", "string"),
            (501, "manifest_length", "long"),
            (502, "partition_spec_id", "int"),
            (503, "added_snapshot_id", "long"),
        )
        names = [member["name"] for member in schema["fields"]]
        manifests = [
            dict(zip(names, (str(path), path.stat().st_size, 0, SNAPSHOT_ID), strict=True))
            for path in self.manifests
        ]
        folder = self.folder / "metadata"
        self.snapshot["manifest-list"] = str(write_avro(folder / "list.avro", schema, manifests))
        self.snapshot["summary"] = {"operation": "append"}
        text = json.dumps(self.metadata).encode()
        (folder / name).write_bytes(gzip.compress(text) if ".gz" in name else text)
        return folder / name


def read(lake, command, path, *options):
    """The rows that `bergy scan` or `bergy plan` prints, as tuples."""
    output = lake.run(command, path, "--format", "jsonl", *options).stdout
    return [tuple(json.loads(line).values()) for line in output.splitlines()]
