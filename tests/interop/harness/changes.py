"""Row changes in SQL that Bergy, Spark and DuckDB all take. A plain DuckDB table is the model."""

import duckdb
from interop.harness.tables import in_order

COLUMNS = "id BIGINT, part INT, note STRING"

# Later statements hit files that have deletes already, and rows that were rewritten.
CHANGES = [
    "INSERT INTO t SELECT id, nullif(id % 4, 3), concat('n', id) FROM range(60) r(id)",
    "DELETE FROM t WHERE id % 7 = 0",
    "UPDATE t SET note = NULL WHERE id % 5 = 1",
    "DELETE FROM t WHERE id IN (2, 3, 6, 59)",
    "UPDATE t SET part = 9, note = 'moved' WHERE id BETWEEN 10 AND 17",
    """MERGE INTO t USING (SELECT id * 4 AS k FROM range(20) r(id)) s ON t.id = s.k
       WHEN MATCHED AND s.k < 20 THEN DELETE
       WHEN MATCHED THEN UPDATE SET note = concat('m', s.k)
       WHEN NOT MATCHED THEN INSERT (id, part, note) VALUES (s.k, 2, 'new')""",
    "DELETE FROM t WHERE part = 1",
]

# Format version, write mode, and the kinds of delete file that these leave.
MODES = [
    (2, "merge-on-read", {"position"}),
    (3, "merge-on-read", {"vector"}),
    (2, "copy-on-write", set()),
    (3, "copy-on-write", set()),
]
MODE_IDS = [f"v{version}-{mode}" for version, mode, _ in MODES]


def create_table(version, mode, partitioning="part"):
    modes = "".join(f", 'write.{kind}.mode' = '{mode}'" for kind in ("delete", "update", "merge"))
    return f"""CREATE TABLE t ({COLUMNS}) USING iceberg
               {f"PARTITIONED BY ({partitioning})" if partitioning else ""}
               TBLPROPERTIES ('format-version' = '{version}'{modes})"""


def states(statements=CHANGES):
    """The rows after each statement."""
    with duckdb.connect() as model:
        model.execute(f"CREATE TABLE t ({COLUMNS})")
        return [
            in_order(model.sql(f"{statement}; FROM t").to_arrow_table().to_pylist())
            for statement in statements
        ]
