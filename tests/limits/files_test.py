"""Files just past each limit of docs/limits.md and docs/load.md, under a cap."""

import gzip
import io
import itertools
import json
import signal
import zlib

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard
from support.foreign import (
    LIST_SCHEMA,
    SYNC,
    ForeignTable,
    bounds,
    column,
    entry_schema,
    list_of,
    narrow,
    record,
)

MIB = 2**20
LEAST_LIST = narrow(LIST_SCHEMA, range(500, 504))
LEAST_ENTRY = {0, 2, *range(100, 105)}


def encode(schema, value):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, value)
    return out.getvalue()


def long(value):
    return encode("long", value)


def header(keys):
    return b"Obj\1" + encode({"type": "map", "values": "string"}, keys) + SYNC


def avro(schema, block, count=1, codec="null"):
    start = header({"avro.schema": json.dumps(schema), "avro.codec": codec})
    return start + long(count) + encode("bytes", block) + SYNC


def array(count, item):
    return long(count) + item * count + long(0)


def with_field(schema, *field):
    return schema | {"fields": schema["fields"] + record("more", field)["fields"]}


def nested_arrays(depth):
    kind = "int"
    for _ in range(depth):
        kind = {"type": "array", "items": kind}
    return kind


def deflated_zeros(mib):
    """A full flush makes each piece stand alone, so one can be repeated."""
    stream = zlib.compressobj(wbits=-15)
    piece = stream.compress(bytes(MIB)) + stream.flush(zlib.Z_FULL_FLUSH)
    return piece * mib + stream.flush()


def write_sparse(path, offset, end):
    with path.open("wb") as file:
        file.seek(offset)
        file.write(end)


def assert_refused(lake, metadata, path, cause):
    message = lake.run("scan", metadata, status=1).stderr
    assert str(path) in message
    assert cause in message


@pytest.fixture
def table(tmp_path):
    return ForeignTable(tmp_path, [column(1, "id", "long"), column(2, "a", list_of(3, "int"))])


@pytest.fixture
def metadata(table):
    """Of a sound table, one of whose files a test replaces."""
    table.add_avro("a.avro", [(1, "id", "long")], [{"id": 1}])
    return table.commit()


def test_the_cap_holds(lake, metadata):
    lake.run("scan", metadata)
    write_sparse(metadata, 2**30, b" ")
    lake.run("scan", metadata, status=-signal.SIGABRT)


@pytest.mark.parametrize("name", ["v1.metadata.json", "list.avro", "data-manifest.avro"])
def test_one_read(lake, metadata, name):
    write_sparse(metadata.parent / name, 2**31, b" ")
    assert_refused(lake, metadata, metadata.parent / name, "more than 2 GiB")


def test_gzipped_metadata(lake, metadata):
    lake.cap_mib += 2048
    metadata.write_bytes(gzip.compress(bytes(MIB)) * 1024 + gzip.compress(b" "))
    assert_refused(lake, metadata, metadata, "limit of 1073741824 bytes")


def test_the_nesting_of_a_type(lake, tmp_path):
    kind = "int"
    for level in range(101):
        kind = list_of(2 + level, kind)
    metadata = ForeignTable(tmp_path, [column(1, "a", kind)]).commit()
    assert_refused(lake, metadata, metadata, "more than 100 deep")


def test_the_manifests_of_a_list(lake, metadata):
    path = metadata.parent / "list.avro"
    block = long(5_000_001) + encode("bytes", zstandard.compress(bytes(4 * 5_000_001))) + SYNC
    start = header({"avro.schema": json.dumps(LEAST_LIST), "avro.codec": "zstandard"})
    path.write_bytes(start + block * 2)
    assert_refused(lake, metadata, path, "more than 10000000 manifests")


def test_the_partition_fields_of_a_manifest(lake, metadata):
    path = metadata.parent / "list.avro"
    summaries = {"type": "array", "items": record("r508", (509, "contains_null", "boolean"))}
    schema = with_field(LEAST_LIST, 507, "partitions", summaries)
    path.write_bytes(avro(schema, bytes(4) + array(10_001, b"\0")))
    assert_refused(lake, metadata, path, "more than 10000 partition fields")


def write_manifest(metadata, field, value):
    """One entry, whose data file ends with that field."""
    schema = narrow(entry_schema([]), LEAST_ENTRY)
    schema["fields"][-1]["type"] = with_field(schema["fields"][-1]["type"], *field)
    start = long(1) + encode("string", "a.avro") + encode("string", "AVRO") + long(1) + long(1)
    path = metadata.parent / "data-manifest.avro"
    path.write_bytes(avro(schema, start + value))
    return path


@pytest.mark.parametrize("field", [(132, "split_offsets", "long"), (135, "equality_ids", "int")])
def test_the_lists_of_a_file(lake, metadata, field):
    number, name, kind = field
    items = {"type": "array", "items": kind}
    path = write_manifest(metadata, (number, name, items), array(10_000_001, b"\0"))
    assert_refused(lake, metadata, path, f'"{name}" has more than 10000000 items')


def test_the_columns_with_statistics(lake, metadata):
    lake.cap_mib *= 2
    # Each key is a positive number of three bytes, and each bound is empty.
    pairs = itertools.product(range(128, 256, 2), range(128, 256), range(1, 128), [0])
    run = bytes(itertools.chain.from_iterable(itertools.islice(pairs, 1_000_001)))
    field = (125, "lower_bounds", bounds("k126_v127", 126))
    path = write_manifest(metadata, field, long(1) + long(1_000_001) + run + long(0))
    lake.run("sql", f"CALL system.register_table('t', '{metadata}')")
    message = lake.error("SELECT lower_bounds FROM t.files")
    assert str(path) in message
    assert "more than 1000000 columns" in message


ROW = record("row", (1, "id", "long"))
LISTS = record("row", (2, "a", {"type": "array", "items": "int", "element-id": 3}))
AVRO_FILES = {
    "more than 10000 keys": lambda: header({f"k{i}": "" for i in range(10_001)}),
    "longer than 16777216": lambda: header({"avro.schema": " " * (16 * MIB + 1)}),
    "more than 256 deep": lambda: header({"avro.schema": json.dumps(nested_arrays(257))}),
    "longer than 536870912": lambda: (
        header({"avro.schema": json.dumps(ROW)}) + long(1) + long(2**30 - 1)
    ),
    "snappy data holds more than the limit of 536870912": lambda: avro(
        ROW, b"\x81\x80\x80\x80\x02" + bytes(8), codec="snappy"
    ),
    "more than 20000000 values": lambda: avro(LISTS, array(20_000_001, b"\0")),
}


@pytest.mark.parametrize("cause", AVRO_FILES)
def test_an_avro_file(lake, table, cause):
    path = table.folder / "a.avro"
    path.write_bytes(AVRO_FILES[cause]())
    table.add(path, 1)
    assert_refused(lake, table.commit(), path, cause)


@pytest.mark.parametrize("codec", ["deflate", "zstandard"])
def test_an_avro_block_that_hides_its_size(lake, table, codec):
    lake.cap_mib += 1024
    block = deflated_zeros(513) if codec == "deflate" else zstandard.compress(bytes(MIB)) * 513
    path = table.folder / "a.avro"
    path.write_bytes(avro(ROW, block, codec=codec))
    table.add(path, 1)
    assert_refused(lake, table.commit(), path, "limit of 536870912 bytes")


def test_a_parquet_footer(lake, table):
    path = table.folder / "a.parquet"
    write_sparse(path, 2**30, (512 * MIB + 1).to_bytes(4, "little") + b"PAR1")
    table.add(path, 1)
    assert_refused(lake, table.commit(), path, "longer than 536870912")


def test_the_nesting_of_a_parquet_schema(lake, table):
    kind = pa.int32()
    for _ in range(400):
        kind = pa.struct([("a", kind)])
    path = table.folder / "a.parquet"
    pq.ParquetWriter(path, pa.schema([("deep", kind)]), store_schema=False).close()
    table.add(path, 0)
    assert_refused(lake, table.commit(), path, "more than 400 deep")


@pytest.mark.parametrize(("name", "start"), [("a.csv.gz", b'a\n"'), ("a.jsonl.gz", b'{"a": "')])
def test_a_row_to_load(lake, tmp_path, name, start):
    path = tmp_path / name
    path.write_bytes(gzip.compress(start) + gzip.compress(b"x" * MIB) * 1024)
    assert "longer than 64 MiB" in lake.run("load", "t", path, status=1).stderr
