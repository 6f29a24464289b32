"""The public API against PyArrow. shared_test.py runs these in a process of their own."""

import json
import math
import operator
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from support.foreign import EQUALITY, BareTable, ForeignTable, column
from support.library import CONFLICT, CORRUPT, EXISTS, INVALID, NOT_FOUND, Failure, Library

core = Library("libbergy.so")
full = Library("libbergy-sql.so")


class Connection:
    def __init__(self, lake):
        self.lake = full.new("lake_open", str(lake.path), None)
        self.handle = full.new("connection_open", self.lake, None)

    def sql(self, sql):
        return full.stream("connection_execute", self.handle, sql, None).read_all()

    def append(self, table, rows):
        return full.append(
            self.handle, table, rows.to_reader() if isinstance(rows, pa.Table) else rows
        )

    def read(self, name, filter=None, columns=None, options=None):
        table = full.new("table_load", self.lake, [name], None)
        scan = full.new("scan_new", table, filter, options)
        return full.stream("scan_read", scan, columns, None).read_all()


@pytest.fixture
def db(lake, capfd):
    yield Connection(lake)
    assert capfd.readouterr() == ("", "")


def fails(code, fragment):
    return pytest.raises(Failure, match=fragment, check=lambda failure: failure.code == code)


TYPES = {
    "BOOLEAN": (pa.bool_(), True),
    "INT": (pa.int32(), -(2**31)),
    "BIGINT": (pa.int64(), 2**63 - 1),
    "FLOAT": (pa.float32(), 1.5),
    "DOUBLE": (pa.float64(), -math.inf),
    "DECIMAL(9, 2)": (pa.decimal128(9, 2), Decimal("-1.25")),
    "DECIMAL(38, 0)": (pa.decimal128(38, 0), Decimal(10**38 - 1)),
    "DATE": (pa.date32(), date(1969, 12, 31)),
    "TIME": (pa.time64("us"), time(23, 59, 59, 999999)),
    "TIMESTAMP": (pa.timestamp("us"), datetime(1969, 12, 31, 1, 2, 3, 4)),
    "TIMESTAMPTZ": (pa.timestamp("us", "UTC"), datetime(2026, 1, 5, 1, 2, 3, 4, UTC)),
    "TIMESTAMP_NS": (pa.timestamp("ns"), 1_000_000_001),
    "TIMESTAMPTZ_NS": (pa.timestamp("ns", "UTC"), 1_000_000_001),
    "STRING": (pa.string(), "longer than twelve bytes, é\0'"),
    "UUID": (pa.string(), str(uuid.UUID(int=2**127 + 5))),
    "BINARY": (pa.binary(), b"\0\xff" * 9),
    "ARRAY<STRING>": (pa.list_(pa.string()), ["a" * 20, None]),
    "MAP<STRING, INT>": (pa.map_(pa.string(), pa.int32()), [("a", 1), ("b", None)]),
    "STRUCT<a: INT, b: ARRAY<INT>>": (
        pa.struct([("a", pa.int32()), ("b", pa.list_(pa.int32()))]),
        {"a": None, "b": [1, 2]},
    ),
}


def test_every_type_comes_back_from_sliced_batches(db):
    columns = ", ".join(f"c{i} {name}" for i, name in enumerate(TYPES))
    db.sql(f"CREATE TABLE t (id BIGINT, {columns}) TBLPROPERTIES ('format-version' = '3')")
    ids = range(5000)
    arrays = {
        f"c{i}": pa.array([value if (id + i) % 7 else None for id in ids], type)
        for i, (type, value) in enumerate(TYPES.values())
    }
    rows = pa.table({"id": ids, **arrays}).slice(3)
    assert db.append("t", rows.select(rows.column_names[::-1])) == 4997
    assert db.sql("SELECT * FROM t ORDER BY id").equals(rows)
    assert db.read("t").sort_by("id").equals(rows)


def test_other_layouts_are_appended(db):
    db.sql("CREATE TABLE t (id INT, a STRING, b STRING, c STRING, d STRING, u UUID, n INT)")
    words = [None if i % 5 == 0 else f"a word of some length {i // 3}" for i in range(4500)]
    plain = pa.array(words)
    ids = [uuid.UUID(int=i << 115) for i in range(4500)]
    rows = {
        "ID": range(4500),
        "a": plain.dictionary_encode(),
        "b": plain.cast(pa.large_string()),
        "c": plain.cast(pa.string_view()),
        "d": pc.run_end_encode(plain),
        "u": pa.array([id.bytes for id in ids], pa.uuid()),
    }
    db.append("t", pa.table(rows).slice(1))
    assert db.sql("SELECT a, b, c, d, u, n FROM t ORDER BY id").to_pydict() == {
        **dict.fromkeys("abcd", words[1:]),
        "u": list(map(str, ids[1:])),
        "n": [None] * 4499,
    }


def test_a_variant_crosses_in_its_binary_encoding(db):
    db.sql("CREATE TABLE t (v VARIANT) TBLPROPERTIES ('format-version' = '3')")
    db.sql("INSERT INTO t SELECT {'a': 1}::VARIANT")
    rows = db.read("t")
    assert rows["v"].type.names == ["metadata", "value"]
    db.append("t", rows)
    assert db.sql("SELECT v.a::INT AS a FROM t").to_pydict() == {"a": [1, 1]}


def test_a_scan_gives_metadata_columns(db, lake):
    db.sql("CREATE TABLE t AS SELECT range + 5 AS id FROM range(2)")
    [path] = lake.files("*.parquet")
    rows = db.read("t", None, ["_pos", "id", "_file"]).sort_by("id")
    assert rows.to_pydict() == {"_pos": [0, 1], "id": [5, 6], "_file": [f"file://{path}"] * 2}
    with fails(NOT_FOUND, "idd"):
        db.read("t", None, ["idd"])


def test_a_failed_append_leaves_nothing(db, lake):
    db.sql("CREATE TABLE t (id INT NOT NULL)")
    before = lake.files()
    batch = pa.record_batch({"id": range(3000)})

    def batches():
        yield batch
        raise ValueError("the source broke")

    with pytest.raises(Failure, match="the source broke"):
        db.append("t", pa.RecordBatchReader.from_batches(batch.schema, batches()))
    with fails(INVALID, "id"):
        db.append("t", pa.table({"id": [1, None]}))
    with pytest.raises(Failure, match="other"):
        db.append("t", pa.table({"id": [1], "other": [1]}))
    with pytest.raises(Failure, match="(?i)id"):
        db.append("t", pa.table([[1], [2]], names=["id", "id"]))
    with fails(NOT_FOUND, "missing"):
        db.append("missing", pa.table({"id": [1]}))
    assert db.append("t", pa.table(batch).slice(0, 0)) == 0
    assert lake.files() == before
    assert db.append("t", pa.table(batch)) == 3000


def test_results_of_other_statements(db):
    assert db.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)").num_columns == 0
    assert "t" in db.sql("SHOW TABLES").to_pylist()[0].values()
    assert db.sql("SELECT operation FROM t.snapshots").to_pydict() == {"operation": ["append"]}
    assert db.sql("SELECT * FROM t WHERE false").schema == pa.schema({"id": pa.int32()})
    with pytest.raises((Failure, pa.ArrowException, OSError), match="too far"):
        db.sql("SELECT if(range < 900000, 1, error('too far')) FROM range(1000000)")


def test_connections_work_at_once(db, lake):
    db.sql("CREATE TABLE t (id INT)")

    def append(id):
        return full.append(
            full.new("connection_open", db.lake, None), "t", pa.table({"id": [id]}).to_reader()
        )

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(append, range(4))) == [1] * 4
    assert lake.sql("SELECT id FROM t ORDER BY id") == [(0,), (1,), (2,), (3,)]


REALS = [None, math.nan, -math.inf, -0.0, 0.0, 1.0, 2.5]
WORDS = [None, "", "a", "a%", "ab", "b'", "é"]
PREDICATES = [
    ("f", "is-nan", [], lambda v: v != v),
    ("f", "not-nan", [], lambda v: v == v),
    ("f", "is-null", [], lambda v: v is None),
    ("f", "eq", ["0"], lambda v: v == 0),
    ("f", "not-eq", ["1"], lambda v: v != 1),
    ("f", "not-in", ["1", "2.5"], lambda v: v not in (1, 2.5)),
    ("f", "in", [], lambda v: False),
    *(
        ("f", op, ["1"], lambda v, holds=holds: v is not None and holds(v, 1))
        for op, holds in [("lt", operator.lt), ("gt-eq", operator.ge)]
    ),
    ("w", "starts-with", ["a%"], lambda v: v == "a%"),
    ("w", "in", ["b'", "é"], lambda v: v in ("b'", "é")),
]


def test_filters_give_exactly_the_rows_that_pass(db):
    db.sql(
        "CREATE TABLE t (id INT, f DOUBLE, s STRUCT<w: STRING>) PARTITIONED BY (truncate(3, id))"
    )
    db.append("t", pa.table({"id": range(7), "f": REALS, "s": [{"w": w} for w in WORDS]}))

    def ids(filter):
        return sorted(db.read("t", filter, ["id"])["id"].to_pylist())

    for name, op, values, holds in PREDICATES:
        filter = full.new("filter_new", ["f"] if name == "f" else ["s", "w"], op, values)
        passing = [i for i, v in enumerate(REALS if name == "f" else WORDS) if holds(v)]
        assert ids(filter) == passing, op
        assert ids(full.combine("not", filter)) == sorted({*range(7)} - {*passing}), op
    huge = full.new("filter_parse", json.dumps({"type": "lt", "term": "id", "value": 2**40}))
    low = full.new("filter_new", ["id"], "lt-eq", ["1"])
    high = full.new("filter_new", ["id"], "gt", ["5"])
    assert ids(full.combine("and", huge, full.combine("or", low, high))) == [0, 1, 6]


def test_a_handle_of_libbergy_works_in_libbergy_sql(db, lake):
    db.sql("CREATE TABLE t AS SELECT range AS id FROM range(5)")
    table = core.new("table_open", lake.metadata_file("t"), None)
    scan = core.new("scan_new", table, core.new("filter_new", ["id"], "gt", ["3"]), None)
    assert full.stream("scan_read", scan, None, None).read_all().to_pydict() == {"id": [4]}


def test_deletes_are_planned_and_applied(tmp_path):
    written = ForeignTable(tmp_path, [column(1, "id", "long")])
    fields = [(1, "id", pa.int64())]
    data = written.add_parquet("a.parquet", fields, [{"id": id} for id in range(5)])
    written.add_vector("a.puffin", data, [0, 3])
    written.add_parquet("keys.parquet", fields, [{"id": 1}], content=EQUALITY, equality_ids=[1])
    scan = full.new("scan_new", full.new("table_open", str(written.commit()), None), None, None)
    [file] = full.files(scan)
    keys, vector = sorted(file["deletes"], key=lambda delete: delete["content"])
    assert (keys["content"], keys["equality-ids"]) == ("equality-deletes", [1])
    assert (vector["file-format"], vector["content-offset"]) == ("puffin", 4)
    assert vector["referenced-data-file"] == file["file-path"] == str(data)
    assert full.stream("scan_read", scan, None, None).read_all().to_pydict() == {"id": [2, 4]}


def test_a_missing_data_file_is_named(db, lake):
    db.sql("CREATE TABLE t AS SELECT 1 AS id")
    [path] = lake.files("*.parquet")
    path.unlink()
    with fails(NOT_FOUND, path.name):
        db.read("t")


MOMENT = datetime(2026, 1, 5, 10)


@pytest.fixture
def events(lake):
    lake.sql(
        "CREATE TABLE t (id BIGINT NOT NULL, ts TIMESTAMP, tags ARRAY<INT>) "
        "PARTITIONED BY (day(ts))"
    )
    return core.new("table_load", core.new("lake_open", str(lake.path), None), ["t"], None)


def field(name, type, id):
    return pa.field(name, type, metadata={"PARQUET:field_id": str(id)} if id else None)


def write(path, day="2026-01-05", **changes):
    columns = {
        "id": (pa.int64(), 1, [1, 2]),
        "ts": (pa.timestamp("us"), 2, [MOMENT, MOMENT]),
        "tags": (pa.list_(field("element", pa.int32(), 4)), 3, [[7], None]),
        **changes,
    }
    columns = {name: parts for name, parts in columns.items() if parts}
    schema = pa.schema(field(name, type, id) for name, (type, id, _) in columns.items())
    pq.write_table(pa.table([values for _, _, values in columns.values()], schema=schema), path)
    return {"file-path": str(path), "partition": [day]}


def add(table, *files):
    core.call("table_append_files", table, json.dumps(files), None)


def test_files_are_committed_with_their_statistics(events, lake, tmp_path):
    add(events, write(tmp_path / "a.parquet"))
    later = {"id": (pa.int32(), 1, [8, 9]), "ts": (pa.timestamp("us"), 2, [None, None])}
    add(events, write(tmp_path / "b.parquet", None, tags=None, **later))
    assert lake.sql("SELECT id, tags FROM t ORDER BY id") == [
        (1, [7]),
        (2, None),
        (8, None),
        (9, None),
    ]
    lake.run("check")
    table = core.new("table_open", lake.metadata_file("t"), None)
    scan = core.new("scan_new", table, core.new("filter_new", ["id"], "lt", ["5"]), None)
    assert list(core.files(scan)) == [
        {
            "content": "data",
            "file-path": f"file://{tmp_path}/a.parquet",
            "file-format": "parquet",
            "spec-id": 0,
            "partition": ["2026-01-05"],
            "file-size-in-bytes": (tmp_path / "a.parquet").stat().st_size,
            "record-count": 2,
            "split-offsets": [4],
            "deletes": [],
        }
    ]


@pytest.mark.parametrize(
    ("changes", "fragment"),
    [
        ({"id": (pa.int64(), None, [1, 2])}, "no field id"),
        ({"id": (pa.string(), 1, ["1", "2"])}, "not stored as Iceberg stores long"),
        ({"id": (pa.uint64(), 1, [1, 2])}, "not stored as Iceberg stores long"),
        ({"id": (pa.int64(), 1, [1, None])}, "has nulls"),
        ({"id": None}, "required, but missing"),
        ({"ts": (pa.timestamp("ms"), 2, [MOMENT] * 2)}, "not stored as Iceberg stores timestamp"),
        ({"ts": (pa.timestamp("us"), 2, [MOMENT, None])}, "outside the given partition"),
        ({"ts": None}, "partitions the table"),
        ({"day": "2026-01-06"}, "outside the given partition"),
        ({"day": None}, "outside the given partition"),
        ({"extra": (pa.int32(), 5, [1, 2])}, "field id 5"),
        ({"twin": (pa.int64(), 1, [1, 2])}, "stored twice"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(events, lake, tmp_path, changes, fragment):
    before = lake.files()
    with fails(INVALID, f"bad.parquet.*{fragment}"):
        add(events, write(tmp_path / "good.parquet"), write(tmp_path / "bad.parquet", **changes))
    assert lake.files() == before
    assert len(list(tmp_path.glob("*.parquet"))) == 2


def test_a_file_is_added_once_and_never_removed(events, lake, tmp_path):
    file = write(tmp_path / "a.parquet")
    with fails(INVALID, "given twice"):
        add(events, file, file)
    add(events, file)
    with fails(EXISTS, "already has"):
        add(events, {**file, "file-path": f"file:{tmp_path}//a.parquet"})
    (tmp_path / "cut.parquet").write_bytes((tmp_path / "a.parquet").read_bytes()[:-9])
    with fails(CORRUPT, "cut.parquet"):
        add(events, {**file, "file-path": str(tmp_path / "cut.parquet")})
    other = write(tmp_path / "b.parquet")
    lake.sql("DROP TABLE t")
    with fails(CONFLICT, "dropped"):
        add(events, other)
    lake.sql("CREATE TABLE t (id BIGINT)")
    with fails(CONFLICT, "replaced"):
        add(events, other)
    assert len(list(tmp_path.glob("*.parquet"))) == 3


def test_a_scan_gives_files_before_it_reads_the_last_manifest(tmp_path):
    written = BareTable(tmp_path, column(1, "id", "long"))
    paths = [str(written.add_arrow(pa.table({"id": [id]}))) for id in range(40)]
    table = core.new("table_open", str(written.commit()), None)
    files = core.files(core.new("scan_new", table, None, None))
    assert [file["file-path"] for file in files] == paths

    scan = core.new("scan_new", table, None, None)
    assert next(core.files(scan))["file-path"] == paths[0]
    (tmp_path / "metadata/39.avro").unlink()
    for _ in range(2):
        with fails(NOT_FOUND, "39.avro"):
            list(core.files(scan))


def test_a_scan_reads_only_the_columns_that_it_needs(tmp_path):
    written = ForeignTable(tmp_path, [column(1, "id", "long"), column(2, "wrong", "date")])
    fields = [(1, "id", pa.int64()), (2, "wrong", pa.string())]
    written.add_parquet("a.parquet", fields, [{"id": 7, "wrong": "x"}])
    scan = full.new("scan_new", full.new("table_open", str(written.commit()), None), None, None)
    for name, value in ("id", 7), ("_pos", 0):
        assert full.stream("scan_read", scan, [name], None).read_all().to_pylist() == [
            {name: value}
        ]
    with pytest.raises(Failure, match="wrong"):
        full.stream("scan_read", scan, None, None)
