"""Iceberg's Java library reads what our compactions leave, of our files and of Spark's."""

import pytest
from interop.harness.tables import in_order, rows

STEPS = [
    "CALL rewrite_position_delete_files('t', options => map('rewrite-all', 'true'))",
    "CALL rewrite_manifests('t')",
    "CALL rewrite_data_files('t', sort_order => 'zorder(id, p)', where => 'p = 0', "
    "options => map('rewrite-all', 'true'))",
    "ALTER TABLE t EXECUTE optimize",
]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_java_reads_the_same_rows_and_lineage_after_each_step(lake, java, version):
    lake.sql(
        "CREATE TABLE t (id INT, p INT) PARTITIONED BY (p) "
        f"TBLPROPERTIES ('format-version' = '{version}', 'bergy.delete.equality' = 'true');"
        "INSERT INTO t SELECT range, range % 2 FROM range(10);"
        "INSERT INTO t SELECT range, range % 2 FROM range(10, 20);"
        "UPDATE t SET id = -id WHERE id % 7 = 3; DELETE FROM t WHERE id IN (4, 5)"
    )
    before = rows(lake, "t", lineage=version == 3)
    for step in STEPS:
        lake.sql(step)
        assert in_order(java.read(lake.metadata_file("t"), lineage=version == 3)) == before
    assert lake.value("SELECT count(*) FROM t.files") == 2


def test_a_shared_delete_file_stays_until_no_data_file_needs_it(server, spark, java):
    lake = server.lake
    lake.sql(
        "CREATE TABLE t (id INT) TBLPROPERTIES ('write.delete.granularity' = 'partition', "
        "'write.delete.mode' = 'merge-on-read');"
        + "".join(f"INSERT INTO t FROM range({n}, {n + 10});" for n in (0, 10, 20))
    )
    deletes = [f"DELETE FROM default.t WHERE id IN ({n}, {n + 10})" for n in (1, 2)]
    spark.sql({"type": "rest", "uri": server.url}, *deletes)
    live = [{"id": n} for n in range(30) if n not in (1, 2, 11, 12)]
    call = "CALL rewrite_position_delete_files('t', options => map('min-input-files', '2'){})"
    for where, expected in [(", where => 'id < 5'", [2, 2, 2]), ("", [2, 2])]:
        lake.sql(call.format(where))
        assert lake.value("SELECT list(record_count) FROM t.delete_files") == expected
        assert in_order(java.read(lake.metadata_file("t"))) == in_order(live) == rows(lake, "t")
