"""The change feed and streams, on a table that Spark and Flink change through our catalog."""

import json
from collections import Counter

import pytest
from interop.harness.tables import snapshots

COLUMNS = "id, part, note"


def counted(records):
    return Counter(json.dumps([record[name] for name in COLUMNS.split(", ")]) for record in records)


def changes(lake, source, *kinds):
    listed = ", ".join(f"'{kind}'" for kind in kinds)
    return counted(lake.records(f"SELECT {COLUMNS} FROM {source} AND _change_type IN ({listed})"))


@pytest.mark.parametrize("version", [2, 3])
def test_the_feed_is_the_difference_of_sparks_reads(lake, server, spark, flink, version):
    catalog = {"type": "rest", "uri": server.url}
    lake.sql(f"""
        CREATE SCHEMA db;
        CREATE TABLE db.t (id INT NOT NULL, part INT NOT NULL, note STRING) PARTITIONED BY (part)
        TBLPROPERTIES ('format-version' = '{version}', 'write.upsert.enabled' = 'true',
                       'write.delete.mode' = 'merge-on-read',
                       'write.update.mode' = 'copy-on-write');
        ALTER TABLE db.t SET IDENTIFIER FIELDS id, part""")
    spark.sql(catalog, "INSERT INTO db.t SELECT id, id % 2, concat('n', id) FROM range(20)")
    lake.sql("CREATE STREAM db.s ON TABLE db.t")
    flink.sql(catalog, "INSERT INTO db.t VALUES (1, 1, 'x'), (30, 0, 'y'), (30, 0, 'z')")
    spark.sql(
        catalog,
        "DELETE FROM db.t WHERE id IN (1, 4, 5)",
        "UPDATE db.t SET note = NULL WHERE id = 7",
        "CALL system.rewrite_data_files('db.t', options => map('rewrite-all', 'true'))",
        "DELETE FROM db.t WHERE id = 8",
    )
    flink.sql(catalog, "INSERT INTO db.t VALUES (2, 0, 'n2'), (8, 0, 'back'), (9, 1, 'w')")
    assert lake.value("SELECT count(*) FROM db.t.snapshots WHERE operation = 'replace'") == 1
    assert lake.value("SELECT count(*) FROM db.t.delete_files WHERE content = 2") > 0

    states = [Counter()]
    for snapshot in snapshots(lake, "db.t"):
        states.append(counted(spark.sql(catalog, f"SELECT * FROM db.t VERSION AS OF {snapshot}")))
        commit = f"db.t.changes WHERE snapshot_id = {snapshot}"
        assert changes(lake, commit, "INSERT") == states[-1] - states[-2]
        assert changes(lake, commit, "DELETE") == states[-2] - states[-1]
    assert changes(lake, "db.s WHERE true", "INSERT", "UPDATE_AFTER") == states[-1] - states[1]
    assert changes(lake, "db.s WHERE true", "DELETE", "UPDATE_BEFORE") == states[1] - states[-1]
