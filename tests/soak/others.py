"""The clients that change no row of the ledger: readers, stream consumers and maintenance."""

import re
import time
from itertools import cycle, product

from soak.ledger import ALL_ROWS, COLUMNS, GRACE_S, TABLES, check_invariants, check_replica
from soak.writers import commits
from support.trino import Client, QueryError

ALL_TABLES = [*TABLES, *(f"{name}_replica" for name in TABLES)]
MISSING_FILE = r'No such file|file "[^"]+" does not exist'


class Reader:
    longest_pause_s = 1.2

    def __init__(self, server, number, random):
        self.client = Client(server)
        self.random = random

    def step(self):
        check_invariants(self.client.sql)
        return ["invariant read"]


class TagReader(Reader):
    """A tag must keep its rows while maintenance deletes files around it."""

    longest_pause_s = 5.0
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
    longest_pause_s = 6.0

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

    longest_pause_s = 2.5

    def step(self):
        return [self.consume(self.random.choice(list(TABLES)))]

    def consume(self, table):
        snapshots = f"SELECT snapshot_id FROM {table}.snapshots"
        self.client.sql("START TRANSACTION")
        seen = set(self.client.sql(snapshots))
        try:
            self.apply(table)
        except QueryError as error:
            # A stream reads snapshots between its offset and the head, and a query holds no root.
            self.client.sql("ROLLBACK")
            has_expired = not seen <= set(self.client.sql(snapshots))
            if not (has_expired and re.search(MISSING_FILE, str(error))):
                raise
            return "stream overtaken by an expiry"
        return "stream consumed" if commits(self.client, ["COMMIT"]) else "conflict"

    def apply(self, table):
        changes = f"FROM {table}_feed WHERE _change_type IN"
        key = "owner * 1000000000000 + entry * 1000 + part"
        self.client.sql(
            f"DELETE FROM {table}_replica "
            f"WHERE {key} IN (SELECT {key} {changes} ('DELETE', 'UPDATE_BEFORE'))"
        )
        self.client.sql(
            f"INSERT INTO {table}_replica SELECT {COLUMNS} {changes} ('INSERT', 'UPDATE_AFTER')"
        )
        check_replica(self.client.sql, table)


class Maintainer(Reader):
    """Takes the procedures and tables in turn. One counts only if it did something."""

    longest_pause_s = 0.5

    def __init__(self, server, number, random):
        super().__init__(server, number, random)
        tasks = [self.compact, self.rewrite_manifests, self.expire, self.remove_orphans]
        self.steps_began = {}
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
        """A query holds no root, so the retention must outlast the slowest step in progress."""
        horizon = min([time.time() - GRACE_S, *self.steps_began.copy().values()]) - 1
        return f"older_than => to_timestamp({horizon})"

    def compact(self, table):
        [counts] = self.call("rewrite_data_files", table, "options => map('min-input-files', '2')")
        return ["compaction"] if any(counts) else []

    def rewrite_manifests(self, table):
        [counts] = self.call("rewrite_manifests", table)
        return ["manifest rewrite"] if any(counts) else []

    def expire(self, table):
        # A snapshot from before the horizon may have been current when a step began.
        [counts] = self.call("expire_snapshots", table, self.older_than(), "retain_last => 15")
        return ["file expired"] * sum(counts)

    def remove_orphans(self, table):
        return ["orphan removed"] * len(self.call("remove_orphan_files", table, self.older_than()))
