"""Counts and pruned queries leave deleted rows out."""

import pyarrow as pa
from support.foreign import EQUALITY, ForeignTable, column


def test_counts_and_filters_apply_deletes(lake, tmp_path):
    table = ForeignTable(tmp_path / "t", [column(1, "id", "long"), column(2, "k", "long")])
    fields = [(1, "id", pa.int64()), (2, "k", pa.int64())]
    data = table.add_parquet("data.parquet", fields, [{"id": i, "k": i % 3} for i in range(9)])
    table.add_vector("vector.puffin", data, [0, 1])
    table.add_parquet("keys.parquet", fields[1:], [{"k": 2}], content=EQUALITY, equality_ids=[2])
    lake.sql(f"CALL system.register_table('t', '{table.commit()}')")

    assert lake.value("SELECT count(*) FROM t") == 4
    assert lake.value("SELECT count(*) + 1 FROM (SELECT id FROM t)") == 5
    assert lake.sql("SELECT id FROM t WHERE id < 6 ORDER BY id") == [(3,), (4,)]
    [(line,), *_] = lake.sql("EXPLAIN SELECT count(*) FROM t")
    assert line.endswith("delete files 2 (0 skipped), columns 0 of 2, rows 9")
