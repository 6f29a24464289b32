"""A long mixed load on one server, with kills around it. See docs/hardening.md."""

import os
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

from soak import ledger, others, usage, writers

SECONDS = 60 * float(os.environ.get("SOAK_MINUTES", "20"))
SEED = os.environ.get("SOAK_SEED", "1")
OVERTIME_S = 300
CLIENTS = [
    *[writers.Writer] * 3,
    writers.BranchWriter,
    writers.RestWriter,
    writers.KilledQueryWriter,
    writers.KilledProcessWriter,
    writers.KilledServerWriter,
    others.Reader,
    others.TagReader,
    others.KilledReader,
    others.Consumer,
    others.Maintainer,
]
# A run goes on until each of these has happened, so that none passes by doing nothing.
REQUIRED = {
    *("insert", "update", "delete", "merge", "transaction", "rollback"),
    *("branch merge", "REST commit", "stream consumed", "invariant read", "tag read"),
    *("compaction", "manifest rewrite", "file expired", "orphan removed"),
    *("read killed", "write killed"),
    *("process killed before its commit", "server killed before its commit"),
}


class Run:
    def __init__(self, server):
        self.server = server
        self.clients = [kind(server, n, Random(f"{SEED} {n}")) for n, kind in enumerate(CLIENTS)]
        self.maintainer = self.clients[CLIENTS.index(others.Maintainer)]
        self.is_over = threading.Event()
        self.outcomes = []
        self.samples = []
        self.threads = usage.count_threads(server.process.pid)

    def repeat(self, client):
        try:
            while not self.is_over.wait(client.random.uniform(0, client.longest_pause_s)):
                self.maintainer.steps_began[client] = time.time()
                self.outcomes.extend(client.step())
                del self.maintainer.steps_began[client]
        finally:
            self.is_over.set()

    def watch(self):
        start = time.monotonic()
        while not self.is_over.is_set():
            elapsed = time.monotonic() - start
            self.samples.append((elapsed, usage.sample(self.server.process.pid)))
            if elapsed >= SECONDS:
                missing = REQUIRED - set(self.outcomes)
                if not missing:
                    return
                assert elapsed < SECONDS + OVERTIME_S, f"these never happened: {missing}"
            time.sleep(1)

    def load(self):
        with ThreadPoolExecutor(len(self.clients)) as pool:
            running = [pool.submit(self.repeat, client) for client in self.clients]
            try:
                self.watch()
            finally:
                self.is_over.set()
        for each in running:
            each.result()

    def report(self):
        print(f"\nSeed {SEED}, {self.samples[-1][0]:.0f} s")
        for outcome, count in sorted(Counter(self.outcomes).items()):
            print(f"{count:8} {outcome}")
        samples = [sample for _, sample in self.samples]
        for name, values in usage.levels(samples, min(len(samples), 20)).items():
            print(f"{name}, over time:", *(f"{value:.0f}" for value in values))

    def check_usage(self):
        # PyIceberg keeps a connection open, and so a thread.
        usage.check_threads_end(self.server.process.pid, self.threads + 2)
        if SECONDS < usage.SHORTEST_S:
            print(f"Memory is judged only in a run of {usage.SHORTEST_S // 60} minutes or more.")
        else:
            warm = [sample for at, sample in self.samples if at > usage.WARM_UP_S]
            print("In thirds, after the warm-up:", usage.levels(warm, 3))
            usage.check_flat(warm)


def test_soak(lake, server):
    ledger.create(lake)
    run = Run(server)
    try:
        run.load()
    finally:
        run.report()

    # New processes read the result, so that no cache of the server's can stand in for the files.
    lake.run("check")
    ledger.check_invariants(lake.sql)
    for client in run.clients:
        if isinstance(client, writers.Writer):
            client.account.check(lake.sql)
        elif isinstance(client, others.Consumer):
            for table in ledger.TABLES:
                assert client.consume(table) == "stream consumed"
                ledger.check_replica(lake.sql, table)
    run.check_usage()
