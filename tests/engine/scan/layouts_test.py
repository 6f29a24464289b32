"""Parquet files that other writers made: without field ids, in legacy layouts, or incomplete."""

import datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from support.footer import (
    INT32,
    LIST,
    MAP,
    MAP_KEY_VALUE,
    OPTIONAL,
    REPEATED,
    REQUIRED,
    node,
    replace_schema,
)
from support.foreign import BareTable, column, list_of, map_of, read, struct


def scan(lake, table, *options):
    return sorted(read(lake, "scan", table.commit(), *options), key=str)


def with_ids(**columns):
    """Each column is (field id, array)."""
    fields = [
        pa.field(name, array.type, metadata={"PARQUET:field_id": str(field_id)})
        for name, (field_id, array) in columns.items()
    ]
    return pa.table([array for _, array in columns.values()], pa.schema(fields))


def test_names_map_at_every_depth(lake, tmp_path):
    pair = struct(column(5, "x", "long"), column(6, "y", "string"))
    table = BareTable(
        tmp_path,
        column(1, "a", "long"),
        column(2, "A", "long"),
        column(3, "l", list_of(4, pair)),
        column(7, "m", map_of(8, "string", 9, list_of(10, "long"))),
    )
    table.map_names()
    maps = pa.array([[("k", [4])]], pa.map_(pa.string(), pa.list_(pa.int32())))
    rows = pa.table(
        {"A": [2], "extra": [0], "m": maps, "a": [1], "l": [[{"y": "b", "x": 3}, None]]}
    )
    table.add_arrow(rows)
    table.add_arrow(rows, use_compliant_nested_type=False)
    assert scan(lake, table) == [(1, 2, [{"x": 3, "y": "b"}, None], {"k": [4]})] * 2


def test_a_mapping_outlives_renames_and_yields_to_ids(lake, tmp_path):
    table = BareTable(tmp_path, column(1, "b", "long"), column(3, "a", "long"))
    table.map_names([{"field-id": 1, "names": ["a", "old"]}, {"field-id": 2, "names": ["b"]}])
    table.add_arrow(pa.table({"a": [1], "b": [99]}))
    table.add_arrow(pa.table({"old": [2]}))
    table.add_arrow(with_ids(a=(3, pa.array([30])), b=(1, pa.array([3]))))
    assert scan(lake, table) == [(1, None), (2, None), (3, 30)]
    assert scan(lake, table, "--where", "b < 3 AND a IS NULL") == [(1, None), (2, None)]


def test_no_ids_and_no_mapping_is_an_error(lake, tmp_path):
    table = BareTable(tmp_path, column(1, "a", "long"))
    path = table.add_arrow(pa.table({"a": [1]}))
    message = lake.run("scan", table.commit(), status=1).stderr
    assert str(path) in message
    assert "no name mapping" in message


def required_list(element):
    return pa.list_(pa.field("element", element, nullable=False))


def required_struct(*names):
    return pa.struct([pa.field(name, pa.int32(), nullable=False) for name in names])


def in_list(entry):
    return node(OPTIONAL, "l", [entry], LIST, 1)


X = node(REQUIRED, "x", INT32, field_id=3)
Y = node(REQUIRED, "y", INT32, field_id=4)
NUMBERS = ("int", pa.int32(), [[1, 2], [], None])
SINGLES = (struct(column(3, "x", "int")), required_struct("x"), [[{"x": 1}, {"x": 2}], [], None])
PAIRS = (
    struct(column(3, "x", "int"), column(4, "y", "int")),
    required_struct("x", "y"),
    [[{"x": 1, "y": 2}], [], None],
)
NESTED = (list_of(3, "int"), required_list(pa.int32()), [[[1, 2], []], [], None])
INNER = node(REPEATED, "array", INT32, field_id=3)
LEGACY_LISTS = {
    "two levels": (*NUMBERS, node(REPEATED, "array", INT32, field_id=2)),
    "bag": (*NUMBERS, node(REPEATED, "bag", [node(REQUIRED, "array_element", INT32)])),
    "array of one field": (*SINGLES, node(REPEATED, "array", [X], field_id=2)),
    "tuple of one field": (*SINGLES, node(REPEATED, "l_tuple", [X], field_id=2)),
    "two fields": (*PAIRS, node(REPEATED, "element", [X, Y], field_id=2)),
    "list of lists": (*NESTED, node(REPEATED, "array", [INNER], LIST, 2)),
}


@pytest.mark.parametrize("layout", LEGACY_LISTS)
def test_a_legacy_list(lake, tmp_path, layout):
    element, arrow_element, values, entry = LEGACY_LISTS[layout]
    table = BareTable(tmp_path, column(1, "l", list_of(2, element)))
    path = table.add_arrow(pa.table({"l": pa.array(values, required_list(arrow_element))}))
    replace_schema(path, in_list(entry))
    assert read(lake, "scan", table.commit()) == [(value,) for value in values]


@pytest.mark.parametrize(
    ("shape", "content"), [(NUMBERS, INT32), (SINGLES, [X]), (PAIRS, [X, Y])], ids=range(3)
)
def test_a_repeated_field_is_a_list(lake, tmp_path, shape, content):
    element, arrow_element, values = shape
    table = BareTable(tmp_path, column(1, "l", list_of(2, element)))
    schema = pa.schema([pa.field("l", required_list(arrow_element), nullable=False)])
    path = table.add_arrow(pa.table([values[:2]], schema))
    replace_schema(path, node(REPEATED, "l", content, field_id=1))
    assert read(lake, "scan", table.commit()) == [(value,) for value in values[:2]]


@pytest.mark.parametrize("names", [("key", "value"), ("k", "v"), ("key", "v"), ("value", "key")])
def test_a_map_has_its_key_first_under_any_name(lake, tmp_path, names):
    table = BareTable(tmp_path, column(1, "m", map_of(2, "int", 3, "int")))
    table.map_names()
    path = table.add_arrow(
        pa.table({"m": pa.array([[(1, 2)], None], pa.map_(pa.int32(), pa.int32()))})
    )
    parts = [node(REQUIRED, names[0], INT32), node(OPTIONAL, names[1], INT32)]
    replace_schema(path, node(OPTIONAL, "m", [node(REPEATED, "map", parts, MAP_KEY_VALUE)], MAP))
    assert read(lake, "scan", table.commit()) == [({"1": 2},), (None,)]
    replace_schema(path, node(OPTIONAL, "m", [node(REPEATED, "map", parts)], MAP_KEY_VALUE))
    assert "MAP_KEY_VALUE" in lake.run("scan", table.commit(), status=1).stderr


def test_other_names_in_a_map_of_structs_are_refused_only_if_it_is_read(lake, tmp_path):
    maps = column(2, "m", map_of(5, "int", 6, struct(column(3, "x", "int"))))
    table = BareTable(tmp_path, column(1, "s", struct(maps)))
    kind = pa.struct([("m", pa.map_(pa.int32(), required_struct("x")))])
    path = table.add_arrow(pa.table({"s": pa.array([{"m": [(1, {"x": 2})]}, None], kind)}))
    parts = [node(REQUIRED, "k", INT32, field_id=5), node(OPTIONAL, "v", [X], field_id=6)]
    stored = node(OPTIONAL, "m", [node(REPEATED, "map", parts)], MAP, 2)
    replace_schema(path, node(OPTIONAL, "s", [stored], field_id=1))
    assert "other names than key and value" in lake.run("scan", table.commit(), status=1).stderr
    maps |= column(7, "n", "int")
    assert read(lake, "scan", table.commit()) == [({"n": None},), (None,)]


def test_identity_values_come_from_the_partition(lake, tmp_path):
    table = BareTable(
        tmp_path,
        column(1, "id", "long"),
        column(2, "n", "long", **{"initial-default": 9}),
        column(3, "d", "double"),
        column(4, "s", struct(column(5, "t", "string"))),
        spec=[(2, "identity"), (3, "identity"), (5, "identity")],
        version=3,
    )
    table.map_names()
    for i, values in enumerate([(0, 0.1, "it's"), (None, None, None), (7, -1e300, "")]):
        # The partition's value comes before a column that is only mapped.
        rows = pa.table({"id": [i], "n": [99]})
        table.add_arrow(rows, list(zip(("int", "double", "string"), values, strict=True)))
    rows = [(0, 0, 0.1, {"t": "it's"}), (1, None, None, None), (2, 7, -1e300, {"t": ""})]
    assert scan(lake, table) == rows
    assert scan(lake, table, "--where", "n = 0 AND d = 0.1") == rows[:1]
    assert scan(lake, table, "--where", "n IS NULL") == rows[1:2]


def test_old_rows_have_the_default(lake, tmp_path):
    defaulted = column(2, "n", "int", **{"initial-default": 3, "write-default": 4})
    table = BareTable(tmp_path, column(1, "id", "long"), defaulted, version=3)
    table.add_arrow(with_ids(id=(1, pa.array([1]))))
    assert scan(lake, table, "--where", "n = 3") == [(1, 3)]
    assert scan(lake, table, "--where", "n IS NULL") == []
    table.add_arrow(with_ids(id=(1, pa.array([2])), n=(2, pa.array([None], pa.int32()))))
    assert scan(lake, table, "--where", "n IS NULL") == [(2, None)]


def test_times_are_read_in_the_unit_of_the_table(lake, tmp_path):
    cases = [
        (pa.timestamp("ns"), -1, "timestamp", "1969-12-31T23:59:59.999999"),
        (pa.timestamp("ns", "UTC"), 1999, "timestamptz", "1970-01-01T00:00:00.000001+00:00"),
        (pa.timestamp("ns", "UTC"), -1, "timestamp_ns", "1969-12-31T23:59:59.999999999"),
        (pa.timestamp("ns"), 1, "timestamptz_ns", "1970-01-01T00:00:00.000000001+00:00"),
        (pa.timestamp("ms"), 1, "timestamp", "1970-01-01T00:00:00.001000"),
        (pa.timestamp("ms", "UTC"), 1, "timestamptz_ns", "1970-01-01T00:00:00.001000000+00:00"),
        (pa.time64("ns"), 1999, "time", "00:00:00.000001"),
        (pa.time32("ms"), 1, "time", "00:00:00.001000"),
    ]
    fields = [column(i + 1, f"c{i}", case[2]) for i, case in enumerate(cases)]
    table = BareTable(tmp_path, *fields, version=3)
    table.map_names()
    table.add_arrow(
        pa.table({f"c{i}": pa.array([case[1]], case[0]) for i, case in enumerate(cases)})
    )
    assert scan(lake, table) == [tuple(case[3] for case in cases)]


def test_narrower_types_are_widened(lake, tmp_path):
    cases = [
        (pa.int8(), -1, "int", -1),
        (pa.uint32(), 2**32 - 1, "long", 2**32 - 1),
        (pa.decimal128(3, 2), Decimal("-1.28"), "decimal(20, 2)", "-1.28"),
        (pa.binary(), "é".encode(), "string", "é"),
        (pa.null(), None, "date", None),
        (pa.date32(), datetime.date(1, 1, 1), "date", "0001-01-01"),
    ]
    table = BareTable(tmp_path, *(column(i + 1, f"c{i}", c[2]) for i, c in enumerate(cases)))
    table.map_names()
    table.add_arrow(
        pa.table({f"c{i}": pa.array([case[1]], case[0]) for i, case in enumerate(cases)})
    )
    assert scan(lake, table) == [tuple(case[3] for case in cases)]


def test_a_variant_without_the_annotation(lake, tmp_path):
    table = BareTable(tmp_path, column(1, "v", "variant"), version=3)
    no_keys = b"\x01\x00\x00"
    values = [{"metadata": no_keys, "value": value} for value in (b"\x0c\x07", b"\x09hi")]
    table.add_arrow(with_ids(v=(1, pa.array([*values, None]))))
    assert read(lake, "scan", table.commit()) == [(7,), ("hi",), (None,)]
    assert read(lake, "scan", table.commit(), "--where", "v IS NULL") == [(None,)]
