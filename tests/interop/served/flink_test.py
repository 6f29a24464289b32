"""A Flink streaming job upserts through the server."""

import pytest
from interop.harness.tables import delete_kinds, in_order, rows, snapshots

KEYS = 40


def upsert_stream(flink_sql, start, end):
    """Event n sets the key n % KEYS to n. The job commits at each checkpoint."""
    flink_sql(
        f"""CREATE TEMPORARY TABLE events (n INT) WITH (
                'connector' = 'datagen', 'rows-per-second' = '200', 'fields.n.kind' = 'sequence',
                'fields.n.start' = '{start}', 'fields.n.end' = '{end - 1}')""",
        f"INSERT INTO t SELECT MOD(n, {KEYS}), MOD(n, 2), n FROM events",
        settings={"execution.checkpointing.interval": "200 ms"},
    )


def latest(events):
    return in_order({"id": n % KEYS, "part": n % 2, "n": n} for n in events)


@pytest.mark.parametrize(("version", "by_position"), [(2, "position"), (3, "vector")])
def test_bergy_reads_and_changes_a_streams_upserts(lake, flink_sql, version, by_position):
    flink_sql(f"""CREATE TABLE t (id INT, part INT, n INT, PRIMARY KEY (id, part) NOT ENFORCED)
                  PARTITIONED BY (part)
                  WITH ('format-version' = '{version}', 'write.upsert.enabled' = 'true')""")
    upsert_stream(flink_sql, 0, 800)
    assert rows(lake, "t") == latest(range(760, 800))
    assert delete_kinds(lake, "t") == {"equality", by_position}

    # Each checkpoint is a snapshot, which holds the latest events up to it.
    checkpoints = [rows(lake, "t", snapshot) for snapshot in snapshots(lake, "t")]
    assert len(checkpoints) > 1
    for state in filter(None, checkpoints):
        end = max(row["n"] for row in state) + 1
        assert state == latest(range(end)[-KEYS:])

    # The next job replaces rows that Bergy wrote, and brings back keys that it deleted.
    lake.sql("DELETE FROM t WHERE id % 3 = 0; UPDATE t SET n = n - 400")
    upsert_stream(flink_sql, 800, 820)
    kept = [n for n in range(380, 400) if n % KEYS % 3]
    theirs = flink_sql("SELECT * FROM t", settings={"execution.runtime-mode": "batch"})
    assert in_order(theirs) == rows(lake, "t") == latest([*kept, *range(800, 820)])
