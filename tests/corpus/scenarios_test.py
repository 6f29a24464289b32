"""The corpus's scenarios, on SeaweedFS with PostgreSQL."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest
from support.lake import BERGY, TIMEOUT_S

SCENARIOS = ["tables", "changes", "streams", "branches", "maintenance", "access"]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_scenario_passes_on_remote_storage(scenario, seaweedfs, postgres, tmp_path):
    folder = Path(os.environ["BERGY_CORPUS"]).parent
    catalog, warehouse = postgres.new_database(), seaweedfs.location()
    remote = tmp_path / "bergy"
    command = shlex.join([BERGY, "--catalog", catalog, "--warehouse", warehouse])
    remote.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    remote.chmod(0o755)

    done = subprocess.run(
        [folder / "tools/run-scenarios", "--bergy", remote, folder / f"scenarios/{scenario}.test"],
        env=os.environ | seaweedfs.env,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_S,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(postgres.sql("SELECT count(*) FROM bergy_commits", catalog)) > 1
    stored = seaweedfs.shell(f"fs.tree /buckets/{warehouse.removeprefix('s3://')}")
    assert ".parquet" in stored
