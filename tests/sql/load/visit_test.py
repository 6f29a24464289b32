"""Files that are long enough to be read in pieces, on several threads."""

import csv
import gzip
import io
import random

import pytest

ROWS = 60_000
FILLER = "x" * 40
# Rows are numbered from 0, below a header.
LATE = 51_234
LATE_LINE = LATE + 2


@pytest.fixture
def save(tmp_path):
    def write(value, late=None, after=""):
        """Writes a column `v` of `value`, where the row LATE has `late`."""
        rows = (
            f"r{i},{FILLER},{value if late is None or i != LATE else late}\n" for i in range(ROWS)
        )
        path = tmp_path / "a.csv"
        path.write_bytes(("id,filler,v\n" + "".join(rows) + after).encode(errors="surrogateescape"))
        return path

    return write


@pytest.mark.parametrize(
    ("value", "late", "sql_type", "expected"),
    [
        ("12", "-7", "BIGINT", "-7"),
        ("12", "1.0", "DOUBLE", "1.0"),
        ("123", "007", "VARCHAR", "007"),
        ("1234567890123456789", "9223372036854775808", "DECIMAL(38,0)", "9223372036854775808"),
        ("1.5", "0.12345678901234567890", "DECIMAL(38,19)", "0.1234567890123456789"),
        ("1.5", "1.", "VARCHAR", "1."),
        ("12", '"1,234.5"', "DOUBLE", "1234.5"),
        ("12", "-", "BIGINT", None),
        ("12", '""', "BIGINT", None),
        ("2024-02-29", "2023-02-29", "VARCHAR", "2023-02-29"),
        ("2024-02-29", "2024-02-1x", "VARCHAR", "2024-02-1x"),
        ("2024-02-29", "25/04/2026", "DATE", "2026-04-25"),
        ("2024-02-29", "2024-03-01 10:00", "TIMESTAMP", "2024-03-01 10:00:00"),
        ("word", "NULL", "VARCHAR", None),
        ("word", '"NULL"', "VARCHAR", "NULL"),
        ("word", " spaced ", "VARCHAR", "spaced"),
        ("word", '" spaced "', "VARCHAR", " spaced "),
        ("word", '""', "VARCHAR", ""),
    ],
)
def test_one_late_value_counts(lake, save, value, late, sql_type, expected):
    lake.run("load", "t", save(value, late))
    found = lake.sql(f"SELECT typeof(v), CAST(v AS VARCHAR) FROM t WHERE id = 'r{LATE}'")
    assert found == [(sql_type, expected)]


@pytest.mark.parametrize(
    ("value", "late", "status", "message"),
    [
        ("1", "one", 0, f'is text, because line {LATE_LINE} has "one"'),
        ("1", "1,2", 1, f"line {LATE_LINE}, column 4"),
        ("1", '"1', 1, f"line {LATE_LINE}, column 3: a quote is never closed"),
        ("1", "1\0", 1, f"line {LATE_LINE}, column 3: there is a zero byte"),
        ("é", "\udcff", 1, f"line {LATE_LINE}, column 3: the text is not valid UTF-8"),
        ("1", "1\nid,filler,v", 1, f"line {LATE_LINE + 1}, column 1: the header is repeated"),
        ("2026-01-01", "03/04/2026", 1, f'line {LATE_LINE}, column "v": "03/04/2026" is ambig'),
        ('"a\nb"', "1,2", 1, f"line {2 * LATE + 2}, column 4"),
    ],
)
def test_a_message_has_the_true_line(lake, save, value, late, status, message):
    assert message in lake.run("load", "t", save(value, late), status=status).stderr


def test_a_late_value_must_fit_the_table(lake, save):
    lake.sql("CREATE TABLE t (id string, filler string, v int)")
    message = lake.run("load", "t", save("2147483647", "2147483648"), status=1).stderr
    assert f'line {LATE_LINE}, column "v": "2147483648" does not fit' in message


def test_skipped_lines_and_a_total(lake, save):
    file = save("1", after="Total,,9\n" + "\n" * 600_000)
    notes = lake.run("load", "t", file, "--skip-lines", f"{LATE_LINE}-{LATE_LINE + 1}").stderr
    assert f"line {ROWS + 2} looks like a total" in notes
    assert lake.value("SELECT count(*) FROM t") == ROWS - 1
    assert lake.value(f"SELECT count(*) FROM t WHERE id IN ('r{LATE}', 'r{LATE + 1}')") == 0


@pytest.mark.parametrize(
    ("parts", "pack"),
    [
        (["a", " ", ",", '"', "é", "\\", "\t"], bytes),
        (["a", " ", ",", '"', "\n", "\r", "\n7,b,c\n", "\1", "\1n", "e", "r"], bytes),
        (["a", "\n7,b,c\n"], gzip.compress),
    ],
)
def test_text_comes_back_as_it_was_written(lake, tmp_path, parts, pack):
    draw = random.Random(1)
    rows = [(i, *("".join(draw.choices(parts, k=40)) for _ in "ab")) for i in range(20_000)]
    # It is longer than a piece, and may be full of what look like rows.
    rows[15_000] = (15_000, "".join(draw.choices(parts, k=1_200_000)), "b")
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([("id", "a", "b"), *rows])
    file = tmp_path / "a.csv"
    file.write_bytes(pack(text.getvalue().encode()))
    lake.run("load", "t", file)
    assert lake.sql("FROM t ORDER BY id") == rows


def test_empty_quotes_are_null_where_every_cell_has_quotes(lake):
    lake.run("load", "t", "-", stdin='"id","v"\n"1"," a "\n"2",""\n')
    assert lake.sql("FROM t ORDER BY id") == [(1, " a "), (2, None)]
