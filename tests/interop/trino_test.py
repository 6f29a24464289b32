"""Trino and Bergy change one table in turn. Trino 434 has no format v3."""

from interop.harness.changes import CHANGES, create_table, states
from interop.harness.tables import delete_kinds, in_order, metadata_path, rows
from support.lake import Lake


def test_trino_reads_our_changes_and_we_read_its_own(lake, trino, tmp_path):
    lake.sql(";".join([create_table(2, "merge-on-read"), *CHANGES[:3]]))
    assert delete_kinds(lake, "t") == {"position"}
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
    assert in_order(theirs) == states()[2]

    trino.sql(catalog, "USE db", *CHANGES[3:5])
    after = Lake(tmp_path / "after")
    after.sql(f"CALL register_table('default', 't', '{folder}')")
    assert rows(after, "t") == states()[4]
