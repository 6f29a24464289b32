"""The clients that change rows. Each step returns the names of what happened, to be counted."""

import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.client import HTTPException

import pyarrow as pa
from pyiceberg.exceptions import CommitFailedException, ValidationException
from soak.ledger import PARTS, Account
from support import rest
from support.lake import TIMEOUT_S
from support.server import Server
from support.trino import Client, QueryError


def commits(client, statements):
    """False after a conflict, which changes nothing. Any other error is a fault."""
    try:
        for statement in statements:
            client.sql(statement)
    except QueryError as error:
        if error.error["errorName"] != "TRANSACTION_CONFLICT":
            raise
        if client.headers["X-Trino-Transaction-Id"] != "NONE":
            client.sql("ROLLBACK")
        return False
    return True


@contextmanager
def later(delay_s, action):
    """Runs the action after the delay, unless the block has ended by then."""
    timer = threading.Timer(delay_s, action)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


class Writer:
    """Writes through Trino's protocol, and then reads its own rows."""

    longest_pause_s = 1.2

    def __init__(self, server, owner, random):
        self.server = server
        self.client = Client(server)
        self.random = random
        self.account = Account(owner, random)

    def step(self):
        outcome = self.write(self.account.choose())
        self.account.check(self.client.sql)
        return [outcome]

    def acknowledge(self, change, outcome):
        self.account.entries = change.after
        return outcome

    def write(self, change):
        if self.random.random() < 0.1:
            commits(self.client, ["START TRANSACTION", *change.statements, "ROLLBACK"])
            return "rollback"
        if commits(self.client, change.script):
            return self.acknowledge(change, change.kind)
        return "conflict"


class BranchWriter(Writer):
    longest_pause_s = 2.5

    def write(self, change):
        name = f"work_{self.account.owner}"
        self.client.sql(f"CREATE BRANCH {name}")
        assert commits(Client(self.server, ref=name), change.script), "a conflict with nobody"
        # So that main moves on, and the merge has two sides.
        time.sleep(self.random.random())
        is_merged = commits(self.client, [f"MERGE BRANCH {name} INTO main"])
        self.client.sql(f"DROP BRANCH {name}")
        return self.acknowledge(change, "branch merge") if is_merged else "branch conflict"


class RestWriter(Writer):
    """PyIceberg writes the files, and commits over REST."""

    longest_pause_s = 4.0
    table = "copies"

    def __init__(self, server, owner, random):
        super().__init__(server, owner, random)
        self.catalog = rest.client(server)

    def step(self):
        table = self.catalog.load_table(("default", self.table))
        try:
            outcome = self.append(table) if self.account.is_short() else self.delete(table)
        except (CommitFailedException, ValidationException):
            outcome = "REST conflict"
        self.account.check(self.client.sql)
        return [outcome]

    def append(self, table):
        entry = self.account.next_entry()
        change = self.account.insert(self.table)
        row = {"owner": self.account.owner, "entry": entry, "amount": change.after[entry][1]}
        rows = [row | {"part": part} for part in range(PARTS)]
        table.append(pa.Table.from_pylist(rows, table.schema().as_arrow()))
        return self.acknowledge(change, "REST commit")

    def delete(self, table):
        table.delete(f"owner = {self.account.owner} AND entry = {min(self.account.entries)}")
        return self.acknowledge(self.account.delete(), "REST commit")


class Victim(Writer):
    """Its writes are attacked after a random delay, which adapts so that about half get through."""

    longest_pause_s = 2.5
    delay_s = 0.1

    def delay(self):
        return self.delay_s * self.random.uniform(0.7, 1.3)

    def survived(self, change):
        self.delay_s *= 0.8
        return self.acknowledge(change, change.kind)

    def died(self, change, what):
        has_landed = self.account.settle(self.client.sql, change)
        self.delay_s *= 0.9 if has_landed else 1.25
        return f"{what} killed {'after' if has_landed else 'before'} its commit"


class KilledQueryWriter(Victim):
    def kill(self, query):
        # The query may have ended, or not begun.
        with suppress(QueryError):
            Client(self.server).sql(f"CALL system.kill_query('{query}')")

    def write(self, change):
        if change.kind == "transaction":
            return super().write(change)
        answer = self.client.post(change.statements[0])
        try:
            with later(self.delay(), lambda: self.kill(answer["id"])):
                self.client.finish(answer)
        except QueryError as error:
            if error.error["errorName"] == "TRANSACTION_CONFLICT":
                return "conflict"
            assert "was killed" in str(error), error
            self.delay_s *= 1.25
            return "write killed"
        return self.survived(change)


class KilledProcessWriter(Victim):
    def write(self, change):
        command = self.server.lake.command("sql", ";".join(change.script))
        with (
            subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process,
            later(self.delay(), process.kill),
        ):
            errors = process.communicate(timeout=TIMEOUT_S)[1]
        if process.returncode == -signal.SIGKILL:
            return self.died(change, "process")
        if process.returncode == 1 and b"conflict" in errors:
            return "conflict"
        assert process.returncode == 0, errors
        return self.survived(change)


class KilledServerWriter(Victim):
    """Starts a second server on the lake, and writes through it until it is killed."""

    longest_pause_s = 6.0

    def step(self):
        doomed = Server(self.server.lake)
        try:
            outcomes = self.write_until_killed(doomed)
        finally:
            doomed.process.kill()
            with doomed.log_file:
                assert doomed.process.wait() == -signal.SIGKILL, doomed.log[-8000:]
        self.account.check(self.client.sql)
        return outcomes

    def write_until_killed(self, doomed):
        client = Client(doomed)
        # Starts the engine, so that the kill falls among writes.
        client.sql("SELECT 1")
        outcomes = []
        with later(self.random.uniform(0, 0.6), doomed.process.kill):
            while True:
                change = self.account.choose()
                try:
                    is_done = commits(client, change.script)
                except (OSError, HTTPException):
                    doomed.process.wait(TIMEOUT_S)
                    return [*outcomes, self.died(change, "server")]
                outcomes.append(self.acknowledge(change, change.kind) if is_done else "conflict")
