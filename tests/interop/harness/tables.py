"""Hands tables between a lake and a Hadoop catalog, and compares their rows."""

import json
import shutil
from pathlib import Path

LINEAGE = "_row_id, _last_updated_sequence_number"


class Warehouse:
    """A Hadoop catalog, whose tables are in the namespace `db`."""

    def __init__(self, path):
        self.path = path
        self.catalog = {"type": "hadoop", "warehouse": str(path)}
        (path / "db").mkdir(parents=True)

    def folder(self, table):
        return self.path / "db" / table

    def metadata_file(self, table):
        folder = self.folder(table) / "metadata"
        return folder / f"v{(folder / 'version-hint.text').read_text().strip()}.metadata.json"

    def register(self, lake, table):
        """Gives the lake the table as it is now, under the same name."""
        lake.sql(f"CALL register_table('{table}', '{self.metadata_file(table)}')")

    def show(self, lake, table):
        """Lets engines read the lake's table as it is now, under the same name."""
        folder = self.folder(table) / "metadata"
        folder.mkdir(parents=True, exist_ok=True)
        version = len(list(folder.glob("v*.metadata.json"))) + 1
        shutil.copy(metadata_path(lake, table), folder / f"v{version}.metadata.json")
        (folder / "version-hint.text").write_text(str(version))


def metadata_path(lake, table):
    return Path(lake.metadata_file(table).removeprefix("file:"))


def in_order(rows):
    """Rows as a list that can be compared: duplicates count, and the order does not."""
    return sorted(rows, key=lambda row: json.dumps(row, sort_keys=True))


def delete_kinds(lake, table):
    """Which of "position", "equality" and "vector" the table's current snapshot has."""
    kinds = lake.sql(f"""
        SELECT CASE WHEN content = 2 THEN 'equality' WHEN file_format = 'PUFFIN' THEN 'vector'
                    ELSE 'position' END FROM {table}.delete_files""")
    return {kind for (kind,) in kinds}


def snapshots(lake, table):
    """The table's snapshot ids, oldest first. It must be of format v2 or later."""
    metadata = json.loads(metadata_path(lake, table).read_text())
    ordered = sorted(metadata["snapshots"], key=lambda snapshot: snapshot["sequence-number"])
    return [snapshot["snapshot-id"] for snapshot in ordered]


def rows(lake, table, snapshot=None, lineage=False):
    columns = f"*, {LINEAGE}" if lineage else "*"
    version = "" if snapshot is None else f"VERSION AS OF {snapshot}"
    return in_order(lake.records(f"SELECT {columns} FROM {table} {version}"))
