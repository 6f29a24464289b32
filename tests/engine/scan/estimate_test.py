"""Joins build their hash tables on the smaller side, however the tables are stored."""

import pyarrow as pa
import pytest
from support.foreign import EQUALITY, ForeignTable, column

FIELDS = [(1, "k", pa.int64()), (2, "v", pa.int64())]
ROWS = [{"k": i, "v": i * 1000} for i in range(2000)]


def register(lake, tmp_path, name, kind, rows):
    table = ForeignTable(tmp_path / name, [column(1, "k", "long"), column(2, "v", "long")])
    if kind == "avro":
        table.add_avro("data.avro", [(1, "k", "long"), (2, "v", "long")], rows)
    elif kind == "two schemas":
        table.add_parquet("data.parquet", FIELDS, rows[1:])
        table.add_parquet("other.parquet", [*FIELDS, (3, "dropped", pa.int64())], rows[:1])
    else:
        data = table.add_parquet("data.parquet", FIELDS, rows)
    if kind == "positions":
        table.add_vector("vector.puffin", data, [len(rows) - 1])
    if kind == "equality":
        keys = [{"k": len(rows) - 1}] * 10
        table.add_avro("keys.avro", [(1, "k", "long")], keys, content=EQUALITY, equality_ids=[1])
    lake.sql(f"CALL system.register_table('{name}', '{table.commit()}')")


def explain(lake, query):
    return [line for (line,) in lake.sql(f"EXPLAIN {query}")]


def builds_on_small(lake, query):
    """A plan draws the build side on the right. Each table's filter shows where it is."""
    plan = explain(lake, query)
    big, small = ([line.find(mark) for line in plan if mark in line] for mark in ("7771", "7772"))
    return max(big) < min(small)


BIG, SMALL = "(FROM big WHERE v <> 7771) b", "(FROM small WHERE v <> 7772) s"


@pytest.mark.parametrize(
    ("big", "small"),
    [
        ("parquet", "parquet"),
        ("parquet", "avro"),
        ("avro", "parquet"),
        ("positions", "avro"),
        ("two schemas", "parquet"),
        ("parquet", "two schemas"),
    ],
)
def test_the_smaller_table_is_built_in_either_order(lake, tmp_path, big, small):
    register(lake, tmp_path, "big", big, ROWS)
    register(lake, tmp_path, "small", small, ROWS[:20])
    for tables in f"{BIG} JOIN {SMALL}", f"{SMALL} JOIN {BIG}":
        assert builds_on_small(lake, f"SELECT count(*) FROM {tables} USING (k)")
    assert lake.value("SELECT count(*) FROM small FULL JOIN big USING (k)") == len(ROWS) - (
        big == "positions"
    )


def test_views_and_subqueries_have_counts_too(lake, tmp_path):
    register(lake, tmp_path, "big", "parquet", ROWS)
    register(lake, tmp_path, "small", "parquet", ROWS[:20])
    lake.sql(f"CREATE VIEW wide AS FROM {BIG}; CREATE VIEW narrow AS FROM {SMALL}")
    assert builds_on_small(lake, "SELECT count(*) FROM narrow JOIN wide USING (k)")
    assert builds_on_small(lake, "SELECT count(*) FROM narrow WHERE k IN (SELECT k FROM wide)")


def test_equality_deletes_are_built_and_not_the_data(lake, tmp_path):
    register(lake, tmp_path, "big", "equality", ROWS)
    [join] = [line for line in explain(lake, "FROM big") if "Join Type" in line]
    assert "Join Type: ANTI" in join


@pytest.mark.parametrize(("kind", "column"), [("parquet", "v"), ("two schemas", "c2")])
def test_filters_still_reach_the_files(lake, tmp_path, kind, column):
    register(lake, tmp_path, "big", kind, ROWS)
    plan = "\n".join(explain(lake, "SELECT k FROM big JOIN range(5) r(k) USING (k) WHERE v < 77"))
    assert f"Filters: {column} < 77" in plan
    assert "~2,000 rows" in "\n".join(explain(lake, "SELECT k FROM big, range(5)"))


def test_a_query_without_a_join_has_no_estimate(lake, tmp_path):
    register(lake, tmp_path, "big", "parquet", ROWS)
    assert "ESTIMATE" not in "\n".join(explain(lake, "SELECT sum(v) FROM big"))
