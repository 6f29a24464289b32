"""Fixtures for the tests that run the program."""

import os

import pytest
from support.lake import Lake
from support.server import Server

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path / "lake")


@pytest.fixture
def server(lake):
    with Server(lake) as running:
        yield running
