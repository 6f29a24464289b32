"""PyIceberg and Bergy share tables through the server."""

import pyarrow
import pytest
from interop.harness.changes import CHANGES, MODE_IDS, MODES, create_table, states
from interop.harness.tables import in_order, rows
from pyiceberg.types import StringType

SCHEMA = pyarrow.schema([("id", "int64"), ("part", "int32"), ("note", "string")])


def read(catalog):
    return in_order(catalog.load_table("default.t").scan().to_arrow().to_pylist())


@pytest.mark.parametrize(("version", "mode"), [mode[:2] for mode in MODES], ids=MODE_IDS)
def test_pyiceberg_reads_each_of_our_changes(lake, pyiceberg, version, mode):
    lake.sql(create_table(version, mode))
    for change, state in zip(CHANGES, states(), strict=True):
        lake.sql(change)
        assert read(pyiceberg) == state, change


@pytest.mark.parametrize("mode", ["merge-on-read", "copy-on-write"])
def test_pyiceberg_and_bergy_change_one_table_in_turn(lake, pyiceberg, mode):
    """PyIceberg writes no format v3."""
    expected = states()
    pyiceberg.create_namespace("default")
    table = pyiceberg.create_table("default.t", SCHEMA, properties={"write.update.mode": mode})
    with table.update_spec() as spec:
        spec.add_identity("part")
    table.append(pyarrow.Table.from_pylist(expected[0], SCHEMA))
    assert rows(lake, "t") == expected[0]

    lake.sql(";".join(CHANGES[1:3]))
    table.refresh().delete("id IN (2, 3, 6, 59)")
    assert read(pyiceberg) == rows(lake, "t") == expected[3]

    lake.sql(CHANGES[4])
    changed = [row for row in expected[5] if row not in expected[4]]
    table.refresh().delete("id IN (4, 8, 12, 16)")
    table.upsert(pyarrow.Table.from_pylist(changed, SCHEMA), join_cols=["id"])
    assert read(pyiceberg) == rows(lake, "t") == expected[5]

    with table.update_schema() as schema:
        schema.add_column("author", StringType())
    lake.sql("UPDATE t SET author = 'bergy'")
    signed = in_order({**row, "author": "bergy"} for row in expected[5])
    assert read(pyiceberg) == rows(lake, "t") == signed
