"""Spark and Bergy share tables through the server."""

from contextlib import closing

import pytest
from interop.harness.changes import CHANGES, create_table, states
from interop.harness.engines import Spark
from interop.harness.peer import PeerError
from interop.harness.tables import LINEAGE, delete_kinds, in_order, rows, snapshots

EVOLUTION = [
    "ALTER TABLE t ADD COLUMN place STRUCT<city: STRING, zip: INT>",
    "ALTER TABLE t RENAME COLUMN note TO remark",
    "ALTER TABLE t ALTER COLUMN part TYPE BIGINT",
    "ALTER TABLE t ADD PARTITION FIELD bucket(2, id)",
    "ALTER TABLE t WRITE ORDERED BY id DESC",
    "INSERT INTO t VALUES (100, 5000000000, 'wide', named_struct('city', 'Ünï', 'zip', 7))",
    "ALTER TABLE t DROP COLUMN place.zip",
]
OUR_CHANGES = [
    "INSERT INTO t VALUES (101, 0, 'ours', {'city': 'x'}), (102, NULL, NULL, NULL)",
    "DELETE FROM t WHERE id % 3 = 0",
    "ALTER TABLE t ADD COLUMN score DOUBLE",
    """MERGE INTO t USING (VALUES (100), (103)) s(k) ON id = k
       WHEN MATCHED THEN UPDATE SET score = 0.5 WHEN NOT MATCHED THEN INSERT (id) VALUES (k)""",
]


class SharedTable:
    """The table `t`. After each statement, Spark and Bergy must read the same rows."""

    def __init__(self, lake, spark_sql, lineage):
        self.lake = lake
        self.spark_sql = spark_sql
        self.lineage = lineage

    def read(self, *statements):
        """The rows after Spark has run the statements."""
        columns = f"*, {LINEAGE}" if self.lineage else "*"
        theirs = in_order(self.spark_sql(*statements, f"SELECT {columns} FROM t"))
        assert rows(self.lake, "t", lineage=self.lineage) == theirs, statements
        return theirs

    def count(self, metadata_table):
        return self.lake.value(f"SELECT count(*) FROM t.{metadata_table}")


def without_lineage(state):
    return in_order({key: row[key] for key in row if not key.startswith("_")} for row in state)


def check_time_travel(lake, spark_sql):
    history = snapshots(lake, "t")[: len(CHANGES)]
    assert [rows(lake, "t", snapshot) for snapshot in history] == states()
    assert in_order(spark_sql(f"SELECT * FROM t VERSION AS OF {history[2]}")) == states()[2]
    time = lake.value(f"SELECT committed_at FROM t.snapshots WHERE snapshot_id = {history[1]}")
    query = f"SELECT * FROM t TIMESTAMP AS OF '{time}'"
    assert in_order(spark_sql(query)) == in_order(lake.records(query)) == states()[1]


def check_maintenance(table):
    """Compaction and expiry keep every row, and leave only the files that are in use."""
    before = table.read()
    files = table.count("data_files")
    compact = "CALL system.rewrite_data_files('default.t', options => map('rewrite-all', 'true'))"
    assert table.read(compact) == before
    assert table.count("data_files") < files
    assert table.read("CALL system.rewrite_manifests('default.t')") == before
    expire = "CALL system.expire_snapshots('default.t', older_than => TIMESTAMP '2999-01-01')"
    assert table.read(expire) == before
    assert table.count("snapshots") == 1
    stored = table.lake.files("*.parquet") + table.lake.files("*.puffin")
    used = table.lake.sql("SELECT file_path FROM t.files")
    assert {path.name for path in stored} == {path.rpartition("/")[2] for (path,) in used}


@pytest.mark.parametrize(("version", "kind"), [(2, "position"), (3, "vector")])
def test_a_tables_life_in_spark_and_then_in_bergy(lake, spark_sql, version, kind):
    table = SharedTable(lake, spark_sql, lineage=version == 3)
    assert table.read(create_table(version, "merge-on-read")) == []
    assert [without_lineage(table.read(change)) for change in CHANGES] == states()
    assert delete_kinds(lake, "t") == {kind}

    for statement in EVOLUTION:
        state = table.read(statement)
    wide = {"id": 100, "part": 5000000000, "remark": "wide", "place": {"city": "Ünï"}}
    assert wide in without_lineage(state)
    check_time_travel(lake, spark_sql)
    check_maintenance(table)

    for statement in OUR_CHANGES:
        lake.sql(statement)
        assert state != (state := table.read())
    assert {**wide, "score": 0.5} in without_lineage(state)

    # Spark folds our deletes into its own, and then rewrites our files.
    assert table.read("DELETE FROM t WHERE id % 2 = 1") == [r for r in state if r["id"] % 2 == 0]
    check_maintenance(table)


@pytest.mark.parametrize("version", [2, 3])
def test_spark_reads_the_appends_after_a_snapshot(lake, spark_sql, version):
    spark_sql(create_table(version, "merge-on-read"), "INSERT INTO t VALUES (1, 0, 'spark')")
    # Merged manifests hold old files beside the new ones.
    lake.sql("""ALTER TABLE t SET TBLPROPERTIES ('commit.manifest.min-count-to-merge' = '2');
                INSERT INTO t VALUES (2, 0, 'bergy');
                UPDATE t SET note = 'no append' WHERE id = 1""")
    spark_sql("INSERT INTO t VALUES (3, 1, 'spark')")
    lake.sql("INSERT INTO t VALUES (4, 1, 'bergy')")
    first, second, _, fourth, _ = snapshots(lake, "t")

    def ids(options):
        return [row["id"] for row in spark_sql(f"SELECT id FROM t WITH ({options}) ORDER BY id")]

    assert ids(f"'start-snapshot-id' = '{first}'") == [2, 3, 4]
    assert ids(f"'start-snapshot-id' = '{second}', 'end-snapshot-id' = '{fourth}'") == [3]


def test_spark_creates_replaces_renames_and_purges(lake, spark_sql):
    spark_sql(
        "CREATE NAMESPACE `my ns`",
        "CREATE NAMESPACE `my ns`.`a+b`",
        "CREATE TABLE `my ns`.`a+b`.t USING iceberg AS SELECT 1 AS id",
    )
    assert lake.sql('SELECT * FROM "my ns"."a+b".t') == [(1,)]
    spark_sql(
        "REPLACE TABLE `my ns`.`a+b`.t USING iceberg AS SELECT 'new' AS name",
        "ALTER TABLE `my ns`.`a+b`.t RENAME TO default.t",
    )
    with pytest.raises(PeerError, match="TABLE_OR_VIEW_ALREADY_EXISTS"):
        spark_sql("CREATE TABLE t USING iceberg AS SELECT 2 AS id")
    assert rows(lake, "t") == [{"name": "new"}]
    spark_sql("DROP TABLE t PURGE")
    assert lake.sql("SHOW TABLES") == lake.files("*.parquet") == []


def test_branches_and_views_are_shared(lake, spark_sql):
    spark_sql(
        "CREATE TABLE t USING iceberg AS SELECT 1 AS id",
        "ALTER TABLE t CREATE BRANCH audit",
        "INSERT INTO default.t.branch_audit VALUES (2)",
        "CREATE VIEW theirs AS SELECT max(id) AS id FROM t",
    )
    assert lake.value("FROM theirs") == 1
    lake.sql("""CALL fast_forward('t', 'main', 'audit');
                CREATE VIEW ours AS SELECT id + 10 AS id FROM theirs""")
    assert spark_sql("SELECT * FROM ours") == lake.records("FROM ours") == [{"id": 12}]


def test_two_executor_processes_write_and_read(lake, spark_catalog, tmp_path):
    with closing(Spark(tmp_path, executors=2)) as cluster:
        # Each row records the process that made it.
        cluster.sql(
            spark_catalog,
            "CREATE NAMESPACE default",
            """CREATE TABLE default.t USING iceberg AS
               SELECT id, reflect('java.lang.System', 'getProperty', 'sun.java.command') AS writer
               FROM range(0, 8000, 1, 8)""",
        )
        writers = [text for (text,) in lake.sql("SELECT DISTINCT writer FROM t")]
        assert len(writers) == 2
        assert all("ExecutorBackend" in writer for writer in writers)
        assert lake.sql("SELECT id FROM t ORDER BY id") == [(i,) for i in range(8000)]

        lake.sql("DELETE FROM t WHERE id % 10 <> 0")
        theirs = cluster.sql(spark_catalog, "SELECT id FROM default.t")
        assert sorted(row["id"] for row in theirs) == list(range(0, 8000, 10))
