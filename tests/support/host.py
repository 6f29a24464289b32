"""Python processes that load the build's libraries, which may have a sanitizer."""

import os
import re
import subprocess
import sys
from pathlib import Path

from support.lake import BERGY, TIMEOUT_S


def host_environment():
    """The variables with which a new Python process can load the libraries and the package."""
    folder = Path(BERGY).parent
    variables = {"PYTHONPATH": str(folder / "python")}
    needed = subprocess.check_output(["ldd", folder / "libbergy-sql.so"], text=True)
    # A sanitized library works only in a process that loaded the sanitizer first, and that must
    # find C++'s exceptions. Python itself leaks, so api_test.c looks for leaks.
    if sanitizer := re.findall(r"/\S*libasan\S*", needed):
        preload = " ".join(sanitizer + re.findall(r"/\S*libstdc\+\+\S*", needed))
        variables |= {
            "LD_PRELOAD": preload,
            "ASAN_OPTIONS": "detect_leaks=0",
            "PYTHONMALLOC": "malloc",
        }
    return variables


def run_python(*arguments, **variables):
    return subprocess.run(
        [sys.executable, *arguments],
        env=os.environ | host_environment() | variables,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_S,
    )


def run_cases(file):
    """Run a file of tests in such a process."""
    done = run_python("-m", "pytest", "--quiet", file)
    assert done.returncode == 0, done.stdout + done.stderr
