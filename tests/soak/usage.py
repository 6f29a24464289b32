"""What a process holds over time, and whether that stays flat."""

import os
from pathlib import Path
from statistics import median

WARM_UP_S = 300
SHORTEST_S = 2 * WARM_UP_S
# For each measure: its level over a stretch, and how far that may rise, as a share and an amount.
# Files and threads come and go with the queries, so a leak shows in their floor.
MEASURES = {
    "resident MiB": (median, 0.05, 0),
    "open files": (min, 0, 8),
    "threads": (min, 0, 8),
}


def sample(pid):
    folder = Path(f"/proc/{pid}")
    pages = int((folder / "statm").read_text().split()[1])
    return {
        "resident MiB": pages * os.sysconf("SC_PAGE_SIZE") / 2**20,
        "open files": len(os.listdir(folder / "fd")),
        "threads": len(os.listdir(folder / "task")),
    }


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
        print(f"{name} after the warm-up: {first:.1f} in the first third, {last:.1f} in the last")
        _, share, amount = MEASURES[name]
        assert last <= first * (1 + share) + amount, f"{name} grew from {first:.0f} to {last:.0f}"
