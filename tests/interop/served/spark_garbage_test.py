"""Spark's clean-up cannot take files that it does not see others need."""

import pytest
from interop.harness.peer import PeerError

EXPIRE = "CALL system.expire_snapshots('default.t', TIMESTAMP '2999-01-01 00:00:00', 1)"


def test_spark_cannot_expire_a_table_that_a_branch_shares(lake, spark_sql):
    lake.sql("CREATE TABLE t AS SELECT 1 AS id; CREATE BRANCH dev; INSERT OVERWRITE t VALUES (2)")
    files = lake.files()
    for call in EXPIRE, "CALL system.remove_orphan_files('default.t')", "DROP TABLE t PURGE":
        with pytest.raises(PeerError, match="GC is disabled"):
            spark_sql(call)
    assert lake.files() == files
    assert lake.sql('FROM "t@dev"') == [(1,)]

    lake.sql("DROP BRANCH dev")
    spark_sql("REFRESH TABLE t", EXPIRE)
    assert len(lake.files("*.parquet")) == 1
    assert lake.sql("FROM t") == [(2,)]
