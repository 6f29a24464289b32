import pytest
from deploy.stack import Stack


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """The Compose stack, running. The chart's pods use its database and store too."""
    with Stack(tmp_path_factory.mktemp("stack")) as running:
        running.up()
        yield running
