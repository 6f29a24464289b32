import subprocess

import pytest
from support.lake import ROOT


@pytest.mark.parametrize(
    ("file", "include", "objection"),
    [
        ("table/a.c", '"format/b.h"', None),
        ("engine/a.c", "<duckdb.h>", None),
        ("format/deep/a.h", '"table/b.h"', "a.h:1: format/ may not include table/b.h"),
        ("base/a.c", "<sql/b.h>", "may not include"),
        ("base/a.c", '"base/../sql/b.h"', "by its path"),
        ("sql/a.c", "<duckdb.h>", "only engine/"),
        ("misc/a.c", "<stdio.h>", "not a layer"),
    ],
)
def test_include(tmp_path, file, include, objection):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f"#include {include}\n")
    done = subprocess.run([ROOT / "scripts/check-layers", tmp_path], capture_output=True, text=True)
    assert done.returncode == (1 if objection else 0)
    assert objection in done.stderr if objection else done.stderr == ""
