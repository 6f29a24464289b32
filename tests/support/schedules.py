"""Work for a maintenance schedule, and making it due."""

import sqlite3
from contextlib import closing

DAY_MS = 86_400_000


def fragment(table):
    return f"CREATE TABLE {table} (a INT);" + f"INSERT INTO {table} VALUES (1);" * 6


def pass_downtime(lake):
    """As if no server had run for two years."""
    [path] = lake.path.glob("*.db")
    with closing(sqlite3.connect(path)) as store, store:
        store.execute(
            "UPDATE bergy_items SET value = json_set(value, '$.next-run-ms',"
            " json_extract(value, '$.next-run-ms') - ?) WHERE kind = 'schedule'",
            [730 * DAY_MS],
        )
