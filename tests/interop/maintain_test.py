"""`bergy maintain` on S3."""


def test_a_table_on_s3_is_compacted_and_its_old_files_go(lake, seaweedfs):
    lake.configure({"warehouse": seaweedfs.location(), "storage": seaweedfs.settings})
    lake.sql(
        "CREATE TABLE t (a INT) TBLPROPERTIES"
        " ('history.expire.max-snapshot-age-ms' = '0', 'bergy.gc.grace-ms' = '0');"
        "INSERT INTO t VALUES (1); CREATE TAG early;" + "INSERT INTO t VALUES (10);" * 5
    )
    assert "files removed" in lake.run("maintain", "--format", "csv").stdout
    assert lake.sql("SELECT ref FROM system.retained_files WHERE kind = 'data'") == [("early",)]
    assert lake.sql('SELECT sum(a) FROM t; SELECT sum(a) FROM "t@early"') == [(51,), (1,)]
    assert lake.sql("SELECT data_files, reclaimable_bytes FROM system.table_health") == [(1, 0)]
    lake.run("check")
