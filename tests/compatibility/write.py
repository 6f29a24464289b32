"""Writes a lake that uses every stored feature, and records its answers: see docs/compatibility.md.

usage: python -m compatibility.write NAME
"""

import json
import os
import struct
import sys
import time
import uuid

from compatibility.answers import ask
from compatibility.place import FOLDER, HERE, LAKES, READING_MINUTE, START, empty_site, pack
from compatibility.questions import QUERIES
from support.identity import bearer
from support.rest import change, ok, set_properties
from support.server import Server

TABLES = "/v1/namespaces/default/tables"
SETTINGS = {
    "name": "kept",
    "allowed-locations": ["../imports"],
    "storage": {"s3.region": "eu-north-1"},
    "workloads": {"default": "S", "L": {"roles": ["analyst"], "running": 1}},
}


def add_statistics(server, headers):
    """Bergy writes none of its own, but keeps another engine's."""
    metadata = ok(server, "GET", f"{TABLES}/v2", None, headers)["metadata"]
    path = f"{metadata['location']}/metadata/empty.stats"
    payload = b'{"blobs":[]}'
    footer = b"PFA1" + payload + struct.pack("<II", len(payload), 0) + b"PFA1"
    with open(path.removeprefix("file://"), "wb") as file:
        size = file.write(b"PFA1" + footer)
    statistics = {
        "snapshot-id": metadata["current-snapshot-id"],
        "statistics-path": path,
        "file-size-in-bytes": size,
        "file-footer-size-in-bytes": len(footer),
        "blob-metadata": [],
    }
    update = {"action": "set-statistics", "statistics": statistics}
    ok(server, "POST", f"{TABLES}/v2", change(update), headers)


def register_again(server, headers):
    table = ok(server, "POST", f"{TABLES}/registered/unregister", None, headers)
    server.lake.sql(f"CALL system.register_table('registered', '{table['metadata-location']}')")
    server.lake.sql("INSERT INTO registered VALUES (2)")


def leave_receipt(server, headers):
    request = {
        "path": f"{TABLES}/v1",
        "body": change(set_properties({"sent": "once"})),
        "key": str(uuid.uuid4()),
    }
    keyed = headers | {"Idempotency-Key": request["key"]}
    answer = ok(server, "POST", request["path"], request["body"], keyed)
    return request | {"metadata-location": answer["metadata-location"]}


def wait_for_schedule(lake):
    for _ in range(120):
        if lake.sql("SELECT status FROM system.maintenance_runs") == [("succeeded",)]:
            return
        time.sleep(0.5)
    raise AssertionError("the schedule did not run")


def collect_garbage(lake):
    # The file system keeps the real time.
    for path in FOLDER.rglob("*"):
        os.utime(path, (START, START))
    lake.sql("CALL system.expire_snapshots('tidied', older_than => '2026-01-05 00:04:00')")


def fill(lake):
    """Returns what a test needs beside the answers."""
    lake.configure(SETTINGS)
    (FOLDER / "imports/day=2026-01-01").mkdir(parents=True)
    lake.set_clock(0)
    lake.run("sql", "--warehouse", lake.path / "tables", "-f", HERE / "features.sql")
    lake.sql("FROM sales.staff", "--user", "ann")
    lake.error("FROM v3", "--user", "ann")
    token = lake.run("user", "token", "chief").stdout.strip()

    lake.set_clock(6)
    with Server(lake) as server:
        wait_for_schedule(lake)
        add_statistics(server, bearer(token))
        register_again(server, bearer(token))
        receipt = leave_receipt(server, bearer(token))
    collect_garbage(lake)
    lake.run("catalog", "backup", lake.path / "backup.sqlite")
    lake.run("check")
    return {"token": token, "receipt": receipt}


def dump(record):
    """JSON with a line for each row, so that a person can check the answers."""

    def lines(value, indent, depth):
        if depth == 0 or not isinstance(value, dict | list) or not value:
            return json.dumps(value, ensure_ascii=False)
        inner = indent + " "
        if isinstance(value, list):
            return f"[\n{inner}" + f",\n{inner}".join(lines(v, inner, 0) for v in value) + "]"
        pairs = (f"{lines(k, inner, 0)}: {lines(v, inner, depth - 1)}" for k, v in value.items())
        return f"{{\n{inner}" + f",\n{inner}".join(pairs) + "}"

    return lines(record, "", 4) + "\n"


def main(name):
    archive = LAKES / f"{name}.tar.gz"
    if archive.exists():
        sys.exit(f"{archive} exists, and a stored lake never changes")
    with empty_site() as lake:
        record = fill(lake)
        pack(archive)
        lake.set_clock(READING_MINUTE)
        record["answers"] = {user: ask(lake, user, queries) for user, queries in QUERIES.items()}
    (LAKES / f"{name}.json").write_text(dump(record))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
