"""`bergy maintain`, and `system.table_health`, which says the same."""

import json

EAGER = "'history.expire.max-snapshot-age-ms' = '0', 'bergy.gc.grace-ms' = '0'"


def fragment(lake, table, properties=EAGER):
    lake.sql(
        f"CREATE TABLE {table} (a INT) TBLPROPERTIES ({properties});"
        + "".join(f"INSERT INTO {table} VALUES ({i}), ({i + 100});" for i in range(6))
    )


def maintain(lake, *words, status=0):
    output = lake.run("maintain", "--format", "jsonl", *words, status=status).stdout
    return [json.loads(line) for line in output.splitlines()]


def test_it_does_what_is_needed_and_then_nothing(lake):
    table = '"it\'s a.b"'
    fragment(lake, table)
    lake.sql(f"DELETE FROM {table} WHERE a < 3")
    [health] = lake.records("FROM system.table_health")
    assert (health["small_files"], health["deleted_rows"], health["delete_share"]) == (6, 3, 0.25)
    assert (health["snapshots"], health["expirable_snapshots"]) == (7, 6)
    assert health["reclaimable_bytes"] > 0
    assert health["advice"].startswith("rewrite_data_files: 6 of 6 data files")

    files = lake.files()
    planned = maintain(lake, "--dry-run")
    assert (planned[0]["step"], planned[0]["outcome"]) == ("rewrite_data_files", None)
    assert lake.files() == files

    steps = maintain(lake, table)
    assert {"rewrite_data_files", "expire_snapshots"} < {step["step"] for step in steps}
    assert all(step["reason"] and step["outcome"] for step in steps)
    assert len(lake.files("*.parquet")) == 1
    assert lake.sql(f"SELECT count(*), sum(a) FROM {table}") == [(9, 627)]
    assert maintain(lake) == []
    assert lake.sql("SELECT reclaimable_bytes, advice, error FROM system.table_health") == [
        (0, None, None)
    ]
    lake.run("check")


def test_the_longest_retention_and_gc_enabled_keep_snapshots(lake):
    fragment(lake, "scheduled")
    fragment(lake, "plain", "'bergy.gc.grace-ms' = '0'")
    fragment(lake, "guarded", EAGER + ", 'gc.enabled' = 'false'")
    lake.sql("CREATE MAINTENANCE SCHEDULE n ON TABLE scheduled CRON '@daily'")
    files = lake.files()
    maintain(lake)
    assert set(files) < set(lake.files()), "old metadata files stay for the retention too"
    assert lake.sql("SELECT data_files, snapshots > 6 FROM system.table_health") == [(1, True)] * 3
    assert len(lake.files("*.parquet")) == 21


def test_a_dropped_table_stays_for_undrop(lake):
    fragment(lake, "t")
    lake.sql("DROP TABLE t")
    maintain(lake)
    assert lake.sql("UNDROP TABLE t; SELECT count(*), sum(a) FROM t") == [(12, 630)]


def test_a_damaged_table_fails_alone(lake):
    fragment(lake, "damaged")
    lake.files("*.parquet")[0].write_bytes(b"not Parquet")
    fragment(lake, "sound")
    steps = maintain(lake, status=1)
    assert steps[0]["table"] == "default.damaged"
    assert steps[0]["outcome"].startswith("failed: ")
    assert lake.value("SELECT count(*) FROM sound.data_files") == 1
    assert 'did you mean "sound"' in lake.run("maintain", "sonud", status=1).stderr
