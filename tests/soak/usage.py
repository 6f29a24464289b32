"""What a process holds over time, and whether that stays flat."""

import os
import time
from pathlib import Path
from statistics import median

# The caches of metadata, of catalog pages and of ended queries take this long to fill.
WARM_UP_S = 8 * 60
SHORTEST_S = WARM_UP_S + 5 * 60
# For each measure: its level over a stretch, and how far that may rise, as a share and an amount.
# Files come and go with the queries, so a leak shows in their floor.
MEASURES = {"resident MiB": (median, 0.05, 0), "open files": (min, 0, 8)}


def sample(pid):
    folder = Path(f"/proc/{pid}")
    pages = int((folder / "statm").read_text().split()[1])
    return {
        "resident MiB": pages * os.sysconf("SC_PAGE_SIZE") / 2**20,
        "open files": len(os.listdir(folder / "fd")),
    }


def count_threads(pid):
    return len(os.listdir(f"/proc/{pid}/task"))


def check_threads_end(pid, most, patience_s=60):
    """Each query has threads of its own, so only a server at rest shows those left behind."""
    deadline = time.monotonic() + patience_s
    while (count := count_threads(pid)) > most:
        assert time.monotonic() < deadline, f"{count} threads are left, not {most}"
        time.sleep(0.1)


def levels(samples, count):
    """Of each measure, in each of `count` equal stretches of the samples."""
    size = len(samples) // count
    stretches = [samples[start * size :][:size] for start in range(count)]
    return {
        name: [level(each[name] for each in stretch) for stretch in stretches]
        for name, (level, _, _) in MEASURES.items()
    }


def check_flat(samples):
    for name, (first, _, last) in levels(samples, 3).items():
        _, share, amount = MEASURES[name]
        assert last <= first * (1 + share) + amount, f"{name} grew from {first:.0f} to {last:.0f}"
