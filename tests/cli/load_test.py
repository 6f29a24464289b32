"""bergy load."""

import gzip

import pytest

CLEAN = "id,name,day,amount\n1,Zoë,2026-04-03,1234.5\n2,Al,2026-04-25,\n"
ROWS = [(1, "Zoë", "2026-04-03", 1234.5), (2, "Al", "2026-04-25", None)]


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def test_every_spelling_gives_the_same_rows(lake, save):
    spellings = [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",\n", ",NA\n"),
        gzip.compress(CLEAN.encode()),
        "Sales report\n\n" + CLEAN + ",,,\n\n",
        "id;name;day;amount\n1;Zoë;03.04.2026;1.234,5\n2;Al;25.04.2026;-\n",
        'AMOUNT,Day,Name,ID\n"1,234.50",4/3/2026,Zoë,1\n,4/25/2026,Al,2\n',
        '[{"id":1,"name":"Zoë","day":"2026-04-03","amount":1234.5},'
        '{"id":2,"name":"Al","day":"25 Apr 2026"}]',
    ]
    files = [save(f"it's [{i}]", content) for i, content in enumerate(spellings)]
    lake.run("load", "t", *files, "--partition-by", "month(day)")
    counts = lake.sql("SELECT *, count(*) FROM t GROUP BY ALL ORDER BY id")
    assert counts == [(*row, len(files)) for row in ROWS]
    assert lake.sql("SELECT count(*) FROM t.snapshots; SELECT count(*) FROM t.partitions") == [
        (1,),
        (1,),
    ]


@pytest.mark.parametrize(
    ("text", "option", "value", "expected"),
    [
        ("03/04/2026", "--date-order", "dmy", "2026-04-03"),
        ('"1,234"', "--decimal-mark", ",", 1.234),
        ("25/04/68", "--first-year", "1950", "1968-04-25"),
        ("NA\n2,DE", "--null", "", "NA"),
    ],
)
def test_an_ambiguity_names_its_option(lake, save, text, option, value, expected):
    file = save("a.csv", f"id,v\n1,{text}\n")
    message = lake.run("load", "t", file, status=1).stderr
    assert 'a.csv: line 2, column "v"' in message
    assert option in message
    lake.run("load", "t", file, option, value)
    assert lake.value("SELECT v FROM t WHERE id = 1") == expected


def test_bad_input_changes_nothing(lake, save):
    lake.sql("CREATE TABLE t (id int NOT NULL, price decimal(5, 2), seen timestamp)")
    before = lake.files()
    good = save("good.csv", "id\n1\n")
    for text, problem in [
        ("id\n1\n1.5\n", 'line 3, column "id"'),
        ("id\n2147483648\n", "does not fit"),
        ("id,price\n1,0.125\n", "does not fit"),
        ("id,seen\n1,2026-01-01T00:00:00+02:00\n", "does not fit"),
        ("id,price\n,1\n", "a value is required"),
        ("id,prize\n1,1\n", 'did you mean "price"'),
        ("id,price\n1,1\n2,2\n3,3,3\n", "line 4, column 3"),
        ("", "empty"),
    ]:
        assert problem in lake.run("load", "t", good, save("bad.csv", text), status=1).stderr
    assert lake.files() == before


def test_values_stay_exact(lake):
    text = 'zip,big,note\n007,12345678901234567890,"a\r\n""b"""\n1,1,""\n2,2,x\n'
    lake.run("load", "t", "-", stdin=text)
    assert lake.sql("FROM t ORDER BY zip") == [
        ("007", "12345678901234567890", 'a\r\n"b"'),
        ("1", "1", ""),
        ("2", "2", "x"),
    ]


def test_nested_json_and_added_columns(lake):
    lake.run("load", "t", "-", stdin='{"id":1,"o":{"a":[1,2]}}\n{"id":2,"o":{"b":"x"}}\n')
    lake.run("load", "t", "-", "--add-columns", stdin="id,ok\n3,TRUE\n")
    assert lake.sql("FROM t ORDER BY id") == [
        (1, {"a": [1, 2], "b": None}, None),
        (2, {"a": None, "b": "x"}, None),
        (3, None, True),
    ]


def test_parquet(lake, save):
    lake.run("load", "t", save("a.csv", CLEAN))
    lake.run("load", "copy", *lake.files("*.parquet"))
    assert lake.sql("FROM copy ORDER BY id") == ROWS


def test_a_total_is_pointed_out(lake):
    text = "name,n\na,1\nb,2\nTotal,3\n"
    assert "line 4 looks like a total" in lake.run("load", "t", "-", stdin=text).stderr
    lake.run("load", "u", "-", "--skip-lines", "4", stdin=text)
    assert lake.sql("FROM u ORDER BY n") == [("a", 1), ("b", 2)]


def test_a_branch_takes_the_rows(lake, save):
    file = save("a.csv", "id\n2\n")
    lake.sql("CREATE TABLE t AS SELECT 1 AS id; ALTER TABLE t CREATE BRANCH b")
    lake.run("load", "t.branch_b", file)
    assert '"absent"' in lake.run("load", "t.branch_absent", file, status=1).stderr
    assert lake.value("SELECT count(*) FROM t.branch_b") == 2
    assert lake.value("SELECT count(*) FROM t") == 1
