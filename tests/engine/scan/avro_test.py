"""Avro data files and delete files that fastavro wrote."""

import json
import uuid
from decimal import Decimal

import pyarrow as pa
import pytest
from support.foreign import EQUALITY, PATH_ID, POS_ID, POSITIONS, ForeignTable, column, record

ID = (1, "id", "long")
UUID = uuid.UUID("f79c3e09-677c-4bbd-a479-3f349cb785e7")


def scan(lake, table):
    lines = lake.run("scan", table.commit(), "--format", "jsonl").stdout.splitlines()
    return sorted(map(json.loads, lines), key=lambda row: row["id"])


def logical(kind, name, **more):
    return {"type": kind, "logicalType": name} | more


def struct(*columns):
    return {"type": "struct", "fields": list(columns)}


def list_of(number, element):
    return {"type": "list", "element-id": number, "element": element, "element-required": False}


def map_of(number, key, value):
    ids = {"key-id": number, "value-id": number + 1}
    return {"type": "map", "key": key, "value": value, "value-required": False} | ids


def variant(name):
    fields = record(name, (None, "metadata", "bytes"), (None, "value", "bytes"))
    return fields | {"logicalType": "variant"}


SEVEN = {"metadata": b"\x01\x00\x00", "value": b"\x0c\x07"}

# The table's type, the file's, the value that is written, and how it is printed.
VALUES = [
    ("boolean", "boolean", True, True),
    ("int", "int", -(2**31), -(2**31)),
    ("long", "long", 2**63 - 1, 2**63 - 1),
    ("long", "int", -5, -5),
    ("float", "float", 0.1, 0.1),
    ("double", "double", 5e-324, 5e-324),
    ("double", "float", 0.1, 0.10000000149011612),
    ("decimal(9, 2)", logical("bytes", "decimal", precision=4, scale=2), Decimal("-1.28"), "-1.28"),
    (
        "decimal(38, 0)",
        logical("fixed", "decimal", precision=38, scale=0) | {"name": "wide", "size": 16},
        (1 - 10**38).to_bytes(16, "big", signed=True),
        str(1 - 10**38),
    ),
    ("date", logical("int", "date"), -1, "1969-12-31"),
    ("time", logical("long", "time-micros"), 86_399_999_999, "23:59:59.999999"),
    ("timestamp", logical("long", "timestamp-micros"), -1, "1969-12-31T23:59:59.999999"),
    ("timestamp", logical("long", "timestamp-millis"), 1, "1970-01-01T00:00:00.001000"),
    ("timestamp", logical("int", "date"), 1, "1970-01-02T00:00:00.000000"),
    ("timestamptz", logical("long", "timestamp-micros"), 1, "1970-01-01T00:00:00.000001+00:00"),
    ("timestamp_ns", logical("long", "timestamp-nanos"), -1, "1969-12-31T23:59:59.999999999"),
    (
        "timestamptz_ns",
        logical("long", "timestamp-nanos"),
        1,
        "1970-01-01T00:00:00.000000001+00:00",
    ),
    ("string", "string", "a\0€" * 9, "a\0€" * 9),
    ("string", {"type": "enum", "name": "suit", "symbols": ["a", "b"]}, "b", "b"),
    ("uuid", logical("fixed", "uuid") | {"name": "u", "size": 16}, UUID.bytes, str(UUID)),
    ("uuid", logical("string", "uuid"), UUID, str(UUID)),
    ("fixed[2]", {"type": "fixed", "name": "f", "size": 2}, b"\0\xff", "00ff"),
    ("binary", "bytes", b"", ""),
    ("unknown", "int", 1, None),
    ("variant", variant("v"), SEVEN, 7),
    (list_of(100, "variant"), {"type": "array", "items": variant("w")}, [SEVEN], [7]),
    (list_of(101, "int"), {"type": "array", "items": ["int", "null"]}, [1, None], [1, None]),
    (map_of(102, "string", "int"), {"type": "map", "values": "int"}, {"a": 1}, {"a": 1}),
    (
        map_of(104, "int", "variant"),
        logical("array", "map", items=record("e", (104, "key", "int"), (105, "value", "v"))),
        [{"key": 1, "value": SEVEN}],
        {"1": 7},
    ),
    (struct(column(106, "a", "variant")), record("s", (106, "a", "v")), {"a": SEVEN}, {"a": 7}),
]


def test_every_type_and_promotion(lake, tmp_path):
    names = [f"c{i}" for i in range(len(VALUES))]
    kinds, stored, written, printed = zip(*VALUES, strict=True)
    columns = [column(2 + i, names[i], kind) for i, kind in enumerate(kinds)]
    fields = [(2 + i, names[i], ["null", kind]) for i, kind in enumerate(stored)]
    table = ForeignTable(tmp_path, [column(1, "id", "long"), *columns])
    nulls = {"id": 2} | dict.fromkeys(names)
    row = {"id": 1} | dict(zip(names, written, strict=True))
    table.add_avro("a.avro", [ID, *fields], [row, nulls])
    assert scan(lake, table) == [{"id": 1} | dict(zip(names, printed, strict=True)), nulls]


def test_every_codec_beside_parquet(lake, tmp_path):
    """Each file is longer than a vector, and the first is longer than one read."""
    table = ForeignTable(tmp_path, [column(1, "id", "long"), column(2, "s", "string")])
    rows = [{"id": i, "s": str(i) * (200 if i < 2500 else 1)} for i in range(10_001)]
    for i, codec in enumerate(["null", "deflate", "snappy", "zstandard"]):
        part = rows[2500 * i : 2500 * (i + 1)]
        table.add_avro(f"{codec}.avro", [ID, (2, "s", "string")], part, codec, block_size=9000)
    table.add_avro("empty.avro", [ID], [])
    table.add_parquet("a.parquet", [(1, "id", pa.int64()), (2, "s", pa.string())], rows[-1:])
    assert scan(lake, table) == rows


def test_fields_are_found_by_id_else_partition_else_default(lake, tmp_path):
    default = {"initial-default": 3}
    point = struct(column(7, "y", "int"), column(8, "z", "int", **default))
    columns = [
        column(1, "id", "long"),
        column(3, "reused", "string"),
        column(4, "part", "int", **default),
        column(5, "points", list_of(6, point)),
        column(9, "added", "int", **default),
    ]
    table = ForeignTable(tmp_path, columns, identity=[(4, ["null", "int"])])
    points = {"type": "array", "items": record("p", (10, "y", "string"), (7, "x", "int"))}
    fields = [(5, "old_name", points), (2, "reused", "string"), ID]
    row = {"id": 1, "reused": "dropped", "old_name": [{"y": "dropped", "x": 5}]}
    table.add_avro("a.avro", fields, [row], partition=[0])
    table.add_avro("b.avro", [ID, (9, "added", ["null", "int"])], [{"id": 2}], partition=[None])
    assert scan(lake, table) == [
        {"id": 1, "reused": None, "part": 0, "points": [{"y": 5, "z": 3}], "added": 3},
        {"id": 2, "reused": None, "part": None, "points": None, "added": None},
    ]


def test_name_mapping(lake, tmp_path):
    element = {"field-id": 3, "names": ["element"], "fields": [{"field-id": 4, "names": ["x"]}]}
    mapping = [
        {"field-id": 1, "names": ["id", "key"]},
        {"field-id": 2, "names": ["points"], "fields": [element]},
    ]
    points = list_of(3, struct(column(4, "renamed", "int")))
    columns = [column(1, "id", "long"), column(2, "points", points), column(5, "unmapped", "int")]
    properties = {"schema.name-mapping.default": json.dumps(mapping)}
    table = ForeignTable(tmp_path, columns, properties=properties)
    stored = {"type": "array", "items": record("p", (None, "x", "int"))}
    fields = [(None, "unmapped", "int"), (None, "points", stored), (None, "key", "int")]
    table.add_avro("a.avro", fields, [{"key": 1, "points": [{"x": 2}], "unmapped": 3}])
    assert scan(lake, table) == [{"id": 1, "points": [{"renamed": 2}], "unmapped": None}]


def test_delete_files(lake, tmp_path):
    table = ForeignTable(tmp_path, [column(1, "id", "long")])
    data = table.add_avro("a.avro", [ID], [{"id": i} for i in range(3000)])
    fields = [(PATH_ID, "file_path", "string"), (POS_ID, "pos", "long")]
    positions = [{"file_path": str(data), "pos": pos} for pos in (0, 2048, 2999)]
    table.add_avro("positions.avro", fields, positions, content=POSITIONS)
    table.add_avro("keys.avro", [ID], [{"id": 7}], content=EQUALITY, equality_ids=[1])
    assert scan(lake, table) == [{"id": i} for i in range(3000) if i not in (0, 7, 2048, 2999)]


@pytest.mark.parametrize(
    ("kind", "stored", "value", "cause"),
    [
        ("int", "string", "1", "another type than int"),
        ("float", "double", 0.1, "another type than float"),
        ("decimal(9, 2)", logical("bytes", "decimal", precision=9), b"\1", "another type"),
        ("timestamp", logical("long", "timestamp-nanos"), 1, "another type"),
        ("int", "long", 2**31, "is no int"),
        ("decimal(2, 0)", "bytes", b"\x64", "is no decimal"),
        ("string", "bytes", b"\xff", "is no string"),
        ("int", ["int", "string"], 1, "union of several types"),
        (struct(column(3, "x", "int")), record("s", (None, "x", "int")), {"x": 1}, "no field id"),
    ],
)
def test_what_does_not_fit_is_refused(lake, tmp_path, kind, stored, value, cause):
    table = ForeignTable(tmp_path, [column(2, "c", kind)])
    path = table.add_avro("a.avro", [(2, "c", stored)], [{"c": value}])
    message = lake.run("scan", table.commit(), status=1).stderr
    assert str(path) in message
    assert cause in message


def test_other_codecs_are_refused_by_name(lake, tmp_path):
    table = ForeignTable(tmp_path, [column(1, "id", "long")])
    table.add_avro("a.avro", [ID], [{"id": 1}], "bzip2")
    assert 'codec "bzip2"' in lake.run("scan", table.commit(), status=1).stderr


@pytest.mark.parametrize(
    "damage", [{"metadata": b"\x01\x09"}, {"value": b"\x80"}, {"value": b"\x0c"}]
)
def test_the_file_of_a_damaged_variant_is_named(lake, tmp_path, damage):
    table = ForeignTable(tmp_path, [column(2, "v", "variant")])
    fields = [(2, "v", variant("v"))]
    table.add_avro("sound.avro", fields, [{"v": SEVEN}])
    path = table.add_avro("damaged.avro", fields, [{"v": SEVEN | damage}])
    assert str(path) in lake.run("scan", table.commit(), status=1).stderr
