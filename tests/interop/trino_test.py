"""Trino and Bergy change one table in turn. Trino 434 has no format v3."""

from interop.harness.changes import CHANGES, create_table, states
from interop.harness.tables import delete_kinds, in_order, metadata_path, rows
from support.lake import Lake


def test_trino_reads_our_table_and_we_read_its_changes(lake, trino, tmp_path):
    insert, delete, update = CHANGES[:3]
    lake.sql(f"{create_table(2, 'merge-on-read')}; {insert}")
    ours = metadata_path(lake, "t")
    folder = ours.parents[1]
    catalog = trino.add_catalog(
        {
            "iceberg.catalog.type": "TESTING_FILE_METASTORE",
            "iceberg.register-table-procedure.enabled": "true",
            "hive.metastore.catalog.dir": f"file://{tmp_path}/metastore",
        }
    )
    theirs = trino.sql(
        catalog,
        "CREATE SCHEMA db",
        f"CALL system.register_table('db', 't', 'file://{folder}', '{ours.name}')",
        "SELECT * FROM db.t",
    )
    assert in_order(theirs) == states()[0]

    trino.sql(catalog, "USE db", delete, update)
    after = Lake(tmp_path / "after")
    after.sql(f"CALL register_table('default', 't', '{folder}')")
    assert delete_kinds(after, "t") == {"position"}
    assert rows(after, "t") == states()[2]
