"""The heavy peers. Each starts when a test first asks for it, and serves the rest of the run."""

from contextlib import closing

import pytest
from interop.harness.engines import Flink, IcebergJava, Spark
from interop.harness.tables import Warehouse
from interop.harness.trino import Trino


@pytest.fixture(scope="session")
def java(tmp_path_factory):
    with closing(IcebergJava(tmp_path_factory.mktemp("java"))) as peer:
        yield peer


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with closing(Spark(tmp_path_factory.mktemp("spark"))) as peer:
        yield peer


@pytest.fixture(scope="session")
def flink(tmp_path_factory):
    with closing(Flink(tmp_path_factory.mktemp("flink"))) as peer:
        yield peer


@pytest.fixture(scope="session")
def trino(tmp_path_factory):
    with closing(Trino(tmp_path_factory.mktemp("trino"))) as server:
        yield server


@pytest.fixture
def warehouse(tmp_path):
    return Warehouse(tmp_path / "hadoop")
