"""Spark and Bergy read each other's tables."""

import pytest
from interop.harness.changes import CHANGES, MODE_IDS, MODES, create_table, states
from interop.harness.tables import LINEAGE, delete_kinds, in_order, rows, snapshots
from support.every_type import COLUMNS, create


@pytest.mark.parametrize(("version", "mode", "kinds"), MODES, ids=MODE_IDS)
def test_we_read_each_snapshot_of_sparks_changes(lake, spark, warehouse, version, mode, kinds):
    spark.sql(warehouse.catalog, "USE db", create_table(version, mode), *CHANGES)
    warehouse.register(lake, "t")
    assert delete_kinds(lake, "t") == kinds
    assert [rows(lake, "t", snapshot) for snapshot in snapshots(lake, "t")] == states()
    if version == 3:
        theirs = spark.sql(warehouse.catalog, f"SELECT *, {LINEAGE} FROM db.t")
        assert rows(lake, "t", lineage=True) == in_order(theirs)


@pytest.mark.parametrize("version", [2, 3])
def test_every_type_goes_to_spark_and_comes_back(lake, spark, warehouse, version):
    # Spark has no time type, and gives a float to Python as a double.
    names = [name for name in COLUMNS if name not in ("clock", "single")]
    properties = f"TBLPROPERTIES ('format-version' = '{version}')"
    create(lake, names, f'PARTITIONED BY (bucket(2, name), years("at")) {properties}')
    warehouse.show(lake, "t")
    theirs = spark.sql(
        warehouse.catalog,
        f"CREATE TABLE db.back USING iceberg {properties} AS SELECT * FROM db.t",
        "SELECT * FROM db.t",
    )
    warehouse.register(lake, "back")
    assert len(theirs) == 40
    assert in_order(theirs) == rows(lake, "t") == rows(lake, "back")
