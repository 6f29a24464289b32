"""The place and time in which the stored lakes are written and opened.

Iceberg records absolute paths, so a lake works only where it was written. That is FOLDER, which
the processes of a machine take in turn.
"""

import fcntl
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from support.lake import Lake

HERE = Path(__file__).parent
LAKES = HERE / "lakes"
FOLDER = Path("/tmp/bergy-compatibility")
START = datetime(2026, 1, 5, tzinfo=UTC).timestamp()
# The writing is over by then, and no receipt has expired.
READING_MINUTE = 20


class SiteLake(Lake):
    """Its commands run with world.c."""

    def __init__(self):
        super().__init__(FOLDER / "lake")
        self.world = FOLDER / "world.so"
        subprocess.check_call(["cc", "-shared", "-fPIC", "-o", self.world, HERE / "world.c"])
        self.set_clock(READING_MINUTE)

    def set_clock(self, minute):
        self.shift_s = round(START + 60 * minute - time.time())

    def command(self, *words):
        sanitizer = f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0"
        world = [f"LD_PRELOAD={self.world}", f"CLOCK_SHIFT_S={self.shift_s}", "TZ=UTC"]
        return ["env", sanitizer, *world, *super().command(*words)]


@contextmanager
def turn():
    # Unlike a file in /tmp, a folder there can be opened whichever user made it.
    lock = FOLDER.with_suffix(".lock")
    lock.mkdir(exist_ok=True)
    descriptor = os.open(lock, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def empty_site():
    with turn():
        # A killed run leaves the folder. If it is another user's, mkdir fails.
        if FOLDER.exists() and FOLDER.lstat().st_uid == os.geteuid():
            shutil.rmtree(FOLDER)
        FOLDER.mkdir(mode=0o700)
        try:
            yield SiteLake()
        finally:
            shutil.rmtree(FOLDER)


def pack(archive):
    neutral = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner", f"--mtime=@{START:.0f}"]
    subprocess.check_call(["tar", "-czf", archive, *neutral, "-C", FOLDER, "lake", "imports"])


def unpack(archive):
    subprocess.check_call(["tar", "-xzf", archive, "--no-same-owner", "-C", FOLDER])
