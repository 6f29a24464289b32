import pytest
from support.capped import CappedLake


@pytest.fixture
def lake(tmp_path):
    return CappedLake(tmp_path / "lake")
