"""The lake's configuration file."""

import pytest


def test_it_names_the_catalog_and_moves_the_warehouse(lake, tmp_path):
    lake.configure({"name": "prod", "warehouse": "../elsewhere"})
    assert lake.value("CREATE TABLE t AS SELECT 7 AS n; SELECT n FROM prod.default.t") == 7
    assert len(list((tmp_path / "elsewhere").rglob("*.parquet"))) == 1
    assert lake.files() == []
    lake.configure({})
    assert lake.value("SELECT n FROM lakehouse.default.t") == 7


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ([], "JSON object"),
        ({"warehous": "w"}, 'did you mean "warehouse"'),
        ({"name": ""}, "empty"),
        ({"warehouse": "ftp://127.0.0.1/w"}, "ftp"),
        ({"allowed-locations": "/data"}, "allowed-locations"),
        ({"allowed-locations": [""]}, "not empty"),
    ],
)
def test_a_mistake_is_refused(lake, settings, cause):
    lake.configure(settings)
    message = lake.error("CREATE NAMESPACE n")
    assert "bergy.json" in message and cause in message


def test_the_warehouse_is_remembered_from_its_first_commit(lake, tmp_path):
    def folder_of_new(table, *options):
        lake.sql(f"CREATE TABLE {table} (id INT)", *options)
        return lake.metadata_file(table).removeprefix(f"file://{tmp_path}/").split("/")[0]

    lake.sql("SELECT 1", "--warehouse", tmp_path / "only-read")
    assert folder_of_new("a") == "lake"
    assert folder_of_new("b", "--warehouse", tmp_path / "chosen") == "chosen"
    assert folder_of_new("c") == "chosen"
    lake.configure({"warehouse": "../configured"})
    assert folder_of_new("d") == "configured"
    lake.configure({})
    assert folder_of_new("e", "--warehouse", lake.path / "warehouse") == "lake"
    assert folder_of_new("f") == "lake"
