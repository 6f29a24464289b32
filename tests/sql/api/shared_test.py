"""The shared libraries, as another program loads them."""

import re
import subprocess
from pathlib import Path

import pytest
from support.host import run_cases
from support.lake import ROOT
from support.library import FOLDER


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("library", "headers"),
    [("libbergy.so", ["bergy.h"]), ("libbergy-sql.so", ["bergy.h", "sql.h"])],
)
def test_only_the_headers_functions_are_exported(library, headers):
    text = "".join((ROOT / "include/bergy" / header).read_text() for header in headers)
    declared = re.findall(r"^BERGY_API [^(]*?(bergy_\w+)\(", text, re.MULTILINE)
    exported = output("nm", "--dynamic", "--defined-only", "--just-symbols", FOLDER / library)
    assert sorted(exported.split()) == sorted(declared)
    assert (b"libduckdb.so" in (FOLDER / library).read_bytes()) == ("sql.h" in headers)


def test_pyarrow_through_ctypes():
    run_cases(Path(__file__).with_name("pyarrow_cases.py"))


def test_duckdb_is_found_from_a_program_with_a_sanitizer(tmp_path):
    """Its dlopen() ignores the RUNPATH of libbergy-sql."""
    program = tmp_path / "copy"
    flags = [f"-I{ROOT}/include", f"-L{FOLDER}", "-lbergy-sql", f"-Wl,-rpath,{FOLDER}"]
    output("cc", "-fsanitize=address", ROOT / "examples/copy.c", *flags, "-o", program)
    assert output("env", "ASAN_OPTIONS=detect_leaks=0", program, tmp_path / "lake") == (
        "500 rows copied\n"
    )
