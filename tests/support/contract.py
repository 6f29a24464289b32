"""Runs tests/storage/contract_test.c on a remote location."""

import json
import os
import subprocess
from pathlib import Path

from support.lake import BERGY, TIMEOUT_S


def check_storage_contract(location, settings):
    contract = {
        "BERGY_CONTRACT_LOCATION": location,
        "BERGY_CONTRACT_SETTINGS": json.dumps(settings),
    }
    program = Path(BERGY).parent / "tests/storage_contract_test"
    done = subprocess.run(
        [program], env=os.environ | contract, capture_output=True, text=True, timeout=TIMEOUT_S
    )
    assert done.returncode == 0, done.stdout + done.stderr
