"""What pip installs from a wheel and from a git URL, outside the checkout: `make check-python`."""

import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile

import nbformat
import pytest
from support.lake import ROOT, Lake
from support.notebook import NOTEBOOK, run_notebook
from support.server import Server

BUILD_TIMEOUT_S = 1200


def run(*command, cwd, status=0, **variables):
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=BUILD_TIMEOUT_S,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("pip")


@pytest.fixture(scope="module")
def repository(scratch):
    """The working tree as one commit, so that the tests see changes that are not committed yet."""
    folder = scratch / "repository"
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], [*identity, "commit", "--message", "Test"]):
        run("git", *words, cwd=folder, GIT_CONFIG_GLOBAL=os.devnull)
    return folder


def pip(scratch, *words):
    """Each build has the same layout under `scratch`, so ccache compiles only for the first."""
    run(
        *(sys.executable, "-m", "pip", *words),
        cwd=scratch,
        TMPDIR=scratch,
        SKBUILD_BUILD_DIR="build",
        CMAKE_C_COMPILER_LAUNCHER="ccache",
        CCACHE_DIR=scratch / "ccache",
        CCACHE_BASEDIR=scratch,
    )


def install(scratch, name, requirement):
    """A new environment that holds nothing else."""
    folder = scratch / name
    venv.create(folder, symlinks=True)
    pip(scratch, "--python", folder / "bin/python", "install", requirement)
    return folder


@pytest.fixture(scope="module")
def wheel(scratch, repository):
    """Built from the sdist, which therefore must hold all that the build needs."""
    run(sys.executable, "-m", "build", "--sdist", "--outdir", scratch, cwd=repository)
    [sdist] = scratch.glob("*.tar.gz")
    pip(scratch, "wheel", "--no-cache-dir", sdist)
    [built] = scratch.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def from_wheel(scratch, wheel):
    return install(scratch, "from-wheel", wheel)


@pytest.fixture(scope="module")
def from_git(scratch, repository):
    return install(scratch, "from-git", f"git+{repository.as_uri()}")


@pytest.fixture(params=["from_wheel", "from_git"])
def installed(request):
    return request.getfixturevalue(request.param)


def loaded_libraries(*command, cwd):
    """Of ours, by name. A build's copy would work too, but only on this machine."""
    output = run(*command, cwd=cwd, LD_DEBUG="libs")
    found = re.findall(r"calling init: (\S+)/(lib(?:duckdb|bergy)\S*)", output)
    return {name: os.path.realpath(folder) for folder, name in found}


def test_the_demo_runs(installed, tmp_path):
    output = run(installed / "bin/bergy", "demo", cwd=tmp_path, TMPDIR=tmp_path)
    assert re.search(r"Biscoe\W+168", output), output


def test_the_server_holds_the_console(installed, tmp_path, monkeypatch):
    monkeypatch.setattr("support.lake.BERGY", str(installed / "bin/bergy"))
    with Server(Lake(tmp_path / "lake")) as server:
        assert b"console.js" in server.request("GET", "/ui/").body
        assert server.request("GET", "/ui/console.js").status == 200


def test_the_package_and_the_command_share_a_lake_and_use_their_own_libraries(installed, tmp_path):
    [libraries] = installed.resolve().glob("lib/*/site-packages/bergy/lib")
    script = "import bergy; bergy.connect('lake').sql('CREATE TABLE t AS SELECT ? AS id', [7])"
    own = {"libbergy-sql.so": str(libraries), "libduckdb.so": str(libraries / "bergy")}
    assert loaded_libraries(installed / "bin/python", "-c", script, cwd=tmp_path) == own
    query = [installed / "bin/bergy", "--lake", "lake", "sql", "--format", "csv", "FROM t"]
    assert run(*query, cwd=tmp_path).split() == ["id", "7"]
    # The command imports the package before it becomes the program.
    assert loaded_libraries(*query, cwd=tmp_path) == own


def test_the_wheel_suits_later_pythons_and_holds_the_licences(wheel):
    assert "-cp310-abi3-linux_" in wheel.name
    names = zipfile.ZipFile(wheel).namelist()
    licences = {name.split("/licenses/")[1] for name in names if "/licenses/" in name}
    assert licences >= {"LICENSE", "LICENSE.duckdb", "THIRD-PARTY-LICENSES"}
    assert {name.split("/")[0].split("-")[0] for name in names} == {"bergy"}


def test_a_type_checker_sees_the_types(from_wheel, tmp_path):
    (tmp_path / "use.py").write_text(
        "import bergy\n"
        "db = bergy.connect('lake')\n"
        "count: int = db.append('t', db.sql('SELECT ?', [1]))\n"
        "db.append('t', [1])\n"
    )
    mypy = [sys.executable, "-m", "mypy", "--python-executable", from_wheel / "bin/python"]
    output = run(*mypy, "--strict", "use.py", cwd=tmp_path, status=1)
    assert re.findall(r"use.py:(\d+): error: .*\[(.+)\]", output) == [("4", "arg-type")]


def test_the_notebook_runs_and_plots(from_wheel, tmp_path):
    [packages] = from_wheel.glob("lib/*/site-packages")
    run_notebook(sys.executable, tmp_path, {"PYTHONPATH": str(packages)})


def test_the_notebook_is_stored_without_outputs():
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    assert [cell.id for cell in notebook.cells if cell.get("outputs")] == []
