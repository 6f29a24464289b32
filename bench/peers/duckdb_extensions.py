"""Loads DuckDB's extensions from their packages. As a program, prints TPC-H's queries as JSON."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import duckdb


def load(connection: Any, *names: str) -> None:
    for name in names:
        [path] = Path(str(files(f"duckdb_extension_{name}"))).rglob("*.duckdb_extension")
        connection.load_extension(str(path))


if __name__ == "__main__":
    database = duckdb.connect()
    load(database, "tpch")
    print(json.dumps([text for _, text in database.sql("FROM tpch_queries()").fetchall()]))
