"""A replica that only a stream feeds equals its source, whatever befalls source and consumers."""

import random
import subprocess
import time

import pytest
from support.lake import TIMEOUT_S

ROUNDS = 4
COPY_ON_WRITE = ", ".join(
    f"'write.{kind}.mode' = 'copy-on-write'" for kind in ("delete", "update", "merge")
)
TABLES = {
    "v2": "'format-version' = '2'",
    "v2-equality": "'format-version' = '2', 'bergy.delete.equality' = 'true'",
    "v3": "'format-version' = '3'",
    "v3-copy-on-write": f"'format-version' = '3', {COPY_ON_WRITE}",
}

# The ledger only sums, so it shows a change that came twice even where the replica would hide it.
CONSUME = """
    BEGIN;
    DELETE FROM replica WHERE k IN
        (SELECT k FROM s WHERE _change_type IN ('DELETE', 'UPDATE_BEFORE'));
    INSERT INTO replica SELECT k, p, v FROM s WHERE _change_type IN ('INSERT', 'UPDATE_AFTER');
    INSERT INTO ledger SELECT k, p, v, if(_change_type IN ('INSERT', 'UPDATE_AFTER'), 1, -1) FROM s;
    COMMIT;
"""
DIFFERENCES = """
    (FROM t EXCEPT ALL FROM replica) UNION ALL (FROM replica EXCEPT ALL FROM t);
    SELECT k, p, v FROM (FROM ledger UNION ALL SELECT *, -1 FROM t)
    GROUP BY ALL HAVING sum(sign) <> 0;
    FROM s;
"""


def random_write(rng, first_key):
    """A statement that keeps `k` unique, taking new keys from `first_key` on."""
    some = f"k % {rng.randint(2, 7)} = {rng.randint(0, 1)}"
    keys = ", ".join(str(rng.randrange(0, first_key, 20) + rng.randrange(8)) for _ in range(6))
    return rng.choice(
        [
            f"INSERT INTO t SELECT range, range % 3, NULL FROM range({first_key}, {first_key + 8})",
            f"DELETE FROM t WHERE {some}",
            f"DELETE FROM t WHERE k IN ({keys})",
            f"UPDATE t SET v = {rng.randrange(3)} WHERE {some}",
            f"UPDATE t SET p = (p + 1) % 3 WHERE {some}",
            f"""MERGE INTO t USING (SELECT DISTINCT unnest([{keys}]) AS k) n ON t.k = n.k
                WHEN MATCHED AND t.p = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET v = 7
                WHEN NOT MATCHED THEN INSERT VALUES (n.k, 1, 8)""",
            "INSERT OVERWRITE t FROM t",
        ]
    )


def random_rollback(rng):
    """It may also go forward again, to a snapshot that an earlier one left behind."""
    return f"""CALL system.set_current_snapshot('t', (
        SELECT snapshot_id FROM t.snapshots
        QUALIFY row_number() OVER (ORDER BY committed_at)
            = 1 + {rng.randrange(99)} % count(*) OVER ()
    ))"""


def consumer(lake):
    return subprocess.Popen(
        lake.command("sql", CONSUME), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )


def finish(process):
    _, errors = process.communicate(timeout=TIMEOUT_S)
    assert process.returncode in (0, -9) or "rolled back" in errors, errors


@pytest.mark.parametrize("name", TABLES)
def test_the_replica_equals_its_source(lake, name):
    rng = random.Random(name)
    lake.sql(f"""
        CREATE TABLE t (k INT NOT NULL, p INT, v INT) PARTITIONED BY (p)
        TBLPROPERTIES ({TABLES[name]});
        ALTER TABLE t SET IDENTIFIER FIELDS k;
        INSERT INTO t SELECT range, range % 3, range FROM range(20);
        CREATE TABLE replica (k INT, p INT, v INT);
        CREATE TABLE ledger (k INT, p INT, v INT, sign INT);
        CREATE STREAM s ON TABLE t SHOW_INITIAL_ROWS = TRUE""")
    for turn in range(ROUNDS):
        writes = [random_write(rng, 20 * (1 + 3 * turn + i)) for i in range(3)]
        if turn % 2:
            writes.insert(rng.randrange(4), random_rollback(rng))
        lake.sql(";".join(writes))
        rivals = [consumer(lake) for _ in range(rng.randint(1, 2))]
        if rng.random() < 0.6:
            # Each statement prints one line, so this kills it in a chosen one, or in its commit.
            for _ in range(rng.randint(1, 4)):
                rivals[0].stderr.readline()
            time.sleep(rng.random() / 100)
            rivals[0].kill()
        for rival in rivals:
            finish(rival)
        assert lake.sql(CONSUME + DIFFERENCES) == []
    assert lake.value("SELECT count(*) FROM ledger WHERE sign < 0") > 0
    lake.run("check")
