import pytest
from support.trino import Client


@pytest.fixture
def client(server):
    return Client(server)
