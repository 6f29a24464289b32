#include "format/table_change.h"
#include "sql/names.h"
#include "support/sql.h"
#include "table/manifests.h"

#define TEXT(...) bergy_text_format(test_arena, __VA_ARGS__)

/* Gives the first snapshot's id. */
static const char *fill(void)
{
    const char *first = run_sql(
        "CREATE TABLE t (id INT, day DATE, s STRUCT<x: DOUBLE>) PARTITIONED BY (month(day));"
        "INSERT INTO t VALUES (1, '1969-12-31', {'x': 0.5}), (2, '2026-01-02', NULL);"
        "SELECT snapshot_id FROM t.snapshots");
    run_sql(
        "INSERT INTO t VALUES (3, '2026-01-03', NULL), (4, '2026-01-04', NULL), (5, NULL, NULL)");
    return first;
}

TEST(a_new_table_has_only_a_metadata_file)
{
    static const char *const empty[] = {"snapshots",  "history",      "refs",
                                        "files",      "data_files",   "manifests",
                                        "partitions", "delete_files", "entries"};
    run_sql("CREATE TABLE t (a INT)");
    for (size_t i = 0; i < BERGY_COUNT(empty); i++)
        assert_rows(TEXT("SELECT * FROM t.%s", empty[i]), "");
    assert_rows(
        "SELECT file LIKE '%.metadata.json', latest_snapshot_id FROM t.metadata_log_entries",
        "true|NULL");
}

TEST(history_tells_ancestors_from_abandoned_snapshots)
{
    const char *first = fill();
    run_sql("CALL system.rollback_to_snapshot('t', %s)", first);
    assert_rows("SELECT operation, summary['added-records'], parent_id IS NULL FROM t.snapshots",
                "append|2|true\nappend|3|false");
    assert_rows("SELECT is_current_ancestor FROM \"t$history\"", "true\nfalse\ntrue");
    assert_rows("SELECT * FROM t.REFS", TEXT("main|BRANCH|%s|NULL|NULL|NULL", first));
    assert_rows("SELECT latest_snapshot_id, latest_schema_id, latest_sequence_number "
                "FROM t.metadata_log_entries OFFSET 3",
                TEXT("%s|0|1", first));
}

TEST(files_have_their_statistics)
{
    fill();
    assert_rows("SELECT count(*), sum(record_count) FROM t.data_files", "4|5");
    assert_rows("SELECT count(*) FROM t.delete_files", "0");
    assert_rows("SELECT content, file_format, spec_id, partition.day_month, value_counts[1],"
                " hex(upper_bounds[1]), equality_ids, readable_metrics.day.lower_bound,"
                " readable_metrics.\"s.x\".null_value_count FROM t.files WHERE record_count = 2",
                "0|PARQUET|0|672|2|04000000|NULL|2026-01-03|2");
    assert_rows("SELECT status, sequence_number, sum(data_file.record_count) FROM t.entries "
                "GROUP BY ALL ORDER BY 2",
                "1|1|2\n1|2|3");
}

TEST(manifests_show_readable_bounds)
{
    fill();
    assert_rows("SELECT added_data_files_count, added_delete_files_count,"
                " unnest(partition_summaries[1]) FROM t.manifests ORDER BY "
                "partition_summaries[1].lower_bound",
                "2|0|false|false|1969-12|2026-01\n2|0|true|false|2026-01|2026-01");
}

TEST(partitions_add_up_across_commits_and_specs)
{
    const char *first = fill();
    assert_rows(TEXT("SELECT partition.day_month, record_count, file_count,"
                     " last_updated_snapshot_id = %s FROM t.partitions ORDER BY 1 NULLS LAST",
                     first),
                "-1|1|1|true\n672|3|2|false\nNULL|1|1|false");
    run_sql("ALTER TABLE t ADD PARTITION FIELD id; INSERT INTO t VALUES (6, '2026-01-05', NULL)");
    assert_rows("SELECT partition.id, spec_id, record_count FROM t.partitions "
                "WHERE partition.day_month = 672 ORDER BY spec_id",
                "NULL|0|3\n6|1|1");
    assert_rows("SELECT (SELECT sum(total_data_file_size_in_bytes) FROM t.partitions)"
                " = (SELECT sum(file_size_in_bytes) FROM t.files)",
                "true");
}

TEST(dropped_and_widened_partition_fields_keep_their_values)
{
    for (int version = 1; version <= 3; version++) {
        run_sql("CREATE TABLE t (a INT, b STRING) PARTITIONED BY (a, bucket(1, b))"
                " TBLPROPERTIES ('format-version' = '%d'); INSERT INTO t VALUES (1, 'x');"
                "ALTER TABLE t DROP PARTITION FIELD bucket(1, b);"
                "ALTER TABLE t ALTER COLUMN a TYPE BIGINT; INSERT INTO t VALUES (5000000000, 'y')",
                version);
        assert_rows("SELECT unnest(partition), readable_metrics.a.upper_bound FROM t.files"
                    " ORDER BY 1; DROP TABLE t",
                    "1|0|1\n5000000000|NULL|5000000000");
    }
}

TEST(an_unpartitioned_table_has_no_partition_column)
{
    run_sql("CREATE TABLE t (a INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)");
    assert_rows("SELECT #1, #2 FROM t.partitions", "2|2");
    assert_rows("SELECT #5, readable_metrics.a.lower_bound FROM t.files ORDER BY 2", "1|1\n1|2");
    assert_sql_fails("SELECT spec_id FROM t.partitions", "spec_id");
}

TEST(bounds_of_every_type_are_readable)
{
    static const char *const cases[][2] = {
        {"BOOLEAN", "true"},
        {"FLOAT", "1.5"},
        {"DECIMAL(30, 2)", "-1.25"},
        {"TIME", "01:02:03"},
        {"TIMESTAMPTZ", "2026-01-02 03:04:05+00"},
        {"TIMESTAMP_NS", "2026-01-02 03:04:05.123456789"},
        {"UUID", "f79c3e09-677c-4bbd-a479-3f349cb785e7"},
        {"STRING", ""},
        {"BINARY", "ab"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_rows(TEXT("CREATE TABLE t (a %s, v VARIANT, u UNKNOWN) PARTITIONED BY (a)"
                         " TBLPROPERTIES ('format-version' = '3'); INSERT INTO t (a) VALUES ('%s');"
                         "SELECT readable_metrics.a.lower_bound = t.a, partition.a = t.a"
                         " FROM t.files, t; DROP TABLE t",
                         cases[i][0], cases[i][1]),
                    "true|true");
}

TEST(time_travel_picks_the_snapshot)
{
    const char *first = fill();
    assert_rows(TEXT("SELECT sum(record_count) FROM t.files VERSION AS OF %s", first), "2");
    assert_sql_fails(TEXT("SELECT * FROM t.snapshots VERSION AS OF %s", first), "no time travel");
}

static const char *store(const char *name, bergy_bytes contents)
{
    const char *path = TEXT("%s/%s", test_lake(), name);
    test_write_file(path, contents);
    return path;
}

/* A position delete file of 2 rows, an equality one of 3, and a removed one of 4. */
static bergy_manifest_file write_deletes(const bergy_metadata *table, int64_t snapshot_id)
{
    static const int32_t equality_id = 1;
    bergy_manifest_header header = {.format_version = 2,
                                    .content = BERGY_MANIFEST_DELETES,
                                    .snapshot_id = snapshot_id,
                                    .schema = table->schema,
                                    .spec = table->spec,
                                    .partition_type =
                                        bergy_partition_type_of(test_arena, table, table->spec)};
    bergy_manifest_writer *writer;
    assert_ok(bergy_manifest_writer_open(&writer, test_arena, &header, test_err));
    for (int rows = 2; rows <= 4; rows++) {
        int64_t sequence_number = rows == 4 ? 1 : BERGY_ABSENT;
        bergy_manifest_entry entry = {rows == 4 ? BERGY_ENTRY_DELETED : BERGY_ENTRY_ADDED,
                                      snapshot_id, sequence_number, sequence_number,
                                      bergy_data_file_blank()};
        entry.file.content =
            rows == 3 ? BERGY_CONTENT_EQUALITY_DELETES : BERGY_CONTENT_POSITION_DELETES;
        entry.file.path = TEXT("%s/%d.parquet", test_lake(), rows);
        entry.file.record_count = rows;
        entry.file.size_bytes = 1;
        entry.file.equality_ids = &equality_id;
        entry.file.equality_id_count = rows == 3;
        assert_ok(bergy_manifest_writer_add(writer, &entry, test_err));
    }
    bergy_manifest_file manifest;
    const char *path =
        store("deletes.avro", bergy_manifest_writer_finish(&manifest, test_arena, writer));
    manifest.path = path;
    return manifest;
}

static bergy_status commit_deletes(bergy_statement *statement, void *context, bergy_error *err)
{
    bergy_change *change = context;
    bergy_name name;
    const bergy_metadata *table;
    bergy_manifest_files manifests = {0};
    bergy_buffer list = {.arena = test_arena};
    int64_t added_rows;
    bergy_manifest_list_header header = {
        .format_version = 2, .snapshot_id = 7, .sequence_number = 2};
    BERGY_TRY(bergy_names_table(&name, &table, statement, BERGY_NAME("t"), err));
    BERGY_TRY(bergy_manifests_list(&manifests, test_arena, bergy_txn_io(statement->txn),
                                   table->current_snapshot, err));
    BERGY_PUSH(test_arena, &manifests, write_deletes(table, header.snapshot_id));
    BERGY_TRY(bergy_manifest_list_encode(&list, &added_rows, &header, &manifests, err));

    bergy_json *snapshot = test_json("{'snapshot-id':7,'sequence-number':2}");
    bergy_json_set_int(snapshot, "timestamp-ms", table->last_updated_ms);
    bergy_json_set_string(snapshot, "manifest-list", store("list.avro", bergy_buffer_bytes(&list)));
    bergy_json_set(bergy_change_update(change, "add-snapshot"), "snapshot", snapshot);
    bergy_change_set_branch(change, table, BERGY_MAIN_BRANCH, header.snapshot_id);
    return bergy_txn_change_table(statement->txn, name, bergy_operation_fixed, change, err);
}

TEST(delete_files_are_counted_apart)
{
    bergy_result result;
    bergy_change change = bergy_change_empty(test_arena);
    run_sql("CREATE TABLE t (a INT); INSERT INTO t FROM range(10)");
    assert_ok(bergy_session_run(&result, test_session(), commit_deletes, &change, test_err));
    assert_rows("SELECT content, record_count, equality_ids FROM t.delete_files",
                "1|2|NULL\n2|3|[1]");
    assert_rows("SELECT count(*) FROM t.files; SELECT count(*) FROM t.data_files", "3\n1");
    assert_rows("SELECT data_file.record_count FROM t.entries WHERE status = 2", "4");
    assert_rows(
        "SELECT * EXCLUDE (total_data_file_size_in_bytes, last_updated_at) FROM t.partitions",
        "10|1|2|1|3|1|7");
    assert_rows("SELECT added_data_files_count, added_delete_files_count, "
                "deleted_delete_files_count FROM t.manifests WHERE content = 1",
                "0|2|1");
}
