import csv
import io
import json
import subprocess


def printed(lake, sql, *options):
    return lake.run("sql", *options, sql).stdout


def test_a_table_aligns_wide_letters_numbers_and_lines(lake):
    sql = "FROM (VALUES ('日本', 5, 'x'), ('a' || chr(10) || 'b', 1234, NULL)) t(name, n, z)"
    assert printed(lake, sql).split("\n") == [
        "name |    n | z",
        "-----+------+-----",
        "日本 |    5 | x",
        "a    | 1234 | NULL",
        "b    |      | ",
        "",
    ]


def test_a_terminal_is_never_sent_a_users_escape_codes(lake):
    assert "\\x1b[2J\\x00" in printed(lake, "SELECT chr(27) || '[2J' || chr(0) AS a")
    assert "\x1b" not in lake.error('SELECT * FROM "\x1b[2J"')


def test_a_long_table_has_every_row_and_one_header(lake):
    lines = printed(lake, "SELECT range AS n FROM range(5000)").splitlines()
    assert [int(line) for line in lines[2:]] == list(range(5000))


def test_csv_keeps_text_exact_and_tells_null_from_empty(lake):
    sql = """SELECT 'a,"b"' || chr(10) AS "x,y", '' AS e, NULL AS n, '=1+1' AS f"""
    assert printed(lake, sql, "--format", "csv") == '"x,y",e,n,f\n"a,""b""\n","",,=1+1\n'


def test_a_spreadsheet_gets_no_formula(lake):
    sql = """SELECT '=1+1' AS "@a", ' -x' AS b, -5 AS c"""
    text = printed(lake, sql, "--format", "csv", "--spreadsheet")
    assert text[0] == "\ufeff"
    assert list(csv.reader(io.StringIO(text[1:]))) == [["'@a", "b", "c"], ["'=1+1", "' -x", "-5"]]


def test_json_is_one_array(lake):
    sql = "SELECT 9007199254740993 + range AS id FROM range({})"
    assert json.loads(printed(lake, sql.format(0), "--format", "json")) == []
    assert json.loads(printed(lake, sql.format(2), "--format", "json")) == [
        {"id": 9007199254740993},
        {"id": 9007199254740994},
    ]


def test_a_full_disk_is_a_failure(lake):
    with open("/dev/full", "w") as full:
        done = subprocess.run(lake.command("sql", "SELECT 1"), stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"No space left" in done.stderr
