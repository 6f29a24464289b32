import signal
import subprocess


def test_a_script_stops_at_its_first_error_and_names_the_file(lake, tmp_path):
    script = tmp_path / "steps.sql"
    script.write_text("CREATE SCHEMA a;\nSELECT * FROM nowhere;\nCREATE SCHEMA b;")
    message = lake.run("sql", "-f", script, status=1).stderr
    assert "steps.sql: line 2" in message
    assert lake.sql("SHOW SCHEMAS") == [("a",), ("default",)]


def test_an_unreadable_script_stops_the_call_before_anything_runs(lake, tmp_path):
    (tmp_path / "good.sql").write_text("CREATE SCHEMA a")
    (tmp_path / "wide.sql").write_text("SELECT 1", encoding="utf-16")
    for name, cause in [("none.sql", "No such file"), ("wide.sql", "UTF-8")]:
        done = lake.run("sql", "-f", tmp_path / "good.sql", "-f", tmp_path / name, status=1)
        assert name in done.stderr and cause in done.stderr
    assert not lake.path.exists()


def test_status_goes_to_standard_error(lake):
    done = lake.run("sql", "--timing", "CREATE TABLE t (a INT); INSERT INTO t VALUES (1), (2)")
    assert done.stdout == ""
    assert "2 rows inserted" in done.stderr and " s)" in done.stderr


def test_an_interrupted_insert_leaves_no_row_and_no_file(lake):
    sql = """CREATE TABLE t (a BIGINT); SELECT 1;
             INSERT INTO t SELECT * FROM range(1e13::BIGINT) WHERE hash(range) % 1000 = 0"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(lake.command("sql", "--timing", sql), **pipes) as process:
        while "1 row" not in (line := process.stderr.readline()):
            assert line
        try:
            process.wait(timeout=0.5)
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)
        assert "cancelled" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert lake.value("SELECT count(*) FROM t") == 0
    assert lake.files("*.parquet") == []
