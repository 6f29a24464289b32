"""The public C API and the libraries' symbols only grow."""

import shutil
import subprocess

import pytest
from compatibility import api
from support.lake import ROOT


@pytest.fixture(scope="module", autouse=True)
def abigail():
    subprocess.check_call([ROOT / "scripts/install-packages", "abi"])


def test_the_api_is_its_baseline():
    facts = api.current()
    assert api.broken(facts) == [], "the API may only grow"
    new = facts - set(api.BASELINE.read_text().splitlines())
    assert new == set(), "the API grew: run `make api-baseline`"


def edited(tmp_path, header, old, new):
    include = shutil.copytree(ROOT / "include", tmp_path / "include")
    path = include / "bergy" / header
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return api.current(include=include)


@pytest.mark.parametrize(
    ("header", "old", "new", "subject"),
    [
        ("bergy.h", "BERGY_API void bergy_scan_free(bergy_scan *scan);", "", "bergy_scan_free"),
        ("bergy.h", "int64_t bergy_file_record", "int32_t bergy_file_record", "bergy_file_record"),
        ("bergy.h", "const char *folder", "char *folder", "bergy_lake_open"),
        ("sql.h", '#include "bergy/arrow.h"', "struct ArrowArrayStream;", "includes bergy/arrow"),
        ("error.h", "BERGY_IO = 9", "BERGY_IO = 99", "BERGY_IO"),
        ("error.h", "SIZE 2048", "SIZE 4096", "struct bergy_error"),
        ("arrow.h", "int64_t offset;", "int64_t offset, more;", "n_buffers at bit"),
        ("arrow.h", "NULLABLE 2", "NULLABLE 8", "ARROW_FLAG_NULLABLE"),
    ],
)
def test_a_removal_or_change_is_a_break(tmp_path, header, old, new, subject):
    assert subject in "\n".join(api.broken(edited(tmp_path, header, old, new)))


def test_an_addition_is_no_break(tmp_path):
    more = "BERGY_MORE = 99 } bergy_status;\nvoid bergy_more(void);"
    facts = edited(tmp_path, "error.h", "} bergy_status;", more)
    assert api.broken(facts) == []
    assert facts - api.current() == {
        "bergy/error.h declares bergy_more: void ()",
        "enum bergy_status: BERGY_MORE = 99",
    }


def test_a_lost_symbol_is_a_break(tmp_path):
    for library in api.LIBRARIES:
        command = [
            "cc",
            "-shared",
            f"-Wl,-soname,{library}.0",
            "-o",
            tmp_path / library,
            "-xc",
            "-",
        ]
        subprocess.run(command, input=b"void bergy_version(void) {}", check=True)
    broken = api.broken(api.current(folder=tmp_path))
    assert "libbergy.so.0 exports bergy_lake_open" in broken
    assert "libbergy-sql.so.0 exports bergy_connection_open" in broken
    assert "libbergy.so.0 exports bergy_version" not in broken
