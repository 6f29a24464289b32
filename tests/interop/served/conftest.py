"""Each engine on a served lake, with only the settings that `bergy serve` prints for it."""

import re
from functools import partial

import pytest
from pyiceberg.catalog import load_catalog

# Over REST, a new lake has no namespace.
USE_DEFAULT = ("CREATE SCHEMA IF NOT EXISTS default", "USE default")


def printed_settings(server, engine):
    block = server.wait_for(rf"# {engine}.*\n((?:.+\n)+)").group(1)
    return dict(line.split("=", 1) for line in block.splitlines())


@pytest.fixture
def spark_catalog(server):
    prefix = "spark.sql.catalog.lakehouse."
    settings = printed_settings(server, "Spark").items()
    return {key.removeprefix(prefix): text for key, text in settings if key.startswith(prefix)}


@pytest.fixture
def spark_sql(spark, spark_catalog):
    return partial(spark.sql, spark_catalog, *USE_DEFAULT)


@pytest.fixture
def trino_sql(trino, server):
    settings = printed_settings(server, "Trino")
    assert settings.pop("connector.name") == "iceberg"
    return partial(trino.sql, trino.add_catalog(settings), *USE_DEFAULT)


@pytest.fixture
def flink_sql(flink, server):
    use_default = ("CREATE DATABASE IF NOT EXISTS `default`", "USE `default`")
    return partial(flink.sql, {"type": "rest", "uri": server.url}, *use_default)


@pytest.fixture
def pyiceberg(server):
    name, uri = re.search(r'load_catalog\("(.*)", uri="(.*)"\)', server.log).groups()
    return load_catalog(name, uri=uri)
