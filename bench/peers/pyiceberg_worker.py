"""For each line "METHOD TABLE FILE", has PyIceberg append or upsert the rows of a Parquet file.

usage: pyiceberg_worker.py CATALOG_URL
"""

import sys

import pyarrow.parquet as pq
from pyiceberg.catalog.rest import RestCatalog

catalog = RestCatalog("lake", uri=sys.argv[1])
for line in sys.stdin:
    method, name, path = line.rstrip("\n").split(" ", 2)
    table = catalog.load_table(("default", name))
    rows = pq.read_table(path).cast(table.schema().as_arrow())
    if method == "upsert":
        table.upsert(rows, join_cols=["id"])
    else:
        table.append(rows)
    print("done", flush=True)
