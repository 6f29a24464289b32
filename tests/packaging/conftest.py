"""What `make package` built, beside the program that $BERGY names."""

import subprocess
from pathlib import Path

import pytest
from support.lake import BERGY


def find_package(pattern):
    [path] = (Path(BERGY).parent / "packages").glob(pattern)
    return path


@pytest.fixture(scope="session")
def deb():
    return find_package("*.deb")


@pytest.fixture(scope="session")
def archive():
    return find_package("*.tar.gz")


@pytest.fixture(scope="session")
def deb_tree(deb, tmp_path_factory):
    """The .deb's files, unpacked but not installed."""
    folder = tmp_path_factory.mktemp("deb")
    subprocess.run(["dpkg-deb", "--extract", deb, folder], check=True)
    return folder
