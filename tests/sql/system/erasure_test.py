"""The steps of docs/erasure.md leave a deleted value in no file of the lake."""

import re

import fastavro
import pyarrow.parquet
import pytest
from support.lake import ROOT

# Short enough to stand whole in a bound, and the greatest value of its column.
SECRET = "zz@secret.test"
STEPS = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/erasure.md").read_text(), re.DOTALL)
DELETE, REWRITE, EXPIRE, HOLDERS, PROOF = STEPS
SETUP = f"""
    INSERT INTO customers VALUES (1, 'a@example.test'), (2, '{SECRET}'), (3, 'c@example.test'),
        (4, 'd@example.test'), (5, 'e@example.test');
    INSERT INTO customers VALUES (6, 'f@example.test');
"""


def decoded(path):
    raw = path.read_bytes()
    if raw.startswith(b"PAR1"):
        file = pyarrow.parquet.ParquetFile(path)
        return raw + repr((file.read().to_pylist(), file.metadata.to_dict())).encode()
    if raw.startswith(b"Obj\x01"):
        with path.open("rb") as stream:
            return raw + repr(list(fastavro.reader(stream))).encode()
    return raw


def holding_secret(lake):
    files = (path for path in lake.path.rglob("*") if path.is_file())
    return {path.suffix for path in files if SECRET.encode() in decoded(path)}


def create(lake, layout="", properties=""):
    lake.sql(
        f"CREATE TABLE customers (id INT, email STRING) {layout}"
        f" TBLPROPERTIES ('bergy.gc.grace-ms' = '0' {properties}); {SETUP}"
    )


@pytest.mark.parametrize(
    ("layout", "properties"),
    [
        ("", ""),
        ("", ", 'format-version' = '3'"),
        ("", ", 'write.delete.mode' = 'copy-on-write'"),
        ("PARTITIONED BY (email)", ""),
    ],
)
def test_no_file_holds_the_value(lake, layout, properties):
    create(lake, layout, properties)
    lake.sql(DELETE)
    assert holding_secret(lake) >= {".parquet", ".avro"}
    lake.sql(REWRITE + EXPIRE)
    assert lake.sql(HOLDERS) == []
    assert lake.sql(PROOF) == [(0, 0, 0)]
    assert holding_secret(lake) == set()
    assert list(lake.path.rglob("*secret.test*")) == []
    assert lake.sql("SELECT count(*), sum(id) FROM customers") == [(5, 19)]


def test_each_holder_is_named_until_it_lets_go(lake):
    create(lake)
    path = lake.value(f"SELECT _file FROM customers WHERE email = '{SECRET}'")
    lake.sql(
        "CREATE TAG audit; CREATE BRANCH dev; ALTER TABLE customers CREATE TAG kept;"
        "CREATE STREAM feed ON TABLE customers; CREATE TABLE copy CLONE customers"
    )
    lake.sql(DELETE + REWRITE + EXPIRE)
    holders = (
        "SELECT held_by, holder, ref, snapshot_ref FROM system.retained_files"
        f" WHERE table_name = 'default.customers' AND file_path = '{path}'"
        " AND held_by <> 'merge base' ORDER BY ALL"
    )
    assert lake.sql(holders) == [
        ("branch", "default.customers", "dev", "main"),
        ("clone", "default.copy", "main", "main"),
        ("snapshot", "default.customers", "main", "kept"),
        ("stream", "default.feed", "main", None),
        ("tag", "default.customers", "audit", "main"),
    ]
    lake.sql(
        "DROP TAG audit; DROP BRANCH dev; ALTER TABLE customers DROP TAG kept;"
        "DROP STREAM feed; DROP TABLE copy;" + EXPIRE
    )
    assert [row[:2] for row in lake.sql(holders)] == [("dropped table", "default.copy")]
    assert ".parquet" in holding_secret(lake)
    lake.sql("UNDROP TABLE copy; DROP TABLE copy PURGE;" + EXPIRE)
    assert lake.sql(HOLDERS) == []
    assert holding_secret(lake) == set()
