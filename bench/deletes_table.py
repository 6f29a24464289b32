"""Write the same live rows four ways: with no deletes, and with 5% deleted by each kind."""

import importlib
import random
import sys
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

# The tests' writer of manifests, which has no type annotations.
writer = importlib.import_module("tests.support.foreign")

FILE_ROWS = 1_000_000
FIELD_IDS = {"id": 1, "amount": 2, "city": 3, "file_path": writer.PATH_ID, "pos": writer.POS_ID}
COLUMNS = [(1, "id", "long"), (2, "amount", "double"), (3, "city", "string")]


def write(path: Path, rows: Any) -> Path:
    schema = pa.schema(
        field.with_metadata({"PARQUET:field_id": str(FIELD_IDS[field.name])})
        for field in rows.schema
    )
    pq.write_table(rows.cast(schema), path, compression="zstd", store_schema=False)
    return path


def make_rows(number: int) -> Any:
    cities = pa.array(f"city {i}" for i in range(1000))
    choices = pc.floor(pc.multiply(pc.random(FILE_ROWS, initializer=2 * number), len(cities)))
    amounts = pc.floor(pc.multiply(pc.random(FILE_ROWS, initializer=2 * number + 1), 100_000))
    ids = pa.array(range(number * FILE_ROWS, (number + 1) * FILE_ROWS), pa.int64())
    return pa.table({"id": ids, "amount": amounts, "city": cities.take(choices.cast(pa.int32()))})


def add_file(tables: dict[str, Any], folder: Path, number: int) -> None:
    rows = make_rows(number)
    gone = sorted(random.Random(number).sample(range(FILE_ROWS), FILE_ROWS // 20))
    keys = rows.select(["id"]).take(gone)
    live = rows.filter(pc.invert(pc.is_in(rows["id"], keys["id"])))
    tables["clean"].add(write(folder / f"live-{number}.parquet", live), len(live))

    data = write(folder / f"data-{number}.parquet", rows)
    for name in "vectors", "positions", "equality":
        tables[name].add(data, FILE_ROWS)
    tables["vectors"].add_vector(f"{number}.puffin", data, gone)
    positions = pa.table({"file_path": [str(data)] * len(gone), "pos": gone})
    path = write(folder / f"positions-{number}.parquet", positions)
    tables["positions"].add(path, len(gone), writer.POSITIONS, referenced_data_file=str(data))
    path = write(folder / f"keys-{number}.parquet", keys)
    tables["equality"].add(path, len(gone), writer.EQUALITY, equality_ids=[1])


def main(folder: Path, file_count: int) -> None:
    columns = [writer.column(*each) for each in COLUMNS]
    names = "clean", "vectors", "positions", "equality"
    tables = {name: writer.ForeignTable(folder / name, columns) for name in names}
    for number in range(file_count):
        add_file(tables, folder, number)
    for table in tables.values():
        table.commit()


main(Path(sys.argv[1]), int(sys.argv[2]))
