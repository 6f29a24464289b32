"""The Python package of the build tree. Each test starts a Python that can load it."""

import json
import textwrap
from pathlib import Path

import pytest
from support.host import run_cases, run_python


def output_of(script, *arguments):
    done = run_python("-c", textwrap.dedent(script), *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_api():
    run_cases(Path(__file__).with_name("package_cases.py"))


def test_it_imports_only_the_standard_library(lake):
    script = """
        import sys
        before = set(sys.modules)
        import bergy
        db = bergy.connect(sys.argv[1])
        db.sql("CREATE TABLE t (id INT, name STRING)")
        print(db.append("t", db.sql("SELECT ? AS id, ? AS name", [7, "seven"])))
        print({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
    """
    assert output_of(script, lake.path) == "1\n{'bergy'}\n"
    assert lake.sql("FROM t") == [(7, "seven")]


def test_duckdbs_package_may_come_second(lake):
    """In package_cases.py it comes first."""
    script = """
        import sys, bergy
        rows = bergy.connect(sys.argv[1]).sql("FROM range(5000)")
        import duckdb
        print(duckdb.sql("SELECT sum(range) FROM rows").fetchall()[0][0])
    """
    assert int(output_of(script, lake.path)) == sum(range(5000))


def test_exit_with_everything_open(lake):
    script = """
        import atexit, sys, bergy
        db = bergy.connect(sys.argv[1])
        db.sql("CREATE TABLE t AS SELECT 1 AS id; BEGIN; INSERT INTO t VALUES (2)")
        batches = db.batches("FROM range(10000000000)")
        capsule = next(batches).__arrow_c_stream__()
        other = bergy.connect(sys.argv[1])
        atexit.register(other.sql, "INSERT INTO t VALUES (3)")
    """
    output_of(script, lake.path)
    assert lake.sql("FROM t ORDER BY id") == [(1,), (3,)]


def test_a_forked_child_leaves_its_parents_connection_alone(lake):
    script = """
        import os, sys, warnings, bergy
        warnings.simplefilter("ignore", DeprecationWarning)
        db = bergy.connect(sys.argv[1])
        db.sql("CREATE TABLE t (id INT); BEGIN; INSERT INTO t VALUES (1)")
        if os.fork() == 0:
            try:
                db.sql("COMMIT")
            except bergy.InvalidError as error:
                print(error, flush=True)
            db.close()
            os._exit(0)
        print(os.wait()[1])
        db.sql("COMMIT")
    """
    assert output_of(script, lake.path) == (
        "the connection belongs to the parent process; open another\n0\n"
    )
    assert lake.sql("FROM t") == [(1,)]


@pytest.mark.parametrize(("sql", "status"), [("SELECT 7 AS n", 0), ("FROM missing", 1)])
def test_the_command_is_the_program(lake, sql, status):
    words = ["sql", "--format", "jsonl", sql]
    done = run_python("-m", "bergy", "--lake", lake.path, *words)
    direct = lake.run(*words, status=status)
    assert (done.returncode, done.stdout, done.stderr) == (status, direct.stdout, direct.stderr)
    assert status or json.loads(done.stdout) == {"n": 7}


def test_a_missing_system_library_is_named_with_its_package():
    script = """
        import sys
        class Loader:
            def find_spec(self, name, *rest):
                if name == "bergy._native":
                    raise ImportError(
                        "libroaring.so.4: cannot open shared object file: No such file or directory"
                    )
        sys.meta_path.insert(0, Loader())
        try:
            import bergy
        except ImportError as error:
            print(error)
    """
    message = output_of(script)
    assert "needs the system library libroaring.so.4" in message
    assert " libroaring0 " in message
