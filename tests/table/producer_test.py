from concurrent.futures import ThreadPoolExecutor


def test_racing_appends_keep_every_row_and_no_spare_file(lake):
    lake.sql("CREATE TABLE t (n INT)")
    scripts = [
        "".join(f"INSERT INTO t VALUES ({n});" for n in range(first, 24, 4)) for first in range(4)
    ]
    with ThreadPoolExecutor(len(scripts)) as pool:
        list(pool.map(lake.sql, scripts))
    assert lake.sql("SELECT n FROM t ORDER BY n") == [(n,) for n in range(24)]
    assert len(lake.files("snap-*.avro")) == len(lake.files("*-m0.avro")) == 24
    lake.run("check")
