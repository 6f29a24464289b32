#include "format/table_change.h"
#include "support/filter.h"
#include "support/table.h"
#include "table/producer.h"

static bergy_status try_plan(bergy_plan *out, const bergy_metadata *table)
{
    return bergy_plan_scan(out, test_arena, bergy_io_local(), table, table->current_snapshot, NULL,
                           test_err);
}

static bergy_data_file new_file(const bergy_metadata *table)
{
    return test_table_files(table, 1)->items[0];
}

/* Commit a snapshot of those manifests, and one more that holds the entry. */
static const bergy_metadata *commit(const bergy_metadata *table, bergy_manifest_entry entry,
                                    bergy_manifest_files manifests)
{
    bergy_producer *producer = bergy_producer_new(test_arena, bergy_io_local(), table, NULL, NULL);
    bergy_attempt attempt;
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
    const bergy_metadata *table = test_table("{}");
    bergy_manifest_entry entry = {BERGY_ENTRY_DELETED, 1, 1, 1, new_file(table)};
    table = commit(table, entry, (bergy_manifest_files){0});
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

static const bergy_metadata *add(const bergy_metadata *table, bergy_data_file file)
{
    bergy_manifest_entry entry = {BERGY_ENTRY_ADDED, 0, BERGY_ABSENT, BERGY_ABSENT, file};
    return commit(table, entry, test_manifests(table));
}

static bergy_plan plan_where(const bergy_metadata *table, const char *filter,
                             bergy_plan_options options)
{
    bergy_plan plan;
    options.filter = test_filter(table->schema, filter);
    assert_ok(bergy_plan_scan(&plan, test_arena, bergy_io_local(), table, table->current_snapshot,
                              &options, test_err));
    return plan;
}

TEST(each_manifest_is_pruned_under_its_own_spec)
{
    const bergy_metadata *table = test_append(test_append(test_table("{}"), 1), 2);
    table = test_table_update(table, "[{'action':'add-spec','spec':{'spec-id':1,'fields':[{"
                                     "'source-id':1,'field-id':1001,'name':'tens',"
                                     "'transform':'truncate[10]'}]}},"
                                     "{'action':'set-default-spec','spec-id':-1}]");
    bergy_data_file file = new_file(table);
    file.spec_id = 1;
    file.partition = &(bergy_value){.integer = 20};
    table = add(table, file);

    bergy_plan_options options = {0};
    bergy_plan plan = plan_where(table, "{'type':'eq','term':'part','value':'p1'}", options);
    assert_int_equal(plan.tasks.count, 2);
    assert_int_equal(plan.data_files_skipped, 2);
    assert_int_equal(plan.manifests_skipped, 1);
    assert_string_equal(plan.tasks.items[1].file.path, file.path);
    plan = plan_where(table, "{'type':'lt','term':'id','value':20}", options);
    assert_int_equal(plan.tasks.count, 3);
    assert_int_equal(plan.manifests_skipped, 1);
}

TEST(row_ids_count_the_files_that_were_pruned)
{
    const bergy_metadata *table = test_table("{'format-version':'3'}");
    table = test_append(test_append(table, 2), 2);
    bergy_plan plan =
        plan_where(table, "{'type':'eq','term':'part','value':'p1'}", (bergy_plan_options){0});
    assert_int_equal(plan.tasks.count, 2);
    assert_int_equal(plan.tasks.items[0].file.first_row_id, 30);
    assert_int_equal(plan.tasks.items[1].file.first_row_id, 10);
}

TEST(statistics_that_only_prune_are_not_kept)
{
    const bergy_metadata *table = test_table("{}");
    bergy_data_file file = new_file(table);
    test_set_bounds(&file, "long", "1", "5");
    table = add(table, file);
    const char *five = "{'type':'eq','term':'id','value':5}";
    bergy_plan_options options = {0};
    assert_int_equal(plan_where(table, "{'type':'eq','term':'id','value':6}", options).data_files,
                     0);
    assert_int_equal(plan_where(table, five, options).tasks.items[0].file.stats_count, 0);
    options.parts = BERGY_READ_STATS;
    assert_int_equal(plan_where(table, five, options).tasks.items[0].file.stats_count, 1);
}

/* One data file, and an equality delete by that key of rows whose id is 7. */
static const bergy_metadata *with_equality_delete(int32_t key)
{
    const bergy_metadata *table = test_append(test_table("{}"), 1);
    bergy_data_file file = new_file(table);
    file.content = BERGY_CONTENT_EQUALITY_DELETES;
    file.equality_ids = &key;
    file.equality_id_count = 1;
    test_set_bounds(&file, "long", "7", "7");
    return add(table, file);
}

TEST(an_equality_delete_is_pruned_only_by_its_keys_and_never_for_a_rewrite)
{
    const char *other_id = "{'type':'eq','term':'id','value':8}";
    bergy_plan_options options = {0};
    assert_int_equal(plan_where(with_equality_delete(2), other_id, options).delete_files, 1);
    bergy_plan plan = plan_where(with_equality_delete(1), other_id, options);
    assert_int_equal(plan.delete_files, 0);
    assert_int_equal(plan.delete_files_skipped, 1);
    options.whole_files = true;
    plan = plan_where(with_equality_delete(1), other_id, options);
    assert_int_equal(plan.tasks.items[0].delete_count, 1);
}

/* The context is the tasks that are still to come. */
static bergy_status expect_next(const bergy_task *task, void *context, bergy_error *err)
{
    bergy_tasks *expected = context;
    if (expected->count == 0)
        return bergy_fail(err, BERGY_LIMIT, "that is enough");
    assert_string_equal(task->file.path, expected->items->file.path);
    expected->items++;
    expected->count--;
    return BERGY_OK;
}

TEST(a_stream_gives_the_same_tasks_on_any_number_of_threads)
{
    const bergy_metadata *table = test_table("{}");
    for (int i = 0; i < 20; i++)
        table = test_append(table, 2);
    for (size_t threads = 1; threads <= 4; threads++) {
        bergy_plan_options options = {.thread_count = threads};
        bergy_tasks expected = test_plan(table).tasks;
        bergy_plan plan;
        assert_ok(bergy_plan_stream(&plan, bergy_io_local(), table, table->current_snapshot,
                                    &options, expect_next, &expected, test_err));
        assert_int_equal(expected.count, 0);
        assert_int_equal(plan.record_count, 400);
        assert_fails(bergy_plan_stream(&plan, bergy_io_local(), table, table->current_snapshot,
                                       &options, expect_next, &expected, test_err),
                     BERGY_LIMIT, "that is enough");
    }
}
