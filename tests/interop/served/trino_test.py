"""Trino and Bergy share tables through the server. Trino 434 has no format v3."""

import pytest
from interop.harness.changes import CHANGES, create_table, states
from interop.harness.tables import delete_kinds, in_order, rows, snapshots

# The steps of CHANGES that Trino takes, in its own spelling where that differs.
TRINOS_TURNS = {
    1: CHANGES[1],
    4: CHANGES[4],
    5: CHANGES[5]
    .replace("range(20)", "UNNEST(sequence(0, 19))")
    .replace("s.k)", "format('%d', k))"),
}
OUR_TABLE = create_table(2, "merge-on-read")
TRINOS_TABLE = (
    "CREATE TABLE t (id BIGINT, part INT, note VARCHAR) WITH (partitioning = ARRAY['part'])"
)


@pytest.mark.parametrize("creator", ["bergy", "trino"])
def test_trino_and_bergy_change_one_table_in_turn(lake, trino_sql, creator):
    if creator == "trino":
        trino_sql(TRINOS_TABLE)
    else:
        lake.sql(OUR_TABLE)
    for step, state in enumerate(states()):
        if step in TRINOS_TURNS:
            trino_sql(TRINOS_TURNS[step])
        else:
            lake.sql(CHANGES[step])
        assert in_order(trino_sql("SELECT * FROM t")) == rows(lake, "t") == state, CHANGES[step]
    assert delete_kinds(lake, "t") == {"position"}

    earlier = snapshots(lake, "t")[-3]
    assert in_order(trino_sql(f"SELECT * FROM t FOR VERSION AS OF {earlier}")) == states()[-3]
    trino_sql("ALTER TABLE t EXECUTE optimize")
    assert lake.sql("SELECT operation FROM t.snapshots ORDER BY committed_at")[-1] == ("replace",)
    assert rows(lake, "t") == states()[-1]


def test_trino_creates_evolves_renames_and_drops(lake, trino_sql):
    trino_sql(
        "CREATE SCHEMA sales",
        "CREATE TABLE sales.t AS SELECT 1 AS id",
        "ALTER TABLE sales.t ADD COLUMN note VARCHAR",
        "INSERT INTO sales.t VALUES (2, 'trino')",
        "ALTER TABLE sales.t RENAME TO sales.u",
    )
    lake.sql("ALTER TABLE sales.u RENAME COLUMN id TO n; INSERT INTO sales.u VALUES (3, 'bergy')")
    expected = [{"n": 1, "note": None}, {"n": 2, "note": "trino"}, {"n": 3, "note": "bergy"}]
    assert in_order(trino_sql("SELECT * FROM sales.u")) == rows(lake, "sales.u") == expected
    assert trino_sql("SHOW TABLES FROM sales") == [{"Table": "u"}]

    # Trino's statistics outlast our commits.
    statistics = trino_sql("SHOW STATS FOR sales.u")
    assert statistics[0]["distinct_values_count"] == 2

    trino_sql("DROP TABLE sales.u", "DROP SCHEMA sales")
    assert lake.sql("SHOW SCHEMAS") == [("default",)]
