"""The system tables that measure tables, checked against the files on disk."""

import shutil
from collections import Counter

FILL = """
CREATE SCHEMA sales;
CREATE TABLE sales."a.b" (id BIGINT, note STRING) TBLPROPERTIES ('format-version' = '3');
INSERT INTO sales."a.b" SELECT i, md5(i::STRING) FROM range(5000) r(i);
DELETE FROM sales."a.b" WHERE id % 10 = 0;
CREATE TABLE t AS SELECT 1 AS id;
INSERT OVERWRITE t VALUES (2);
CREATE TABLE a_clone CLONE t;
CREATE TABLE empty (id INT);
"""


def kind_of(path):
    if path.name.endswith(".json"):
        return "metadata"
    if path.suffix == ".avro":
        return "manifest list" if path.name.startswith("snap-") else "manifest"
    return "deletes" if path.suffix == ".puffin" else "data"


def size_class(size):
    return next(4096 * 4**n for n in range(20) if size < 4096 * 4**n)


def test_storage_counts_each_file_on_disk_once(lake):
    lake.sql(FILL)
    files, sizes = Counter(), Counter()
    for path in lake.files():
        group = (kind_of(path), size_class(path.stat().st_size))
        files[group] += 1
        sizes[group] += path.stat().st_size
    rows = lake.sql(
        "SELECT kind, size_under, sum(files)::BIGINT, sum(bytes)::BIGINT FROM system.storage "
        "GROUP BY ALL"
    )
    assert sorted(rows) == sorted((*group, files[group], sizes[group]) for group in files)


def test_storage_says_whose_a_file_is_when_it_came_and_whether_it_is_current(lake):
    lake.sql(FILL)
    first, second = (
        time for (time,) in lake.sql("SELECT committed_at FROM t.snapshots ORDER BY 1")
    )
    assert lake.sql(
        "SELECT name_parts, is_current, added_at FROM system.storage "
        "WHERE kind = 'data' AND name_parts[1] = 'default' ORDER BY added_at"
    ) == [(["default", "t"], False, first), (["default", "t"], True, second)]


def test_tables_gives_the_totals_of_the_current_snapshot(lake):
    lake.sql(FILL)
    size = lake.value('SELECT sum(file_size_in_bytes)::BIGINT FROM sales."a.b".data_files')
    vector = lake.value('SELECT content_size_in_bytes FROM sales."a.b".delete_files')
    assert lake.sql(
        "SELECT name_parts, format_version, snapshots, record_count, data_files, delete_files, "
        "file_bytes FROM system.tables WHERE name_parts[2] IN ('a.b', 'empty') ORDER BY 1"
    ) == [
        (["default", "empty"], 2, 0, 0, 0, 0, 0),
        (["sales", "a.b"], 3, 2, 5000, 1, 1, size + vector),
    ]


def test_a_damaged_table_does_not_hide_the_others(lake):
    lake.sql(FILL)
    for path in lake.files("*.json"):
        if "sales" in path.parts:
            path.unlink()
    for table in ("tables", "storage", "advice"):
        [(name, error)] = lake.sql(f"SELECT table_name, error FROM system.{table} WHERE error > ''")
        assert name == "sales.a.b"
        assert "does not exist" in error
    assert lake.value("SELECT count(DISTINCT table_name) FROM system.storage WHERE files > 0") == 3


def test_a_user_gets_figures_only_of_tables_that_they_may_read_whole(lake):
    lake.sql(FILL)
    lake.sql("""
        CREATE USER ann; GRANT SELECT ON t TO ann; GRANT INSERT ON empty TO ann;
        GRANT SELECT ON sales."a.b" TO ann; ALTER TABLE sales."a.b" SET ROW FILTER (id < 5);
        CREATE STREAM hidden ON TABLE t;
    """)
    as_ann = ("--user", "ann")
    assert lake.sql("SELECT table_name, record_count FROM system.tables ORDER BY 1", *as_ann) == [
        ("default.empty", None),
        ("default.t", 1),
        ("sales.a.b", None),
    ]
    assert lake.sql("SELECT DISTINCT table_name FROM system.storage", *as_ann) == [("default.t",)]
    assert lake.sql("FROM system.streams", *as_ann) == []
    assert "denied" in lake.error("FROM system.warehouse", *as_ann)
    assert "denied" in lake.error('FROM sales."a.b".advice', *as_ann)


def test_the_warehouse_has_the_room_of_its_file_system_even_before_it_exists(lake, tmp_path):
    [(name, location, capacity, free)] = lake.sql("FROM system.warehouse")
    assert (name, location) == ("lakehouse", f"file://{lake.path}/warehouse")
    assert capacity == shutil.disk_usage(tmp_path).total
    assert 0 < free <= capacity
    remote = lake.sql("FROM system.warehouse", "--warehouse", "s3://bucket/lake")
    assert remote == [("lakehouse", "s3://bucket/lake", None, None)]
