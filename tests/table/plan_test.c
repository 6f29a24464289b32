#include "format/table_change.h"
#include "support/table.h"
#include "table/producer.h"

static bergy_status try_plan(bergy_plan *out, const bergy_metadata *table)
{
    return bergy_plan_scan(out, test_arena, bergy_io_local(), table, table->current_snapshot, NULL,
                           test_err);
}

/* Commit a snapshot whose manifests hold only that entry. */
static const bergy_metadata *commit_entry(const bergy_metadata *table, bergy_entry_status status,
                                          bergy_file_content content)
{
    bergy_manifest_entry entry = {status, 1, 1, 1, test_table_files(table, 1)->items[0]};
    entry.file.content = content;
    bergy_producer *producer = bergy_producer_new(test_arena, bergy_io_local(), table, NULL, NULL);
    bergy_attempt attempt;
    bergy_manifest_files manifests = {0};
    bergy_change change = bergy_change_empty(test_arena);
    assert_ok(bergy_producer_begin(&attempt, test_arena, producer, table, test_err));
    assert_ok(bergy_producer_write(&manifests, producer, &attempt, table,
                                   &(bergy_manifest_entries){&entry, 1}, test_err));
    assert_ok(bergy_producer_finish(&change, producer, &attempt, "delete", &manifests,
                                    bergy_summary_new(test_arena), test_err));
    assert_ok(bergy_metadata_apply(&table, test_arena, table, &change, test_err));
    return table;
}

TEST(a_manifest_of_deleted_files_is_skipped_and_then_dropped)
{
    const bergy_metadata *table =
        commit_entry(test_table("{}"), BERGY_ENTRY_DELETED, BERGY_CONTENT_DATA);
    assert_int_equal(test_plan(table).tasks.count, 0);
    assert_int_equal(test_plan(table).manifests_skipped, 1);
    assert_int_equal(test_manifests(test_append(table, 1)).count, 1);
}

static void check_each_cut(const bergy_metadata *table, const char *path)
{
    bergy_bytes whole = test_read_file(path);
    for (size_t size = 0; size < whole.size; size++) {
        bergy_plan plan;
        /* Only the end of the header and what follows it are worth every byte. */
        if (size + 300 < whole.size && size % 97 != 0)
            continue;
        test_write_file(path, (bergy_bytes){whole.data, size});
        assert_fails(try_plan(&plan, table), BERGY_CORRUPT, path);
    }
    test_write_file(path, whole);
}

TEST(a_cut_file_never_reads_as_fewer_rows)
{
    const bergy_metadata *table = test_append(test_table("{}"), 2);
    check_each_cut(table, test_manifests(table).items[0].path);
    check_each_cut(table, table->current_snapshot->manifest_list);
}
