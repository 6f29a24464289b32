import subprocess

import pytest
from support.lake import BERGY


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no command"),
        (["chek"], 'did you mean "check"'),
        (["sql", "--formt", "csv"], 'did you mean "--format"'),
        (["--formt", "csv", "sql"], 'unknown option "--formt"'),
        (["sql", "--format"], "needs a value"),
        (["sql", "--format", "xml"], 'unknown format "xml"'),
        (["sql", "--timing=1"], "takes no value"),
        (["sql", "SELECT 1", "SELECT 2"], 'unexpected argument "SELECT 2"'),
        (["check", "--timing"], 'unknown option "--timing"'),
        (["sql", "--spreadsheet"], "needs --format csv"),
    ],
)
def test_a_wrong_call_exits_with_2(lake, words, message):
    done = lake.run(*words, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_options_stand_on_either_side_of_the_command(lake, tmp_path):
    script = tmp_path / "first.sql"
    script.write_text("\ufeffSELECT 1 AS a")
    done = lake.run("-f", script, "--format=csv", "sql", "-- a comment\nSELECT 2 AS b")
    assert done.stdout == "a\n1\nb\n2\n"


def test_help_and_version(lake):
    assert "check [TABLE]" in lake.run("--help").stdout
    assert "--file FILE" in lake.run("sql", "-h").stdout
    assert lake.run("--version").stdout.startswith("bergy 0.")


def test_the_lake_is_the_environments_or_else_beside_the_user(tmp_path):
    for environment, folder in [({}, "lake"), ({"BERGY_LAKE": "other"}, "other")]:
        for sql, exists in [("SELECT 1", False), ("CREATE SCHEMA s", True)]:
            subprocess.run([BERGY, "sql", sql], cwd=tmp_path, env=environment, check=True)
            assert (tmp_path / folder).exists() == exists


def test_no_library_comes_from_the_current_folder(tmp_path):
    for name in "libjansson.so.4", "libduckdb.so":
        (tmp_path / name).write_text("not a library")
    done = subprocess.run([BERGY, "sql", "SELECT 1"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
