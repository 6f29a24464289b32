"""A lake whose processes are killed when they take too much memory or CPU time."""

import functools
import os
from pathlib import Path

from support.lake import BERGY, Lake

CAP_MIB = 256
CPU_S = 20
# RLIMIT_DATA counts each thread's whole stack, and DuckDB starts threads for each core.
STACK_MIB = 8
STACKS_MIB = 2 * STACK_MIB * os.cpu_count()


@functools.cache
def has_asan():
    return b"__asan_init" in Path(BERGY).read_bytes()


class CappedLake(Lake):
    def __init__(self, path, cap_mib=CAP_MIB):
        super().__init__(path)
        self.cap_mib = cap_mib

    def command(self, *words):
        limits = ["prlimit", f"--cpu={CPU_S}", f"--stack={STACK_MIB << 20}:", "--core=0"]
        if not has_asan():
            limits.append(f"--data={(self.cap_mib + STACKS_MIB) << 20}")
            return [*limits, *super().command(*words)]
        # ASan reserves terabytes, so it must keep the cap itself. It copies a block to grow it.
        options = [
            os.environ.get("ASAN_OPTIONS", ""),
            f"hard_rss_limit_mb={2 * self.cap_mib}",
            f"max_allocation_size_mb={self.cap_mib}",
            "quarantine_size_mb=16",
            "abort_on_error=1",
        ]
        return ["env", f"ASAN_OPTIONS={':'.join(options)}", *limits, *super().command(*words)]
