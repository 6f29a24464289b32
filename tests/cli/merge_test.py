def test_merge_takes_a_dry_run_a_target_and_sides(lake):
    lake.sql("CREATE TABLE t AS SELECT 1 a; CREATE TABLE u AS FROM t; CREATE BRANCH b")
    lake.sql("UPDATE t SET a = 2; UPDATE u SET a = 2", "--ref", "b")
    lake.sql("UPDATE t SET a = 3; UPDATE u SET a = 3; CREATE BRANCH c")
    files = lake.files()

    assert 'table "default.' in lake.run("merge", "b", status=1).stderr
    listed = lake.run("merge", "b", "--dry-run", "--format", "csv").stdout
    assert listed.count(",table,conflict,") == 2
    lake.run("merge", "b", "--take", "both", status=2)
    assert lake.files() == files

    lake.run("merge", "b", "--take-source", "t", "--take", "target")
    assert lake.sql("FROM t; FROM u") == [(2,), (3,)]
    lake.run("merge", "b", "--ref", "c", "--take-target", "default.t", "--take-source", "u")
    assert lake.sql("FROM t; FROM u", "--ref", "c") == [(3,), (2,)]
    lake.run("check")
