import pytest


@pytest.fixture
def lake(lake):
    """At the usual low priority, a busy machine would leave the queries almost no time."""
    lake.configure({"workloads": {"M": {"nice": 0}}})
    return lake
