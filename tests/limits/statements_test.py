"""Statements past the limits on names and nesting, under a cap."""

import pytest
from support.foreign import ForeignTable, column

COLUMNS = [f"c{i}" for i in range(17)]
STATEMENTS = {
    "more than 32 parts": "CREATE SCHEMA " + ".".join(["s"] * 33),
    "longer than 1024 bytes": f"CREATE TABLE {'t' * 1025} (a INT)",
    "at most 255 characters": "CREATE BRANCH " + "b" * 256,
    "more than 100 deep": f"CREATE TABLE t (a {'ARRAY<' * 100_000}INT{'>' * 100_000})",
    "more than 500 deep": f"SELECT {'(' * 100_000}1{')' * 100_000}",
    "at most 16 columns": f"CREATE TABLE t ({' INT, '.join(COLUMNS)} INT);"
    f"CALL rewrite_data_files('t', sort_order => 'zorder({', '.join(COLUMNS)})')",
    "more than 64 deep": "CREATE VIEW v0 AS SELECT 1 AS a;"
    + "".join(f"CREATE VIEW v{i + 1} AS FROM v{i};" for i in range(64))
    + "FROM v64",
}


@pytest.mark.parametrize("cause", STATEMENTS)
def test_a_statement_is_refused(lake, cause):
    assert cause in lake.error(STATEMENTS[cause])


@pytest.mark.parametrize("sql", ["ALTER TABLE t ADD COLUMN b INT FIRST", "REPLACE TABLE t (b INT)"])
def test_a_table_with_no_field_id_left(lake, tmp_path, sql):
    table = ForeignTable(tmp_path / "t", [column(1, "a", "long")])
    table.metadata["last-column-id"] = 2**31 - 1
    lake.sql(f"CALL system.register_table('t', '{table.commit()}')")
    assert "used up its field ids" in lake.error(sql)
