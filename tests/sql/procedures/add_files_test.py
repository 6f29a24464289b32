"""add_files, on files that PyArrow wrote."""

import datetime
import subprocess
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.table import StaticTable


@pytest.fixture
def source(tmp_path):
    return tmp_path / "source"


def write(path, table, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(table), path, **options)


def add(source, more=""):
    return f"CALL system.add_files('t', 'parquet.`{source}`'{more})"


def execute(source, more=""):
    return f"ALTER TABLE t EXECUTE add_files(location => '{source}', format => 'PARQUET'{more})"


def planned(lake, where):
    output = lake.run("plan", lake.metadata_file("t"), "--where", where, "--format", "jsonl")
    return len(output.stdout.splitlines())


def test_hive_folders_become_partitions(lake, source):
    places = ["a/b=c+d é", "eu", None]
    days = [datetime.date(1969, 12, 31), datetime.date(2024, 1, 31)]
    rows = [
        {"id": i, "s": {"tags": ["x", None], "m": [("k", i)]}, "place": places[i % 3], "day": day}
        for i, day in enumerate(days * 6)
    ]
    nested = pa.struct({"tags": pa.list_(pa.string()), "m": pa.map_(pa.string(), pa.int64())})
    schema = pa.schema({"id": pa.int32(), "s": nested, "place": pa.string(), "day": pa.date32()})
    pq.write_to_dataset(pa.Table.from_pylist(rows, schema), source, partition_cols=["place", "day"])
    (source / "_SUCCESS").touch()
    (source / "place=eu/.part.crc").touch()
    write(source / "_temporary/0/part.parquet", {"id": [99]})
    lake.sql(
        "CREATE TABLE t (day DATE, id BIGINT NOT NULL, place STRING, note STRING,"
        " s STRUCT<m: MAP<STRING, BIGINT>, tags: ARRAY<STRING>>) PARTITIONED BY (day, place)"
    )
    assert lake.records(add(source)) == [{"added_files_count": 6, "changed_partition_count": 6}]
    assert lake.files("*.parquet") == []
    assert (planned(lake, "place IS NULL"), planned(lake, "id > 10")) == (2, 1)

    scan = StaticTable.from_metadata(lake.metadata_file("t")).scan(row_filter="id >= 2")
    assert scan.to_arrow().sort_by("id").to_pylist() == [row | {"note": None} for row in rows[2:]]
    lake.sql("ALTER TABLE t RENAME COLUMN id TO n")
    assert lake.sql("SELECT n, s.m['k'], s.tags, place, day, note FROM t ORDER BY n") == [
        (r["id"], r["id"], ["x", None], r["place"], str(r["day"]), None) for r in rows
    ]
    lake.run("check")


def test_a_filter_compares_values_and_not_text(lake, source):
    for month in ("01", "02", "10"):
        write(source / f"Month={month}/at=2024-01-01 08%3A30%3A00/0", {"id": [int(month)]})
    lake.sql("CREATE TABLE t (id BIGINT, month INT, at TIMESTAMP) PARTITIONED BY (month, at)")
    assert lake.sql(add(source, ", map('month', '1'), parallelism => 1")) == [(1, 1)]
    assert lake.sql("SELECT * FROM t") == [(1, 1, "2024-01-01T08:30:00.000000")]
    assert "matches the filter" in lake.error(add(source, ", map('month', '3')"))
    assert '"id" is not among' in lake.error(add(source, ", map('id', '2')"))


def test_bounds_are_in_the_tables_terms(lake, source):
    columns = {
        "ms": ("TIMESTAMP", pa.array([-1, 5], pa.timestamp("ms"))),
        "ns": ("TIMESTAMPTZ", pa.array([-1, 5999], pa.timestamp("ns"))),
        "clock": ("TIME", pa.array([1, 2], pa.time32("ms"))),
        "wide": ("DOUBLE", pa.array([1.5, -2.5], pa.float32())),
        "price": ("DECIMAL(20, 2)", pa.array([Decimal("-1.28"), Decimal(3)], pa.decimal128(5, 2))),
        "text": ("STRING", pa.array([b"a", "é".encode()])),
        "unsigned": ("BIGINT", pa.array([1, 2**32 - 1], pa.uint32())),
        "void": ("INT", pa.nulls(2)),
    }
    write(source / "0", {name: values for name, (_, values) in columns.items()}, row_group_size=1)
    definitions = ", ".join(f"{name} {kind}" for name, (kind, _) in columns.items())
    lake.sql(f"CREATE TABLE t ({definitions}); {add(source)}")
    ranges = ", ".join(f'[min("{name}"), max("{name}")] AS "{name}"' for name in columns)
    [expected] = lake.records(f"SELECT {ranges} FROM t")
    assert expected["unsigned"] == [1, 2**32 - 1]
    metrics = lake.value("SELECT readable_metrics FROM t.files")
    bounds = {name: [m["lower_bound"], m["upper_bound"]] for name, m in metrics.items()}
    assert bounds == expected | {"unsigned": [None, None]}


def test_int96_and_nan_are_never_pruned_away(lake, source):
    table = {"ts": pa.array([-5, 7], pa.timestamp("us")), "f": [1.0, float("nan")]}
    write(source / "0", table, use_deprecated_int96_timestamps=True)
    lake.sql(f"CREATE TABLE t (ts TIMESTAMPTZ, f DOUBLE); {add(source)}")
    assert lake.value("SELECT count(*) FROM t WHERE ts < TIMESTAMPTZ '1970-01-01'") == 1
    assert lake.value("SELECT count(*) FROM t WHERE f > 5") == 1


def test_a_file_is_added_twice_only_on_request(lake, source):
    write(source / "a", {"id": [1]})
    lake.sql(f"CREATE TABLE t (id BIGINT); {add(source / 'a')}")
    write(source / "b", {"id": [10]})
    assert 'source/a" already' in lake.error(add(f"file:{source}/../source/"))
    assert 'source/a" already' in lake.error(execute(source))
    total = "; SELECT sum(id)::INT FROM t"
    assert lake.value(execute(source, ", duplicate_file => 'skip'") + total) == 11
    assert lake.value(execute(source, ", duplicate_file => 'skip'") + total) == 11
    assert lake.value("SELECT count(*) FROM t.snapshots") == 2
    assert lake.value(execute(source, ", duplicate_file => 'add'") + total) == 22
    assert lake.sql(add(source, ", check_duplicate_files => false") + total) == [(2, 1), (33,)]


def test_racing_calls_add_the_files_once(lake, source):
    for i in range(100):
        write(source / str(i), {"id": [i]})
    lake.sql("CREATE TABLE t (id BIGINT)")
    command = lake.command("sql", add(source))
    racers = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(4)]
    assert sorted(racer.wait() for racer in racers) == [0, 1, 1, 1]
    assert lake.value("SELECT count(*) FROM t") == 100
    assert len(lake.files("*.avro")) == 2


def test_trino_chooses_what_to_do_with_subfolders(lake, source):
    write(source / "a", {"id": [1]})
    write(source / "more/b", {"id": [2]})
    lake.sql("CREATE TABLE t (id BIGINT)")
    assert '"more" is not a partition' in lake.error(execute(source))
    ids = "; SELECT id FROM t ORDER BY id"
    assert lake.sql(execute(source, ", recursive_directory => 'false'") + ids) == [(1,)]
    both = ", recursive_directory => 'TRUE', duplicate_file => 'skip'"
    assert lake.sql(execute(source, both) + ids) == [(1,), (2,)]


def test_a_file_that_does_not_fit_adds_nothing(lake, source):
    lake.sql(
        "CREATE TABLE t (id INT NOT NULL, price DECIMAL(5, 2), key UUID, p INT NOT NULL)"
        " PARTITIONED BY (p)"
    )
    before = lake.files()
    one = {"id": pa.array([1], pa.int32())}
    write(source / "p=1/good", one)
    numbered = pa.schema([pa.field("id", pa.int32(), metadata={"PARQUET:field_id": "4"})])
    for folder, table, cause in [
        ("p=1", {"id": [1]}, '"id" is stored as another type than int'),
        ("p=1", {"id": [datetime.date(2024, 1, 1)]}, "another type than int"),
        ("p=1", one | {"price": [Decimal("1234.56")]}, "another type than decimal(5, 2)"),
        ("p=1", one | {"key": pa.array([b"12"], pa.binary(2))}, "another type than uuid"),
        ("p=1", one | {"PRICE": [1]}, 'no field "PRICE"; did you mean "price"?'),
        ("p=1", {"id": pa.array([1, None], pa.int32())}, '"id" is required, but has nulls'),
        ("p=1", {"price": [Decimal("1.00")]}, 'lacks the required field "id"'),
        ("p=1", pa.table(one, numbered), "field id 4 in the file, but 1 in the table"),
        ("p=2", one | {"p": one["id"]}, "other values in the file"),
        ("p=x", one, '"x" is not a value of type int'),
        ("p=__HIVE_DEFAULT_PARTITION__", one, '"p" is required, but has nulls'),
        ("p=1/q=2", one, "PARTITIONED BY (p, q)"),
        (".", one, "no folder KEY=VALUE"),
    ]:
        write(source / folder / "bad", table)
        message = lake.error(add(source))
        assert cause in message and '/bad"' in message
        (source / folder / "bad").unlink()
    (source / "p=1/cut").write_bytes((source / "p=1/good").read_bytes()[:-1])
    assert '/cut"' in lake.error(add(source))
    assert lake.files() == before and (source / "p=1/good").exists()


def test_a_mapping_that_no_scan_could_use_is_refused(lake):
    lake.sql("CREATE TABLE t AS SELECT 1 AS id")
    statement = "ALTER TABLE t SET TBLPROPERTIES ('schema.name-mapping.default' = '[1]')"
    assert "an array of field mappings" in lake.error(statement)
    assert lake.sql("FROM t") == [(1,)]


def test_a_name_stays_with_the_column_that_had_it(lake, source):
    write(source / "a", {"id": [1], "v": [2]})
    write(source / "b", {"id": [3], "v": [4]})
    lake.sql(
        f"CREATE TABLE t (id BIGINT, v BIGINT); {add(source / 'a')};"
        "ALTER TABLE t DROP COLUMN v; ALTER TABLE t ADD COLUMN v BIGINT"
    )
    assert "schema.name-mapping.default" in lake.error(add(source / "b"))
    assert lake.sql("SELECT * FROM t") == [(1, None)]


def test_no_file_is_added_from_a_location_that_the_lake_created(lake, source, tmp_path):
    lake.sql(f"CREATE TABLE t (id BIGINT); CREATE TABLE u (id BIGINT) LOCATION '{source}'")
    write(source / "new/a", {"id": [1]})
    (tmp_path / "link").symlink_to(source)
    for path in (source / "new", tmp_path / "link/new/a", tmp_path):
        assert "that this lake created" in lake.error(add(path))
    assert "dropped" in lake.error(f"DROP TABLE u; {add(source / 'new')}")


def test_bad_arguments_are_refused_by_name(lake, source):
    lake.sql("CREATE TABLE t (id BIGINT)")
    for call, cause in [
        (add(source), "found no file"),
        (add(source, ", parallelism => 0"), "parallelism"),
        (add(source).replace("parquet.", "`orc`."), 'not "orc"'),
        ("CALL add_files('t', 'hive.events')", "must name files"),
        (execute(""), "empty"),
        (execute(source, ", duplicate_file => 'maybe'"), "'fail', 'skip' or 'add'"),
    ]:
        assert cause in lake.error(call)
