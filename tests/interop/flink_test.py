"""Flink and Bergy read each other's tables."""

import pytest
from interop.harness.tables import delete_kinds, in_order, rows

BATCH = {"execution.runtime-mode": "batch"}


@pytest.mark.parametrize(("version", "by_position"), [(2, "position"), (3, "vector")])
def test_we_read_a_streaming_jobs_upserts(lake, flink, warehouse, version, by_position):
    """Flink deletes a row of the same commit by position, and an earlier one by its key."""
    flink.sql(
        warehouse.catalog,
        f"""CREATE TABLE db.t
            (id INT, part STRING, note STRING, PRIMARY KEY (id, part) NOT ENFORCED)
            PARTITIONED BY (part)
            WITH ('format-version' = '{version}', 'write.upsert.enabled' = 'true')""",
        """INSERT INTO db.t
           VALUES (1, 'a', 'old'), (2, 'a', 'old'), (1, 'b', 'old'), (2, 'a', 'same')""",
        "INSERT INTO db.t VALUES (1, 'a', 'later'), (3, 'b', 'new')",
    )
    warehouse.register(lake, "t")
    assert delete_kinds(lake, "t") == {"equality", by_position}
    assert lake.sql("SELECT * FROM t ORDER BY id, part") == [
        (1, "a", "later"),
        (1, "b", "old"),
        (2, "a", "same"),
        (3, "b", "new"),
    ]


def test_flink_reads_ours(lake, flink, warehouse):
    lake.sql("""CREATE TABLE t (id BIGINT, name STRING, born DATE) PARTITIONED BY (years(born));
                INSERT INTO t SELECT i, nullif('Ü' || i, 'Ü3'), DATE '1969-01-01' + (i * 99)::INT
                FROM range(9) r(i)""")
    warehouse.show(lake, "t")
    theirs = flink.sql(warehouse.catalog, "SELECT * FROM db.t", settings=BATCH)
    assert len(theirs) == 9
    assert in_order(theirs) == rows(lake, "t")
