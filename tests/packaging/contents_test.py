"""The packages' files, as the tools that read them see them."""

import json
import re
import subprocess
import tarfile
from pathlib import Path

from support.lake import BERGY, ROOT, TIMEOUT_S


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_lintian_has_no_warning(deb):
    output_of("lintian", "--fail-on", "error,warning", deb)


def test_systemd_takes_the_unit_and_finds_it_hardened(deb_tree, tmp_path):
    unit = tmp_path / "bergy.service"
    text = (deb_tree / "lib/systemd/system/bergy.service").read_text()
    unit.write_text(text.replace("=/usr/bin/", f"={deb_tree}/usr/bin/"))
    done = output_of("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit)
    assert "bergy" not in done.stderr
    output_of("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)


def test_the_manual_page_has_all_that_the_help_says(deb_tree):
    page = deb_tree / "usr/share/man/man1/bergy.1.gz"
    done = output_of("env", "MANWIDTH=200", "man", "--warnings", "--local-file", page)
    assert done.stderr == ""
    text = " ".join(done.stdout.lower().split())
    commands = re.findall(r"^  ([a-z]+) ", output_of(BERGY, "--help").stdout, re.MULTILINE)
    assert "serve" in commands
    for command in commands:
        for line in re.findall(r"^  (.*)", output_of(BERGY, command, "--help").stdout, re.M):
            assert " ".join(line.lower().split()) in text


def list_console_packages():
    """With those that only other packages depend on, and without the bundler."""
    lock = json.loads((ROOT / "console/package-lock.json").read_text())
    return [
        path.rpartition("node_modules/")[2]
        for path, package in lock["packages"].items()
        if path and not package.get("dev") and "esbuild" not in path
    ]


def test_the_licences_cover_what_each_package_holds(deb_tree, archive):
    with tarfile.open(archive) as tar:
        [name] = [name for name in tar.getnames() if name.endswith("/THIRD-PARTY-LICENSES")]
        archived = tar.extractfile(name).read().decode()
        carried = [Path(name).name for name in tar.getnames() if "/lib/bergy/lib" in name]
    bundled = [f"==== In the console: {name} ====" for name in list_console_packages()]
    assert bundled
    for text in [archived, (deb_tree / "usr/share/doc/bergy/copyright").read_text()]:
        for words in ["DuckDB Foundation", "third_party/re2", "UNICODE, INC.", "CC0", *bundled]:
            assert words in text
    carried.remove("libduckdb.so")
    assert carried
    for name in carried:
        assert f"==== {name}" in archived
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in archived


def test_the_examples_build_against_the_unpacked_archive(archive, tmp_path):
    output_of("tar", "-xf", archive, "-C", tmp_path, "--strip-components=1")
    output_of(ROOT / "scripts/check-install", tmp_path)
