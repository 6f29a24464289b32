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
