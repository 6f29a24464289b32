"""50 clients in mixed classes. A sanitizer's report makes the server's exit fail the test."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.identity import User
from support.server import Server
from support.trino import Client, QueryError

CLIENTS = {"S": 25, "M": 15, "L": 10}
CLASSES = {
    "S": {"running": 4, "queued": 12, "memory-mb": 64, "time-limit-s": 600},
    "M": {"running": 3, "queued": 8, "memory-mb": 128, "threads": 2, "time-limit-s": 600},
    "L": {"running": 2, "queued": 4, "memory-mb": 64, "threads": 2, "time-limit-s": 3},
}
STEPS = 4
ENDLESS = "FROM range(1000000000000)"
SUPPRESSIONS = Path(__file__).with_name("threads.supp")


class Worker:
    def __init__(self, server, user, number):
        self.client = Client(server, user.headers)
        self.number = number
        self.random = random.Random(number)
        self.written = []

    def admitted(self, call, sql):
        while True:
            try:
                return call(sql)
            except QueryError as error:
                if "is full" not in str(error):
                    raise
                time.sleep(0.5 + self.random.random())

    def sql(self, sql):
        return self.admitted(self.client.sql, sql)

    def fails(self, message, call, argument):
        try:
            self.admitted(call, argument)
        except QueryError as error:
            assert message in str(error)
        else:
            raise AssertionError(f"{argument} did not fail")

    def insert(self):
        row = (self.number, self.random.getrandbits(30))
        assert self.sql(f"INSERT INTO events VALUES {row}") == [(1,)]
        return row

    def read(self):
        below = self.random.randrange(1, 10000)
        sql = f"SELECT count(*), max(nvl(n, 0)) FROM numbers WHERE n < {below}"
        assert self.sql(sql) == [(below, below - 1)]

    def write(self):
        self.written.append(self.insert())
        own = self.sql(f"FROM events WHERE client = {self.number}")
        assert sorted(own) == sorted(self.written)

    def commit(self):
        self.sql("START TRANSACTION")
        self.written.append(self.insert())
        self.client.sql("COMMIT")

    def roll_back(self):
        self.sql("START TRANSACTION")
        self.insert()
        self.client.sql("ROLLBACK")

    def cancel(self):
        answer = self.admitted(self.client.start, ENDLESS)
        assert self.client.follow(answer, "DELETE").status == 204

    def kill(self):
        answer = self.admitted(self.client.start, ENDLESS)
        self.sql(f"CALL system.kill_query('{answer['id']}')")
        self.fails("was killed", self.client.finish, answer)

    def overrun(self):
        sql = "SELECT count(DISTINCT hash(range)) FROM range(1000000000000)"
        self.fails("time limit of workload class L", self.client.sql, sql)

    def run(self, name):
        steps = {
            "S": [self.read, self.read, self.write, self.cancel],
            "M": [self.write, self.commit, self.roll_back, self.kill],
        }
        if name == "L":
            self.overrun()
        else:
            for _ in range(STEPS):
                self.random.choice(steps[name])()
        return self.written


def watch(server, root, is_over, seen):
    """Uses the catalog, and gathers system.queries, which keeps only the last that ended."""
    client = Client(server, root.headers)
    while True:
        is_last = is_over.wait(1)
        path = "/v1/namespaces/default/tables/events"
        assert server.request("GET", path, None, root.headers).status == 200
        rows = client.sql(
            "SELECT query_id, class, state, query, epoch_us(created_at), epoch_us(started_at), "
            "epoch_us(finished_at) FROM system.queries WHERE class <> 'control'"
        )
        seen.update({row[0]: row[1:] for row in rows})
        if is_last and all(row[-1] for row in rows):
            return


def most_at_once(spans):
    edges = sorted(edge for start, end in spans for edge in [(start, 1), (end, -1)])
    most = count = 0
    for _, change in edges:
        count += change
        most = max(most, count)
    return most


def check_limits(name, queries):
    running, queued = [], []
    for state, text, created, started, finished in queries:
        if state != "refused" and text not in ("COMMIT", "ROLLBACK"):
            running.append((started, finished))
            queued.append((created, started))
    assert most_at_once(running) == CLASSES[name]["running"]
    assert most_at_once(queued) == CLASSES[name]["queued"]
    starts = [started for _, started in sorted(queued)]
    assert starts == sorted(starts)


def test_fifty_clients_keep_every_limit(lake, monkeypatch):
    monkeypatch.setenv("TSAN_OPTIONS", f"suppressions={SUPPRESSIONS}")
    lake.configure({"workloads": CLASSES})
    root = User(lake, "root", admin=True)
    users = {name: User(lake, f"user_{name.lower()}") for name in CLASSES}
    lake.sql(
        "CREATE TABLE numbers AS SELECT range AS n FROM range(10000);"
        "CREATE TABLE events (client INT, value INT); GRANT SELECT, INSERT ON CATALOG TO public;"
        + "".join(f"CREATE ROLE workload_{n}; GRANT workload_{n} TO user_{n};" for n in "sml")
    )
    names = list(Counter(CLIENTS).elements())
    seen = {}
    is_over = threading.Event()
    with Server(lake) as server, ThreadPoolExecutor(len(names) + 1) as pool:
        watcher = pool.submit(watch, server, root, is_over, seen)
        runs = [
            pool.submit(Worker(server, users[name], number).run, name)
            for number, name in enumerate(names)
        ]
        try:
            written = [row for run in runs for row in run.result()]
        finally:
            is_over.set()
        watcher.result()

    assert sorted(lake.sql("FROM events")) == sorted(written)
    for name in CLASSES:
        check_limits(name, [query[1:] for query in seen.values() if query[0] == name])
    states = {query[1] for query in seen.values()}
    assert states == {"finished", "failed", "refused", "killed", "cancelled"}
