"""The clients that change no row of the ledger: readers, stream consumers and maintenance."""

from itertools import cycle, product

from soak.ledger import ALL_ROWS, COLUMNS, GRACE_S, TABLES, check_invariants, check_replica
from soak.writers import commits
from support.trino import Client, QueryError

ALL_TABLES = [*TABLES, *(f"{name}_replica" for name in TABLES)]


class Reader:
    pause_s = 1.0

    def __init__(self, server, number, random):
        self.client = Client(server)
        self.random = random

    def step(self):
        check_invariants(self.client.sql)
        return ["invariant read"]


class TagReader(Reader):
    """A tag must keep its rows while maintenance deletes files around it."""

    pause_s = 4.0
    reads_left = 0

    def rows(self):
        return sorted(Client(self.client.server, ref="pinned").sql(f"FROM {ALL_ROWS}"))

    def step(self):
        if self.reads_left == 0:
            self.client.sql("DROP TAG IF EXISTS pinned")
            self.client.sql("CREATE TAG pinned")
            self.pinned = self.rows()
            self.reads_left = 20
        self.reads_left -= 1
        assert self.rows() == self.pinned, "the rows of a tag changed"
        return ["tag read"]


class KilledReader(Reader):
    pause_s = 5.0

    def step(self):
        answer = self.client.start("FROM range(1000000000000)")
        self.client.sql(f"CALL system.kill_query('{answer['id']}')")
        try:
            self.client.finish(answer)
        except QueryError as error:
            assert "was killed" in str(error), error
        return ["read killed"]


class Consumer(Reader):
    """Keeps a replica of each table from its stream."""

    pause_s = 2.0

    def step(self):
        return [self.consume(self.random.choice(list(TABLES)))]

    def consume(self, table):
        changes = f"FROM {table}_feed WHERE _change_type IN"
        key = "owner * 1000000000000 + entry * 1000 + part"
        self.client.sql("START TRANSACTION")
        self.client.sql(
            f"DELETE FROM {table}_replica "
            f"WHERE {key} IN (SELECT {key} {changes} ('DELETE', 'UPDATE_BEFORE'))"
        )
        self.client.sql(
            f"INSERT INTO {table}_replica SELECT {COLUMNS} {changes} ('INSERT', 'UPDATE_AFTER')"
        )
        check_replica(self.client.sql, table)
        return "stream consumed" if commits(self.client, ["COMMIT"]) else "conflict"


class Maintainer(Reader):
    """Takes the procedures and tables in turn. One counts only if it did something."""

    pause_s = 0.5

    def __init__(self, server, number, random):
        super().__init__(server, number, random)
        tasks = [self.compact, self.rewrite_manifests, self.expire, self.remove_orphans]
        self.turns = cycle(product(ALL_TABLES, tasks))

    def step(self):
        table, task = next(self.turns)
        try:
            return task(table)
        except QueryError as error:
            assert error.error["errorName"] == "TRANSACTION_CONFLICT", error
            return ["conflict"]

    def call(self, procedure, table, *arguments):
        listed = ", ".join([f"'{table}'", *arguments])
        return self.client.sql(f"CALL system.{procedure}({listed})")

    def older_than(self):
        return f"older_than => now() - INTERVAL {GRACE_S + 1} SECOND"

    def compact(self, table):
        [counts] = self.call("rewrite_data_files", table, "options => map('min-input-files', '2')")
        return ["compaction"] if any(counts) else []

    def rewrite_manifests(self, table):
        [counts] = self.call("rewrite_manifests", table)
        return ["manifest rewrite"] if any(counts) else []

    def expire(self, table):
        # A query holds no root, so enough snapshots stay for the slowest to finish.
        [counts] = self.call("expire_snapshots", table, self.older_than(), "retain_last => 15")
        return ["file expired"] * sum(counts)

    def remove_orphans(self, table):
        return ["orphan removed"] * len(self.call("remove_orphan_files", table, self.older_than()))
