"""Iceberg's Java library reads the tables that we create and fill."""

import pytest
from interop.harness.peer import PeerError
from interop.harness.tables import in_order, rows, snapshots
from support.every_type import COLUMNS, PROBE, create


@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_type(lake, java, version):
    create(lake, list(COLUMNS), f"TBLPROPERTIES ('format-version' = '{version}')")
    theirs = java.read(lake.metadata_file("t"), lineage=version == 3)
    assert len(theirs) == 40
    assert in_order(theirs) == rows(lake, "t", lineage=version == 3)


@pytest.mark.parametrize(
    ("name", "transform"),
    [
        *((name, '"{}"') for name in ["flag", "wide", "price", "day", "clock", "zoned", "key"]),
        *((name, 'bucket(4, "{}")') for name in ["big", "total", "at", "name", "blob"]),
        *((name, 'truncate(3, "{}")') for name in ["small", "price", "name", "blob"]),
        ("day", 'years("{}")'),
        ("zoned", 'months("{}")'),
        ("at", 'hours("{}")'),
    ],
)
def test_our_partitions_and_bounds_hide_no_row_from_a_filter(lake, java, name, transform):
    create(lake, ["id", name], f"PARTITIONED BY ({transform.format(name)})", rows=24)
    ours = rows(lake, "t")
    [value] = [row[name] for row in ours if row["id"] == PROBE]
    metadata = lake.metadata_file("t")
    for wanted, test in [(value, {"type": "eq", "value": value}), (None, {"type": "is-null"})]:
        theirs = java.read(metadata, where={"term": name, **test})
        assert in_order(theirs) == [row for row in ours if row[name] == wanted] != []


def test_each_uuid_is_found_in_its_partition(lake, java):
    """Java's order of UUIDs is neither Parquet's nor ours."""
    keys = [f"{a}0000000-0000-0000-{b}000-000000000000" for a in "1f" for b in "1f"]
    lake.sql("CREATE TABLE t (key UUID) PARTITIONED BY (key)")
    for some in (keys, keys[:2], keys[2:3]):
        lake.sql(f"INSERT INTO t SELECT unnest({some})")
    metadata = lake.metadata_file("t")
    found = [java.read(metadata, where={"type": "eq", "term": "key", "value": k}) for k in keys]
    assert [len(each) for each in found] == [2, 2, 2, 1]


def test_each_snapshot_has_its_schema_and_row_ids(lake, java):
    lake.sql("""
        CREATE TABLE t (id INT, old STRING) TBLPROPERTIES ('format-version' = '3');
        INSERT INTO t VALUES (1, 'a'), (2, 'b');
        ALTER TABLE t ALTER COLUMN id TYPE BIGINT;
        ALTER TABLE t RENAME COLUMN old TO new;
        ALTER TABLE t ADD COLUMN shelf INT DEFAULT 7;
        INSERT INTO t VALUES (5000000000, 'c', NULL)""")
    metadata = lake.metadata_file("t")
    first, second = (java.read(metadata, each, lineage=True) for each in snapshots(lake, "t"))
    assert list(first[0])[:2] == ["id", "old"]
    assert [tuple(row.values()) for row in first] == [(1, "a", 0, 1), (2, "b", 1, 1)]
    assert sorted(tuple(row.values()) for row in second) == [
        (1, "a", 7, 0, 1),
        (2, "b", 7, 1, 1),
        (5000000000, "c", None, 2, 2),
    ]


def test_a_failed_read_is_an_error_and_the_peer_goes_on(lake, java):
    create(lake, ["id", "name"], rows=3)
    metadata = lake.metadata_file("t")
    with pytest.raises(PeerError, match="Cannot find snapshot with ID 1"):
        java.read(metadata, snapshot=1)
    assert len(java.read(metadata)) == 3
