"""PyIceberg reads the tables that we write, with and without filters, and gets our rows."""

import datetime
import json
import struct
import uuid
from decimal import Decimal

import pytest
from pyiceberg import expressions as e
from pyiceberg import types
from pyiceberg.table import StaticTable
from support.every_type import COLUMNS, PROBE, create


def as_ours(value, kind):
    """A value from PyArrow, or from our JSON, in one spelling."""
    if value is None:
        return None
    if isinstance(kind, types.StructType):
        return {field.name: as_ours(value[field.name], field.field_type) for field in kind.fields}
    if isinstance(kind, types.ListType):
        return [as_ours(item, kind.element_type) for item in value]
    if isinstance(kind, types.MapType):
        return {key: as_ours(item, kind.value_type) for key, item in dict(value).items()}
    if isinstance(kind, types.FloatType):
        return struct.pack("f", value).hex()
    if isinstance(value, datetime.datetime | datetime.time):
        return value.isoformat(timespec="microseconds")
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, datetime.date | uuid.UUID):
        return str(value)
    return value.hex() if isinstance(value, bytes) else value


def compare(lake, table, filters, snapshot=None):
    """`filters` pairs our SQL with PyIceberg's expression. Returns the row counts."""
    source = "t" if snapshot is None else f"t VERSION AS OF {snapshot}"
    ours = lake.records(
        ";".join(
            f"SELECT {number} AS query, * FROM {source} WHERE {sql}"
            for number, (sql, _) in enumerate(filters)
        )
    )
    counts = []
    for number, (sql, expression) in enumerate(filters):
        scan = table.scan(row_filter=expression, snapshot_id=snapshot)
        kind = scan.projection().as_struct()
        sides = [row for row in ours if row["query"] == number], scan.to_arrow().to_pylist()
        got, expected = (sorted(json.dumps(as_ours(row, kind)) for row in side) for side in sides)
        assert got == expected, sql
        counts.append(len(got))
    return counts


def filters_on(table, name):
    [row] = table.scan(e.EqualTo("id", PROBE)).to_arrow().to_pylist()
    value = row[name]
    if isinstance(value, datetime.date | datetime.time):
        value = value.isoformat()
    probe = f'(SELECT "{name}" FROM t WHERE id = {PROBE})'
    filters = [
        (f'"{name}" IS NULL', e.IsNull(name)),
        (f'"{name}" IS NOT NULL', e.NotNull(name)),
    ]
    if name != "key":  # PyArrow cannot compare UUIDs: the test of buckets plans those instead.
        filters.append((f'"{name}" = {probe}', e.EqualTo(name, value)))
        filters.append((f'"{name}" <= {probe}', e.LessThanOrEqual(name, value)))
    return filters


def load(lake):
    return StaticTable.from_metadata(lake.metadata_file("t"))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_type(lake, version):
    create(lake, list(COLUMNS), f"TBLPROPERTIES ('format-version' = '{version}')")
    table = load(lake)
    primitives = [
        field.name for field in table.schema().fields[1:] if field.field_type.is_primitive
    ]
    filters = [pair for name in primitives for pair in filters_on(table, name)]
    counts = compare(lake, table, [("true", e.AlwaysTrue()), *filters])
    assert counts[0] == 40 and min(counts) > 0


TRANSFORMS = [
    *((name, '"{}"') for name in ["flag", "small", "eighths", "price", "day", "at", "name"]),
    *((name, 'bucket(4, "{}")') for name in ["big", "total", "clock", "zoned", "name", "blob"]),
    *((name, 'truncate(3, "{}")') for name in ["small", "price", "name", "blob"]),
    ("day", 'years("{}")'),
    ("zoned", 'months("{}")'),
    ("at", 'days("{}")'),
    ("at", 'hours("{}")'),
]


@pytest.mark.parametrize(("name", "transform"), TRANSFORMS)
def test_each_transform(lake, name, transform):
    create(lake, ["id", name], f"PARTITIONED BY ({transform.format(name)})", rows=24)
    table = load(lake)
    filters = filters_on(table, name)
    assert min(compare(lake, table, filters)) > 0
    every, some = (len(list(table.scan(filters[i][1]).plan_files())) for i in (1, 2))
    assert some < every


def test_each_uuid_is_in_the_bucket_where_pyiceberg_looks(lake):
    create(lake, ["id", "key"], "PARTITIONED BY (bucket(8, key))")
    table = load(lake)
    [(key,)] = lake.sql(f"SELECT key FROM t WHERE id = {PROBE}")
    [task] = table.scan(e.EqualTo("key", uuid.UUID(key))).plan_files()
    assert PROBE in lake.value(f"SELECT list(id) FROM read_parquet('{task.file.file_path}')")


def test_after_evolution(lake):
    create(lake, ["id", "small", "single", "price", "at", "place"], 'PARTITIONED BY (days("at"))')
    first = lake.value("SELECT snapshot_id FROM t.snapshots")
    lake.sql("""
        ALTER TABLE t ALTER COLUMN small TYPE BIGINT;
        ALTER TABLE t ALTER COLUMN price TYPE DECIMAL(20, 2);
        ALTER TABLE t RENAME COLUMN small TO large;
        ALTER TABLE t ALTER COLUMN large FIRST;
        ALTER TABLE t DROP COLUMN single;
        ALTER TABLE t ADD COLUMN single DOUBLE;
        ALTER TABLE t RENAME COLUMN place.city TO town;
        ALTER TABLE t DROP COLUMN place.stops.element.note;
        ALTER TABLE t ADD COLUMN place.zip STRING;
        ALTER TABLE t REPLACE PARTITION FIELD days("at") WITH hours("at");
        ALTER TABLE t ADD PARTITION FIELD bucket(2, large);
        INSERT INTO t VALUES (5000000000, 99, 1.5, '1970-01-01 05:00:00',
                              {'town': 'c1', 'stops': [{'n': 1}], 'zip': '0150'}, 0.5)""")
    table = load(lake)
    filters = [
        ("true", e.AlwaysTrue()),
        ("large > 150", e.GreaterThan("large", 150)),
        ("single IS NOT NULL", e.NotNull("single")),
        ("place.zip = '0150'", e.EqualTo("place.zip", "0150")),
        *filters_on(table, "at"),
    ]
    assert compare(lake, table, filters)[:4] == [41, 5, 1, 1]
    # PyIceberg binds a filter to today's names, though it gives the rows in the old schema.
    assert compare(lake, table, [("id < 14", e.LessThan("id", 14))], first) == [14]
