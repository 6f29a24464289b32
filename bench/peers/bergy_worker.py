"""For each line, a JSON list of statements, runs them in Bergy and prints their rows as JSON.

usage: bergy_worker.py BUILD LAKE
"""

import importlib
import json
import sys
from typing import Any


def rows_of(result: Any) -> list[tuple[Any, ...]]:
    if not result.columns:
        return []
    return list(zip(*(column.to_pylist() for column in result.to_arrow().columns), strict=True))


sys.path.insert(0, f"{sys.argv[1]}/python")
database = importlib.import_module("bergy").connect(sys.argv[2])
for line in sys.stdin:
    results = [rows_of(database.sql(statement)) for statement in json.loads(line)]
    print(json.dumps(results, default=str), flush=True)
