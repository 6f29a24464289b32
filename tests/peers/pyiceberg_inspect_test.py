"""PyIceberg's metadata tables agree with ours."""

import datetime

from pyiceberg.table import StaticTable

TABLES = (
    "snapshots",
    "history",
    "refs",
    "metadata_log_entries",
    "manifests",
    "entries",
    "files",
    "partitions",
)


def as_printed(value):
    """As our JSON output has it, with an empty map or list as null."""
    if isinstance(value, dict):
        return {str(key): as_printed(item) for key, item in value.items()} or None
    if isinstance(value, list):
        is_map = all(isinstance(item, tuple) for item in value)
        return as_printed(dict(value)) if is_map else [as_printed(item) for item in value]
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=datetime.UTC).isoformat(timespec="microseconds")
    if isinstance(value, datetime.date):
        return value.isoformat()
    return value.hex() if isinstance(value, bytes) else value


def assert_agree(ours, theirs, path):
    """We may have more columns than they do."""
    if isinstance(theirs, dict):
        for key, value in theirs.items():
            assert_agree(ours[key], value, f"{path}.{key}")
    else:
        assert ours == theirs, path


def test_metadata_tables_agree(lake):
    lake.sql(
        """
        CREATE TABLE t (id BIGINT, day DATE, name STRING, x DOUBLE)
            PARTITIONED BY (month(day), bucket(2, id));
        INSERT INTO t SELECT i, DATE '1969-12-20' + i::INT, 'n' || i, i / 2 FROM range(20) r(i);
        INSERT INTO t VALUES (1, '1969-12-21', NULL, 'NaN'), (2, NULL, 'z', 1);
        """
    )
    inspect = StaticTable.from_metadata(lake.metadata_file("t")).inspect
    for name in TABLES:
        theirs = [as_printed(row) for row in getattr(inspect, name)().to_pylist()]
        ours = [as_printed(row) for row in lake.records(f"SELECT * FROM t.{name}")]
        assert len(ours) == len(theirs) > 0, name
        for our_row, their_row in zip(ours, theirs, strict=True):
            assert_agree(our_row, their_row, name)
