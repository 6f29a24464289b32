"""In a join, files of one schema are read by name. That must give the rows that ids give."""

import pytest
from support import every_type

FLAT = [name for name in every_type.COLUMNS if name not in ("tags", "scores", "place")]


def joined(lake, columns="t.*", where="true"):
    query = f"SELECT {columns} FROM t {{}} WHERE {where} ORDER BY ALL"
    rows = lake.sql(query.format("JOIN range(1) r(one) ON one = 0"))
    assert rows == lake.sql(query.format(""))
    return rows


def is_read_by_name(lake):
    return "ESTIMATE" not in str(lake.sql("EXPLAIN SELECT t.* FROM t, range(2)"))


def test_each_primitive_type(lake):
    every_type.create(lake, FLAT)
    assert is_read_by_name(lake)
    assert len(joined(lake)) == 40


def test_a_nested_column_is_read_by_id(lake):
    every_type.create(lake, ["id", "place"])
    assert not is_read_by_name(lake)
    assert len(joined(lake)) == 40


def test_columns_that_were_swapped_widened_dropped_and_added(lake):
    lake.sql("""
        CREATE TABLE t (a INT, b INT, c INT) TBLPROPERTIES ('format-version' = '3');
        INSERT INTO t VALUES (1, 2, 3);
        ALTER TABLE t RENAME COLUMN a TO x;
        ALTER TABLE t RENAME COLUMN b TO a;
        ALTER TABLE t RENAME COLUMN x TO b;
        ALTER TABLE t ALTER COLUMN a TYPE BIGINT;
        ALTER TABLE t DROP COLUMN c;
        ALTER TABLE t ADD COLUMN c INT DEFAULT 7""")
    assert is_read_by_name(lake)
    assert joined(lake, "a * 2147483647, b, c") == [(4294967294, 1, 7)]
    lake.sql("INSERT INTO t (a, b, c) VALUES (5000000000, 20, 30)")
    assert joined(lake, "a, b") == [(2, 1), (5000000000, 20)]
    assert joined(lake, "c") == [(7,), (30,)]


@pytest.mark.parametrize("name", ["file_row_number", "FILE_INDEX", "filename", "file", "c1", "a.b"])
def test_a_column_may_have_any_name(lake, name):
    lake.sql(f"""
        CREATE TABLE t AS SELECT i AS id, 2 - i AS "{name}" FROM range(3) r(i);
        DELETE FROM t WHERE id = 0""")
    assert joined(lake) == [(1, 1), (2, 0)]


def test_statistics_hide_no_nan(lake):
    lake.sql("CREATE TABLE t AS FROM (VALUES (1, 1::DOUBLE), (2, 'nan'::DOUBLE)) v(id, f)")
    assert joined(lake, "id", "f > 5") == [(2,)]
    assert joined(lake, "isnan(max(f))") == [(True,)]


def test_statistics_count_no_deleted_row(lake):
    lake.sql("CREATE TABLE t AS FROM range(10) r(id); DELETE FROM t WHERE id IN (0, 9)")
    assert joined(lake, "count(*), min(id), max(id)") == [(8, 1, 8)]
