"""What write.py asks a new lake. The questions are stored with their answers."""

ROWS = """types v1 v2 v3 upgraded sales.orders evolved audited imported registered cloned merged
    tidied consumed notes v2_feed v2_appends v3_feed v3_initial v2.changes audited.branch_staging
    audited.tag_good evolved.tag_first "merged@before_merge" "merged@done" "merged@open"
    "extra@open" sales.staff audited.refs audited.history evolved.schemas system.policies
    system.maintenance_schedules system.maintenance_runs system.streams
    information_schema.tables information_schema.views"""
DEFINITIONS = "types v1 v2 v3 upgraded sales.orders evolved imported cloned"
LINEAGE = "v3 upgraded cloned"
FILES = "v2 v3 upgraded sales.orders"

# For each user, or for the administrator without a name.
QUERIES = {
    "": [
        *(f"FROM {name} ORDER BY ALL" for name in ROWS.split()),
        *(f"SHOW CREATE TABLE {name}" for name in DEFINITIONS.split()),
        *(
            f"SELECT id, _row_id, _last_updated_sequence_number FROM {name} ORDER BY id"
            for name in LINEAGE.split()
        ),
        *(
            "SELECT content, file_format, spec_id, sort_order_id, record_count "
            f"FROM {name}.files ORDER BY ALL"
            for name in FILES.split()
        ),
        'FROM sales.eu."Ünï code"',
        "SELECT partition, spec_id, record_count FROM sales.orders.partitions ORDER BY ALL",
        "SELECT id FROM sales.orders WHERE id = 1 AND code = 'abc' AND placed < '2026-01-02'",
        "SELECT operation, summary['wap.id'] AS wap FROM audited.snapshots ORDER BY ALL",
        "SELECT operation FROM tidied.snapshots",
        "FROM registered TIMESTAMP AS OF '2026-01-05 00:04:00'",
        'FROM "registered@main#2026-01-05T00:04:00"',
        "SELECT table_name, files FROM system.storage WHERE kind = 'statistics'",
        "SELECT catalog_name, location FROM system.warehouse",
        "FROM system.audit_log WHERE event_time < '2026-01-05 00:15:00' ORDER BY ALL",
        "SHOW CREATE VIEW notes",
        "SHOW CREATE SCHEMA sales",
        "SHOW CREATE SCHEMA sales.eu",
        "LIST REFERENCES",
        "SHOW LOG before_merge LIMIT 3",
        "SHOW LOG open LIMIT 4",
        "SHOW DIFF before_merge TO open",
        "MERGE BRANCH open INTO main DRY RUN",
        "SHOW USERS",
        "SHOW ROLES",
        "SHOW GRANTS",
    ],
    "ann": ["FROM sales.staff", "FROM sales.staff_copy", "FROM notes ORDER BY ALL", "SHOW ROLES"],
    "bob": ["SELECT count(*) AS n FROM upgraded"],
}
