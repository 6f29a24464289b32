"""For each line, a JSON list of statements, runs them in DuckDB and prints their rows as JSON.

usage: duckdb_worker.py [EXTENSION...]
"""

import json
import sys

import duckdb
from duckdb_extensions import load

database = duckdb.connect(config={"autoinstall_known_extensions": False})
database.execute("SET enable_progress_bar = false")
load(database, *sys.argv[1:])
for line in sys.stdin:
    results = [database.execute(statement).fetchall() for statement in json.loads(line)]
    print(json.dumps(results, default=str), flush=True)
