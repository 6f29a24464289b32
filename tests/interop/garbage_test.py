"""Garbage collection on S3, with the catalog in PostgreSQL."""

from support.rest import change, ok
from support.server import Server

EXPIRE = "CALL system.expire_snapshots('t', TIMESTAMP '2999-01-01')"
ORPHANS = "CALL system.remove_orphan_files('t', now(){})"


def name_statistics(lake, path):
    snapshot = lake.value("SELECT snapshot_id FROM t.snapshots")
    file = {"snapshot-id": snapshot, "statistics-path": path, "file-size-in-bytes": 1}
    update = {"action": "set-partition-statistics", "partition-statistics": file}
    with Server(lake) as server:
        ok(server, "POST", "/v1/namespaces/default/tables/t", change(update))


def test_a_file_is_kept_under_any_of_its_schemes(lake, seaweedfs, postgres):
    warehouse = seaweedfs.location()
    lake.configure(
        {
            "catalog": postgres.new_database(),
            "warehouse": warehouse,
            "storage": seaweedfs.settings,
        }
    )
    lake.sql(
        "CREATE TABLE t (a INT) TBLPROPERTIES ('bergy.gc.grace-ms' = '0');"
        "INSERT INTO t VALUES (1); CREATE TAG held"
    )
    old = lake.value("SELECT file_path FROM t.files")
    lake.sql("INSERT OVERWRITE t VALUES (2)")
    assert lake.records(EXPIRE)[0]["deleted_data_files_count"] == 0

    name_statistics(lake, old.replace("s3://", "s3a://"))
    lake.sql("DROP TAG held")
    assert (old,) not in lake.sql(ORPHANS.format(", dry_run => true"))

    current = lake.value("SELECT file_path FROM t.files")
    name_statistics(lake, current)
    assert (old,) in lake.sql(ORPHANS.format(", dry_run => true"))
    counts = lake.records(EXPIRE)[0]
    # Old metadata names it as both.
    assert counts["deleted_data_files_count"] + counts["deleted_statistics_files_count"] == 1
    assert lake.sql(ORPHANS.format("")) == []
    assert lake.sql("FROM t") == [(2,)]
