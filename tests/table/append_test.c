#include <inttypes.h>

#include "storage/location.h"
#include "support/table.h"

#define ID "{'id':1,'name':'id','type':'long','required':false}"
#define PART "{'id':2,'name':'part','type':'string','required':false}"

static const char *summary(const bergy_metadata *table, const char *key)
{
    return bergy_property_string(bergy_snapshot_summary(test_arena, table->current_snapshot), key,
                                 "absent");
}

static bergy_status count_file(const bergy_io_file *file, void *context, bergy_error *err)
{
    (void)file;
    (void)err;
    ++*(int *)context;
    return BERGY_OK;
}

static int metadata_file_count(const bergy_metadata *table)
{
    int count = 0;
    const char *folder = bergy_location_join(test_arena, table->location, "metadata");
    assert_ok(bergy_io_list(bergy_io_local(), folder, count_file, &count, test_err));
    return count;
}

static const bergy_metadata *with_columns(const bergy_metadata *table, const char *fields)
{
    return test_table_update(
        table,
        bergy_text_format(test_arena,
                          "[{'action':'add-schema','schema':{'type':'struct','fields':[%s]}},"
                          "{'action':'set-current-schema','schema-id':-1}]",
                          fields));
}

TEST(appends_add_up_in_each_format_version)
{
    for (int version = 1; version <= 3; version++) {
        const char *properties = bergy_text_format(test_arena, "{'format-version':'%d'}", version);
        const bergy_metadata *table = test_append(test_append(test_table(properties), 2), 3);
        bergy_plan plan = test_plan(table);
        assert_int_equal(plan.tasks.count, 5);
        assert_int_equal(plan.record_count, 50);
        assert_int_equal(plan.tasks.items[0].sequence_number, version == 1 ? 0 : 2);
        assert_int_equal(plan.tasks.items[4].sequence_number, version == 1 ? 0 : 1);
        assert_int_equal(plan.tasks.items[1].file.first_row_id, version == 3 ? 30 : BERGY_ABSENT);
        assert_int_equal(table->next_row_id, version == 3 ? 50 : 0);
        assert_string_equal(summary(table, "added-records"), "30");
        assert_string_equal(summary(table, "changed-partition-count"), "2");
        assert_string_equal(summary(table, "total-data-files"), "5");
        assert_string_equal(summary(table, "total-files-size"), "65");
        assert_true(table->snapshots[0].timestamp_ms < table->snapshots[1].timestamp_ms);
    }
}

TEST(an_empty_append_keeps_the_files)
{
    assert_int_equal(test_plan(test_append(test_table("{}"), 0)).tasks.count, 0);
    assert_int_equal(test_plan(test_append(test_append(test_table("{}"), 2), 0)).tasks.count, 2);
}

TEST(a_retry_reuses_its_manifest_and_cleans_its_first_list)
{
    const bergy_metadata *table = test_table("{'format-version':'3'}");
    bergy_append *append = test_append_new(table, 1, NULL);
    const bergy_metadata *result;
    assert_ok(test_append_try(&result, append, table));
    assert_ok(test_append_try(&result, append, test_append(table, 2)));
    assert_int_equal(metadata_file_count(table), 5);
    bergy_append_clean(append, true);
    assert_int_equal(metadata_file_count(table), 4);
    bergy_plan plan = test_plan(result);
    assert_int_equal(plan.tasks.count, 3);
    assert_int_equal(plan.tasks.items[0].sequence_number, 2);
    assert_int_equal(plan.tasks.items[0].file.first_row_id, 20);
    assert_fails(test_append_try(&result, append, result), BERGY_CONFLICT, "already committed");
}

TEST(a_failed_append_removes_only_its_own_files)
{
    const bergy_metadata *table = test_append(test_table("{}"), 1);
    bergy_append *append = test_append_new(table, 1, NULL);
    const bergy_metadata *result;
    assert_ok(test_append_try(&result, append, table));
    bergy_append_clean(append, false);
    assert_int_equal(metadata_file_count(table), 2);
    assert_int_equal(test_plan(table).tasks.count, 1);
}

TEST(an_upgrade_between_attempts_gives_old_rows_ids_too)
{
    const bergy_metadata *table = test_append(test_table("{'format-version':'1'}"), 2);
    bergy_append *append = test_append_new(table, 1, NULL);
    const bergy_metadata *result;
    assert_ok(test_append_try(&result, append, table));
    table = test_table_update(table, "[{'action':'upgrade-format-version','format-version':3}]");
    assert_ok(test_append_try(&result, append, table));
    bergy_append_clean(append, true);
    assert_int_equal(metadata_file_count(table), 4);
    bergy_plan plan = test_plan(result);
    assert_int_equal(plan.tasks.items[0].sequence_number, 1);
    assert_int_equal(plan.tasks.items[2].sequence_number, 0);
    assert_int_equal(plan.tasks.items[2].file.first_row_id, 20);
}

TEST(a_parent_with_no_list_is_counted_and_its_totals_stay_unknown)
{
    const bergy_metadata *table = test_append(test_table("{'format-version':'1'}"), 2);
    bergy_manifest_file old = test_manifests(table).items[0];
    table = test_table_update(
        table,
        bergy_text_format(
            test_arena,
            "[{'action':'add-snapshot','snapshot':{'snapshot-id':7,'timestamp-ms':%" PRId64
            ",'manifests':['%s']}},"
            "{'action':'set-snapshot-ref','ref-name':'main','type':'branch','snapshot-id':7},"
            "{'action':'upgrade-format-version','format-version':2}]",
            table->last_updated_ms, old.path));
    table = test_append(table, 1);
    bergy_manifest_file carried = test_manifests(table).items[1];
    assert_int_equal(carried.added_rows, 20);
    assert_int_equal(carried.added_snapshot_id, old.added_snapshot_id);
    assert_int_equal(test_plan(table).tasks.count, 3);
    assert_string_equal(summary(table, "total-records"), "absent");
}

TEST(a_new_branch_starts_from_main_and_a_tag_is_refused)
{
    const bergy_metadata *table = test_append(test_table("{}"), 1);
    int64_t main_id = table->current_snapshot->id;
    assert_ok(test_append_try(&table, test_append_new(table, 1, "side"), table));
    assert_int_equal(table->current_snapshot->id, main_id);
    int64_t side_id = bergy_metadata_ref(table, "side")->snapshot_id;
    assert_int_equal(bergy_metadata_snapshot(table, side_id)->parent_id, main_id);

    table = test_table_update(
        table,
        bergy_text_format(
            test_arena,
            "[{'action':'set-snapshot-ref','ref-name':'v1','type':'tag','snapshot-id':%" PRId64
            "}]",
            main_id));
    assert_fails(test_append_try(&table, test_append_new(table, 1, "v1"), table), BERGY_INVALID,
                 "is a tag");
}

TEST(rows_that_no_longer_fit_conflict)
{
    const bergy_metadata *table = test_table("{}");
    bergy_append *append = test_append_new(table, 1, NULL);
    const bergy_metadata *result;
    assert_fails(test_append_try(&result, append, test_table("{}")), BERGY_CONFLICT, "replaced");
    const bergy_metadata *base =
        with_columns(table, "{'id':1,'name':'id','type':'long','required':true}," PART);
    assert_fails(test_append_try(&result, append, base), BERGY_CONFLICT, "column \"id\"");
    base = with_columns(table, ID "," PART ",{'id':3,'name':'n','type':'int','required':true}");
    assert_fails(test_append_try(&result, append, base), BERGY_CONFLICT, "column \"n\"");
    base = with_columns(table, PART ",{'id':3,'name':'n','type':'int','required':false}");
    assert_ok(test_append_try(&result, append, base));
}

TEST(manifests_split_at_their_target_size)
{
    const bergy_metadata *table =
        test_append(test_table("{'commit.manifest.target-size-bytes':'1'}"), 3);
    assert_int_equal(test_manifests(table).count, 3);
    assert_int_equal(test_plan(table).tasks.count, 3);
}
