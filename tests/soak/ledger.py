"""The soak's tables, the changes that writers make to them, and the checks of their rows.

Each writer owns a run of consecutive entries. An entry is PARTS rows with one amount, in one of
the tables. So any reader can see a lost or doubled row, and an owner knows all its own rows.
"""

from dataclasses import dataclass

PARTS = 20
MOST_ENTRIES = 30
GRACE_S = 10
TABLES = {
    "positions": "",
    "vectors": "",
    "copies": "PARTITIONED BY (bucket(2, part))",
}
PROPERTIES = {
    "positions": {"format-version": 2},
    "vectors": {"format-version": 3},
    "copies": {f"write.{verb}.mode": "copy-on-write" for verb in ("delete", "update", "merge")},
}
COLUMNS = "owner, entry, part, amount"
SELECTS = [f"SELECT '{name}' AS home, {COLUMNS} FROM {name}" for name in TABLES]
ALL_ROWS = f"({' UNION ALL '.join(SELECTS)})"


def create_table(name, layout="", properties=None):
    pairs = {"bergy.gc.grace-ms": GRACE_S * 1000, **(properties or {})}
    listed = ", ".join(f"'{key}' = '{value}'" for key, value in pairs.items())
    columns = "owner BIGINT, entry BIGINT, part BIGINT, amount BIGINT"
    return f"CREATE TABLE {name} ({columns}) {layout} TBLPROPERTIES ({listed});"


def create(lake):
    script = ""
    for name, layout in TABLES.items():
        script += create_table(name, layout, PROPERTIES[name])
        script += create_table(f"{name}_replica")
        script += f"CREATE STREAM {name}_feed ON TABLE {name};"
    lake.sql(script)


def check_invariants(sql):
    """What must hold in every state of the lake, whoever is writing."""
    entries = sql(
        "SELECT owner, entry, count(*) AS n, count(DISTINCT part) AS parts, "
        f"count(DISTINCT amount) AS amounts FROM {ALL_ROWS} GROUP BY ALL ORDER BY ALL"
    )
    last = {}
    for owner, entry, *counts in entries:
        assert counts == [PARTS, PARTS, 1], f"entry {entry} of {owner} is not whole: {counts}"
        assert last.get(owner, entry - 1) == entry - 1, f"{owner} lost the entry before {entry}"
        last[owner] = entry


def check_replica(sql, table):
    source, replica = (sorted(sql(f"FROM {name}")) for name in (table, f"{table}_replica"))
    assert source == replica, f"the replica of {table} differs by {set(source) ^ set(replica)}"


@dataclass
class Change:
    kind: str
    statements: list
    after: dict

    @property
    def script(self):
        """The statements, as one commit."""
        if len(self.statements) == 1:
            return self.statements
        return ["START TRANSACTION", *self.statements, "COMMIT"]


class Account:
    """One writer's acknowledged entries: for each number, its table and amount."""

    def __init__(self, owner, random):
        self.owner = owner
        self.random = random
        self.entries = {}

    def rows(self, entries):
        return sorted(
            (table, self.owner, entry, part, amount)
            for entry, (table, amount) in entries.items()
            for part in range(PARTS)
        )

    def stored_rows(self, sql):
        return sorted(sql(f"FROM {ALL_ROWS} WHERE owner = {self.owner}"))

    def check(self, sql):
        stored, known = self.stored_rows(sql), self.rows(self.entries)
        assert stored == known, (
            f"{self.owner} has {len(stored)} rows for {len(known)} acknowledged, "
            f"and these differ: {sorted(set(stored) ^ set(known))}"
        )

    def settle(self, sql, change):
        """Whether a change landed whose writer died. It must be whole or absent."""
        has_landed = self.stored_rows(sql) == self.rows(change.after)
        if has_landed:
            self.entries = change.after
        else:
            self.check(sql)
        return has_landed

    def choose(self):
        """A random change. The number of entries is bounded, so the load stays the same."""
        if len(self.entries) < 3:
            return self.insert()
        resize = self.insert if self.is_short() else self.delete
        return self.random.choice([resize, resize, self.update, self.merge, self.move])()

    def is_short(self):
        return len(self.entries) < self.random.randint(3, MOST_ENTRIES)

    def next_entry(self):
        return max(self.entries, default=0) + 1

    def any_entry(self):
        entry = self.random.choice(sorted(self.entries))
        return entry, *self.entries[entry]

    def where(self, entry):
        return f"WHERE owner = {self.owner} AND entry = {entry}"

    def select(self, entry, amount):
        values = f"{self.owner} AS owner, {entry} AS entry, range AS part, {amount} AS amount"
        return f"SELECT {values} FROM range({PARTS})"

    def without(self, entry):
        return {number: value for number, value in self.entries.items() if number != entry}

    def insert(self, table=None):
        table = table or self.random.choice(list(TABLES))
        entry, amount = self.next_entry(), self.random.randrange(1000)
        sql = f"INSERT INTO {table} {self.select(entry, amount)}"
        return Change("insert", [sql], self.entries | {entry: (table, amount)})

    def delete(self):
        entry = min(self.entries)
        sql = f"DELETE FROM {self.entries[entry][0]} {self.where(entry)}"
        return Change("delete", [sql], self.without(entry))

    def update(self):
        """It adds, so that running twice shows."""
        entry, table, amount = self.any_entry()
        sql = f"UPDATE {table} SET amount = amount + 1 {self.where(entry)}"
        return Change("update", [sql], self.entries | {entry: (table, amount + 1)})

    def merge(self):
        """Deletes the oldest entry, updates the others of its table, and inserts one."""
        oldest, new = min(self.entries), self.next_entry()
        table = self.entries[oldest][0]
        amounts = {entry: n for entry, (home, n) in self.entries.items() if home == table}
        amounts[new] = 0
        source = " UNION ALL ".join(self.select(entry, 7) for entry in amounts)
        sql = (
            f"MERGE INTO {table} t USING ({source}) s "
            "ON t.owner = s.owner AND t.entry = s.entry AND t.part = s.part "
            f"WHEN MATCHED AND s.entry = {oldest} THEN DELETE "
            "WHEN MATCHED THEN UPDATE SET amount = t.amount + s.amount "
            "WHEN NOT MATCHED THEN INSERT *"
        )
        changed = {entry: (table, n + 7) for entry, n in amounts.items() if entry != oldest}
        return Change("merge", [sql], self.without(oldest) | changed)

    def move(self):
        entry, table, amount = self.any_entry()
        other = self.random.choice([name for name in TABLES if name != table])
        statements = [
            f"INSERT INTO {other} FROM {table} {self.where(entry)}",
            f"DELETE FROM {table} {self.where(entry)}",
        ]
        return Change("transaction", statements, self.entries | {entry: (other, amount)})
