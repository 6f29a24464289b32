"""Other engines read what our DELETE, UPDATE and MERGE write."""

import pytest
from interop.harness.changes import CHANGES, MODE_IDS, MODES, create_table, states
from interop.harness.tables import LINEAGE, delete_kinds, in_order, rows, snapshots
from support.lake import Lake


def read_history(lake, java, lineage=False):
    metadata = lake.metadata_file("t")
    return [in_order(java.read(metadata, each, lineage)) for each in snapshots(lake, "t")]


@pytest.mark.parametrize("partitioning", ["", "part", "bucket(3, id)"])
@pytest.mark.parametrize(("version", "mode", "kinds"), MODES, ids=MODE_IDS)
def test_java_reads_each_snapshot(lake, java, version, mode, kinds, partitioning):
    lake.sql(";".join([create_table(version, mode, partitioning), *CHANGES]))
    assert delete_kinds(lake, "t") == kinds
    assert read_history(lake, java) == states()


@pytest.mark.parametrize("mode", ["merge-on-read", "copy-on-write"])
def test_java_sees_row_ids_last_and_only_changed_rows_renumbered(lake, java, mode):
    lake.sql(";".join([create_table(3, mode), *CHANGES]))
    history = read_history(lake, java, lineage=True)
    assert history == [rows(lake, "t", each, lineage=True) for each in snapshots(lake, "t")]

    before, row_ids = {}, []
    for sequence_number, state in enumerate(history, start=1):
        for row in state:
            old = before.get(row["id"])
            if old is None:
                row_ids.append(row["_row_id"])
            else:
                assert row["_row_id"] == old["_row_id"]
            if old and (old["part"], old["note"]) == (row["part"], row["note"]):
                assert row == old
            else:
                assert row["_last_updated_sequence_number"] == sequence_number
        before = {row["id"]: row for row in state}
    # The MERGE inserts eight rows. Three have the keys of deleted rows, and get new ids too.
    assert len(set(row_ids) - {None}) == len(row_ids) == 68


@pytest.mark.parametrize("partitioning", ["", "part"])
@pytest.mark.parametrize("version", [2, 3])
def test_java_applies_equality_deletes_to_older_rows(lake, java, version, partitioning):
    statements = [
        CHANGES[0],
        "DELETE FROM t WHERE id IN (4, 5, 7)",
        "INSERT INTO t VALUES (4, 0, 'again'), (70, 0, 'n8')",
        "DELETE FROM t WHERE id = 8 AND note = 'n8'",
    ]
    enable = "ALTER TABLE t SET TBLPROPERTIES ('bergy.delete.equality' = 'true')"
    lake.sql(";".join([create_table(version, "merge-on-read", partitioning), enable, *statements]))
    assert delete_kinds(lake, "t") == {"equality"}
    assert read_history(lake, java) == states(statements)


def test_java_reads_vectors_that_replace_position_deletes_after_an_upgrade(lake, java):
    upgrade = "ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3')"
    lake.sql(";".join([create_table(2, "merge-on-read"), *CHANGES[:3], upgrade, *CHANGES[3:]]))
    assert "vector" in delete_kinds(lake, "t")
    assert read_history(lake, java) == states()
    theirs = in_order(java.read(lake.metadata_file("t"), lineage=True))
    assert theirs == rows(lake, "t", lineage=True)
    assert len({row["_row_id"] for row in theirs} - {None}) == len(theirs)


@pytest.mark.parametrize("version", [2, 3])
def test_spark_changes_rows_on_top_of_our_deletes(lake, spark, warehouse, tmp_path, version):
    """Spark finds our deletes of a data file by their metadata, and folds them into its own."""
    lake.sql(";".join([create_table(version, "merge-on-read"), *CHANGES[:3]]))
    warehouse.show(lake, "t")
    columns = f"*, {LINEAGE}" if version == 3 else "*"
    theirs = spark.sql(warehouse.catalog, f"SELECT {columns} FROM db.t")
    assert in_order(theirs) == rows(lake, "t", lineage=version == 3)

    spark.sql(warehouse.catalog, "USE db", *CHANGES[3:])
    after = Lake(tmp_path / "after")
    warehouse.register(after, "t")
    assert [rows(after, "t", each) for each in snapshots(after, "t")] == states()
