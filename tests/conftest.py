"""Fixtures for the tests that run the program."""

import os
import signal

import pytest
from support.lake import Lake
from support.postgres import Postgres
from support.seaweedfs import SeaweedFS
from support.server import Server

# No test may find the developer's own account.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ["AWS_CONFIG_FILE"] = os.environ["AWS_SHARED_CREDENTIALS_FILE"] = os.devnull
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# A shell's background job ignores Ctrl-C, and so would each process that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def read_cache(tmp_path_factory, monkeypatch):
    """Each test starts with an empty cache of remote files, and leaves the user's alone."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("BERGY_CACHE_DIR", str(folder))
    return folder


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path / "lake")


@pytest.fixture
def server(lake):
    with Server(lake) as running:
        yield running


@pytest.fixture(scope="session")
def seaweedfs(tmp_path_factory):
    with SeaweedFS(tmp_path_factory.mktemp("seaweedfs")) as store:
        yield store


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server
