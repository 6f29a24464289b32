"""A table with a column of each type, for peers to read."""

# Each column's type, and its value in row i.
COLUMNS = {
    "id": ("BIGINT NOT NULL", "i"),
    "flag": ("BOOLEAN", "i % 2 = 0"),
    "small": ("INT", "i * 7 - 100"),
    "big": ("BIGINT", "(i - 20) * 9007199254740993"),
    "single": ("FLOAT", "i / 3 - 5"),
    "wide": ("DOUBLE", "i / 7 - 2"),
    # For partitions: PyIceberg rounds a double in a manifest to a float.
    "eighths": ("DOUBLE", "i / 8 - 2"),
    "price": ("DECIMAL(9, 2)", "(i - 20) * 1.28"),
    "total": ("DECIMAL(38, 10)", "(i - 20)::DECIMAL(20, 0) * 1234567890123456.25"),
    "day": ("DATE", "DATE '1968-12-01' + (i * 20)::INT"),
    "clock": ("TIME", "TIME '00:00:00.000001' + to_minutes(i * 31)"),
    "at": ("TIMESTAMP", "TIMESTAMP '1969-12-31 03:45:00' + to_hours(i)"),
    "zoned": ("TIMESTAMPTZ", "TIMESTAMPTZ '1969-06-30 23:45:00-02' + to_days(i * 17)"),
    "name": ("STRING", "['fifteen letters€ and on', 'a/b=c d', 'Ünï', '%'][i % 4 + 1] || i"),
    "key": ("UUID", "md5(i::VARCHAR)::UUID"),
    "blob": ("BINARY", "unhex(md5(i::VARCHAR))[1:i % 5 + 1]"),
    "tags": ("ARRAY<STRING>", "['x', NULL, i::VARCHAR][1:i % 4]"),
    "scores": ("MAP<STRING, INT>", "MAP {'a': i, 'b': NULL}"),
    "place": (
        "STRUCT<city: STRING, stops: ARRAY<STRUCT<n: INT, note: STRING>>>",
        "{'city': 'c' || i % 3, 'stops': [{'n': i, 'note': 'y'}, NULL]}",
    ),
}
PROBE = 13  # The row whose values the filters use.


def create(lake, names, clauses="", rows=40):
    """A table whose every ninth row is null."""
    columns = ", ".join(f'"{name}" {COLUMNS[name][0]}' for name in names)
    values = [f"CASE WHEN i % 9 <> 8 THEN {COLUMNS[name][1]} END" for name in names[1:]]
    lake.sql(f"""CREATE TABLE t ({columns}) {clauses};
                 INSERT INTO t SELECT i, {", ".join(values)} FROM range({rows}) r(i)""")
