"""Iceberg's REST Compatibility Kit, and server-side planning, through Java's REST client."""

import os
import subprocess
from pathlib import Path

import pytest
from interop.harness.peer import jvm_options
from support.lake import ROOT
from support.server import Server

SOURCES = Path(__file__).parent / "kit"
# docs/rest.md gives the reasons.
SKIPPED = {
    "TableSuite": {
        "listNamespacesWithEmptyNamespace",
        "createAndDropEmptyNamespace",
        "namespacePropertiesOnEmptyNamespace",
        "listTablesInEmptyNamespace",
        "testCatalogWithCustomMetricsReporter",
    },
    "ViewSuite": {
        "listViewsInEmptyNamespace",
    },
}


@pytest.fixture(scope="module")
def classpath(tmp_path_factory):
    command = [ROOT / "scripts/java-env", SOURCES / "pom.xml"]
    jars = subprocess.check_output(command, text=True).strip() + "/*"
    classes = tmp_path_factory.mktemp("classes")
    sources = SOURCES.glob("*.java")
    subprocess.run(["javac", "-proc:none", "-cp", jars, "-d", classes, *sources], check=True)
    return f"{classes}:{jars}"


def run_suite(suite, classpath, server, folder):
    """The number of tests that passed, and the names of those that were skipped."""
    options = [*jvm_options(folder), f"-Dbergy.uri={server.url}"]
    done = subprocess.run(
        ["java", *options, "-cp", classpath, "RunSuite", suite],
        env={**os.environ, "AWS_EC2_METADATA_DISABLED": "true"},
        capture_output=True,
        text=True,
        timeout=900,
    )
    outcomes = [line.split(" ", 1) for line in done.stdout.splitlines()]
    has_failed = done.returncode != 0 or any(outcome == "FAILED" for outcome, _ in outcomes)
    if has_failed:
        pytest.fail(done.stderr, pytrace=False)
    passed = sum(outcome == "SUCCESSFUL" for outcome, _ in outcomes)
    return passed, {name for outcome, name in outcomes if outcome == "ABORTED"}


@pytest.mark.parametrize(("suite", "passed"), [("TableSuite", 104), ("ViewSuite", 50)])
def test_the_compatibility_kit_passes(lake, tmp_path, classpath, suite, passed):
    folder = tmp_path / "java"
    folder.mkdir()
    # The suites commit entries for data files under /path/to, which nobody opens.
    lake.configure({"allowed-locations": [str(folder), "/path/to"]})
    with Server(lake) as server:
        assert run_suite(suite, classpath, server, folder) == (passed, SKIPPED[suite])


def write_table(lake, name, properties):
    def insert(first):
        return f"""
            INSERT INTO db.{name}
            SELECT i, nullif('k' || i % 3, 'k0'), DATE '2024-01-01' + (i // 10)::INT,
                   TIMESTAMPTZ '2024-01-01 12:00:00' + INTERVAL (i // 10) DAY, i + 0.25, {{'x': i}}
            FROM range({first}, {first + 10}) AS r(i);"""

    lake.sql(f"""
        CREATE TABLE db.{name} (id BIGINT NOT NULL, kind STRING, day DATE, moment TIMESTAMPTZ,
                                price DECIMAL(9, 2), point STRUCT<x: INT>)
        PARTITIONED BY (kind, day(moment)) TBLPROPERTIES ({properties});
        ALTER TABLE db.{name} SET IDENTIFIER FIELDS id;
        {insert(0)} {insert(10)}
        ALTER TABLE db.{name} ADD PARTITION FIELD truncate(1000, price);
        {insert(20)}
        DELETE FROM db.{name} WHERE id IN (2, 13, 24);""")


def test_java_plans_the_same_through_the_server(lake, tmp_path, classpath):
    lake.sql("CREATE NAMESPACE db")
    write_table(lake, "positions", "'format-version' = '2'")
    write_table(lake, "equalities", "'bergy.delete.equality' = 'true'")
    write_table(lake, "vectors", "'format-version' = '3'")
    assert lake.sql("SELECT DISTINCT content FROM db.equalities.delete_files") == [(2,)]
    with Server(lake) as server:
        assert run_suite("PlanningSuite", classpath, server, tmp_path) == (7, set())
        assert "/vectors/tasks" in server.log
