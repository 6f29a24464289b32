"""Iceberg Java reads what merges of catalog branches write."""

import json
import os
import subprocess
from pathlib import Path

from support.lake import BERGY


def test_java_agrees_with_the_model_after_each_merge(java, tmp_path):
    program = Path(BERGY).parent / "tests/sql_refs_merge_model_test"
    subprocess.run([program], env=os.environ | {"BERGY_MODEL_KEEP": str(tmp_path)}, check=True)
    merges = [json.loads(line) for line in (tmp_path / "merges.jsonl").read_text().splitlines()]
    assert len(merges) > 30
    for merge in merges:
        metadata = json.loads(Path(merge["metadata"].removeprefix("file:")).read_text())
        has_lineage = metadata["format-version"] == 3
        rows = sorted(java.read(merge["metadata"], lineage=has_lineage), key=lambda row: row["k"])
        assert "\n".join(f"{row['k']}|{row['v']}" for row in rows) == merge["rows"]
        if has_lineage:
            assert len({row["_row_id"] for row in rows} - {None}) == len(rows)
