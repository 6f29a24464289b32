#include <inttypes.h>

#include "base/system.h"
#include "format/table_change.h"
#include "support/filter.h"
#include "support/table.h"
#include "table/delta.h"

#define V3 "{'format-version':'3'}"
#define MERGE_AT_ONCE "'commit.manifest.min-count-to-merge':'2'"

typedef const bergy_metadata table;

static bergy_delta *delta_of(table *read, bergy_delta_options options)
{
    return bergy_delta_new(test_arena, bergy_io_local(), read, &options);
}

static bergy_status try_delta(table **out, bergy_delta *delta, table *base)
{
    bergy_change change = bergy_change_empty(test_arena);
    BERGY_TRY(bergy_delta_apply(test_arena, base, &change, delta, test_err));
    return bergy_metadata_apply(out, test_arena, base, &change, test_err);
}

/* What was computed from `read`, tried on `base`. */
static bergy_status race(table *read, bergy_delta_options options, table *base)
{
    table *result;
    return try_delta(&result, delta_of(read, options), base);
}

static table *commit_on(table *read, bergy_delta_options options, table *base)
{
    assert_ok(try_delta(&base, delta_of(read, options), base));
    return base;
}

static table *commit(table *read, bergy_delta_options options)
{
    return commit_on(read, options, read);
}

static const char *summary(table *of, const char *key)
{
    return bergy_property_string(bergy_snapshot_summary(test_arena, of->current_snapshot), key,
                                 "absent");
}

static bergy_data_files only(bergy_data_file file)
{
    bergy_data_files files = {0};
    BERGY_PUSH(test_arena, &files, file);
    return files;
}

/* Ten rows in the partition "p0" or "p1", with the ids from `id` on. */
static bergy_data_file rows(table *of, size_t partition, int id)
{
    bergy_data_file file = test_table_files(of, 2)->items[partition];
    test_set_bounds(&file, "long", bergy_text_format(test_arena, "%d", id),
                    bergy_text_format(test_arena, "%d", id + 9));
    return file;
}

/* A vector in v3, else a position delete file. */
static bergy_data_file positions(table *of, bergy_data_file data)
{
    bergy_data_file file = bergy_data_file_blank();
    file.content = BERGY_CONTENT_POSITION_DELETES;
    file.path = bergy_random_uuid(test_arena);
    file.partition = data.partition;
    file.partition_count = 1;
    file.record_count = 1;
    file.size_bytes = 100;
    file.referenced_data_file = data.path;
    if (of->format_version >= 3) {
        file.format = BERGY_FILE_PUFFIN;
        file.content_offset = 4;
        file.content_size_bytes = 40;
    }
    return file;
}

static bergy_delta_options delete_keys(table *of, size_t partition, int id)
{
    static const int32_t key = 1;
    bergy_data_file file = rows(of, partition, id);
    file.content = BERGY_CONTENT_EQUALITY_DELETES;
    file.equality_ids = &key;
    file.equality_id_count = 1;
    return (bergy_delta_options){.added = only(file)};
}

static const bergy_expression *id_is(table *of, int id)
{
    const char *form = "{'type':'eq','term':'id','value':%d}";
    return test_filter(of->schema, bergy_text_format(test_arena, form, id));
}

/* Three files: ids from 0 and from 10 in "p0", and from 20 in "p1". */
static bergy_data_file files[3];

static table *filled(const char *properties)
{
    table *empty = test_table(properties);
    for (int i = 0; i < 3; i++)
        files[i] = rows(empty, i == 2, i * 10);
    table *full = commit(empty, (bergy_delta_options){.added = {files, 3}});
    for (int i = 0; i < 3; i++)
        files[i].first_row_id = test_plan(full).tasks.items[i].file.first_row_id;
    return full;
}

static bergy_delta_options insert(table *of, size_t partition, int id)
{
    return (bergy_delta_options){.added = only(rows(of, partition, id))};
}

static bergy_delta_options delete_row(table *of, int file)
{
    return (bergy_delta_options){.added = only(positions(of, files[file])),
                                 .referenced = only(files[file]),
                                 .read_filter = id_is(of, file * 10)};
}

static bergy_delta_options update_row(table *of, int file)
{
    bergy_delta_options options = delete_row(of, file);
    BERGY_PUSH(test_arena, &options.added, rows(of, file == 2, file * 10));
    return options;
}

static bergy_delta_options drop_file(table *of, int file)
{
    return (bergy_delta_options){.removed = only(files[file]), .read_filter = id_is(of, file * 10)};
}

static bergy_delta_options copy_file(table *of, int file)
{
    bergy_delta_options options = drop_file(of, file);
    options.added = only(rows(of, file == 2, file * 10));
    return options;
}

static bergy_delta_options compact(table *of, int file)
{
    bergy_delta_options options = copy_file(of, file);
    options.read_filter = NULL;
    options.is_replace = true;
    options.sequence_numbers = &of->current_snapshot->sequence_number;
    return options;
}

static bergy_task task_of(table *of, const char *path)
{
    bergy_plan plan = test_plan(of);
    for (size_t i = 0; i < plan.tasks.count; i++) {
        if (bergy_text_equal(plan.tasks.items[i].file.path, path))
            return plan.tasks.items[i];
    }
    test_stop(__FILE__, __LINE__);
}

TEST(removal_keeps_the_numbers_of_the_other_files)
{
    for (int version = 1; version <= 3; version++) {
        table *before = filled(bergy_text_format(test_arena, "{'format-version':'%d'}", version));
        table *after = commit(before, copy_file(before, 0));
        assert_string_equal(after->current_snapshot->operation, "overwrite");
        assert_string_equal(summary(after, "deleted-records"), "10");
        assert_string_equal(summary(after, "total-data-files"), "3");
        assert_string_equal(summary(after, "changed-partition-count"), "1");
        after = commit(after, drop_file(after, 1));
        assert_string_equal(after->current_snapshot->operation, "delete");
        assert_int_equal(test_plan(after).tasks.count, 2);
        bergy_task kept = task_of(after, files[2].path);
        assert_int_equal(kept.sequence_number, version > 1);
        assert_int_equal(kept.file.first_row_id, version == 3 ? 20 : BERGY_ABSENT);
        assert_fails(race(after, drop_file(after, 1), after), BERGY_CONFLICT, "no longer in");
    }
}

TEST(a_vector_takes_the_place_of_earlier_position_deletes)
{
    table *t = filled("{}");
    t = commit(t, delete_row(t, 0));
    t = test_table_update(t, "[{'action':'upgrade-format-version','format-version':3}]");
    bergy_delta_options both = delete_row(t, 1);
    BERGY_PUSH(test_arena, &both.added, positions(t, files[0]));
    BERGY_PUSH(test_arena, &both.referenced, files[0]);
    both.added.items[1].path = both.added.items[0].path;
    both.added.items[1].content_offset = 44;
    t = commit(t, both);
    assert_string_equal(summary(t, "removed-position-delete-files"), "1");

    bergy_delta_options last = delete_row(t, 0);
    t = commit(t, last);
    assert_string_equal(summary(t, "total-delete-files"), "2");
    assert_string_equal(task_of(t, files[0].path).deletes[0]->file.path, last.added.items[0].path);
    assert_int_equal(task_of(t, files[1].path).deletes[0]->file.content_offset, 4);
}

TEST(deletes_go_with_the_last_file_that_they_apply_to)
{
    table *t = filled("{}");
    t = commit(t, delete_row(t, 0));
    t = commit(t, delete_keys(t, 1, 20));
    t = commit(t, copy_file(t, 0));
    assert_string_equal(summary(t, "total-position-deletes"), "0");
    t = commit(t, copy_file(t, 1));
    assert_int_equal(task_of(t, files[2].path).delete_count, 1);
    t = commit(t, copy_file(t, 2));
    assert_string_equal(summary(t, "total-delete-files"), "0");
}

typedef bergy_delta_options change(table *of, int file);

static bergy_delta_options insert_like(table *of, int file)
{
    return insert(of, file == 2, file * 10);
}

static bergy_delta_options delete_keys_of(table *of, int file)
{
    return delete_keys(of, file == 2, file * 10);
}

/*
 * Ours by row and theirs by column, both on the rows of one file. '.' commits, 'x' conflicts,
 * 's' conflicts if serializable, and 'v' conflicts where positions are vectors.
 */
TEST(writes_to_one_file_conflict_by_kind_and_to_two_files_never)
{
    change *const kinds[] = {insert_like, delete_keys_of, delete_row, drop_file,
                             update_row,  copy_file,      compact};
    const char *const expected[] = {".......", ".......", "s.vxxxx", "s..xxxx",
                                    "sxxxxxx", "sxxxxxx", "..xxxxx"};
    for (int version = 2; version <= 3; version++) {
        table *read = filled(version == 3 ? V3 : "{}");
        for (size_t theirs = 0; theirs < BERGY_COUNT(kinds); theirs++) {
            table *base = commit(read, kinds[theirs](read, 0));
            for (size_t ours = 0; ours < BERGY_COUNT(kinds); ours++) {
                char rule = expected[ours][theirs];
                bool always = rule == 'x' || (rule == 'v' && version == 3);
                bergy_delta_options options = kinds[ours](read, 0);
                assert_int_equal(race(read, options, base),
                                 always || rule == 's' ? BERGY_CONFLICT : BERGY_OK);
                options.isolation = BERGY_ISOLATION_SNAPSHOT;
                assert_int_equal(race(read, options, base), always ? BERGY_CONFLICT : BERGY_OK);
                assert_ok(race(read, kinds[ours](read, 1), base));
            }
        }
    }
}

TEST(serializable_guards_rows_that_were_only_read)
{
    table *read = filled("{}");
    bergy_delta_options ours = insert(read, 1, 50);
    ours.read_filter = id_is(read, 0);
    table *base = commit(read, delete_row(read, 0));
    const char *culprit = bergy_text_format(
        test_arena, "snapshot %" PRId64 " (delete) deleted rows of", base->current_snapshot->id);
    assert_fails(race(read, ours, test_append(base, 0)), BERGY_CONFLICT, culprit);
    assert_fails(race(read, ours, commit(read, drop_file(read, 0))), BERGY_CONFLICT, "removed");

    bergy_delta_options compaction = compact(read, 0);
    base = commit(read, compaction);
    assert_ok(race(read, ours, base));
    files[0] = compaction.added.items[0];
    base = commit(base, delete_row(base, 0));
    assert_fails(race(read, ours, base), BERGY_CONFLICT, "deleted rows of");
    ours.isolation = BERGY_ISOLATION_SNAPSHOT;
    assert_ok(race(read, ours, base));
}

TEST(a_compaction_keeps_its_sequence_number_through_a_merge)
{
    table *read = filled("{" MERGE_AT_ONCE "}");
    table *base = commit(read, delete_keys(read, 0, 0));
    bergy_delta_options compaction = compact(read, 0);
    table *t = commit_on(read, compaction, base);
    assert_string_equal(t->current_snapshot->operation, "replace");
    bergy_delta_options later = insert(t, 0, 0);
    t = test_append(commit(t, later), 1);
    assert_int_equal(test_manifests(t).count, 2);
    bergy_task task = task_of(t, compaction.added.items[0].path);
    assert_int_equal(task.sequence_number, 1);
    assert_int_equal(task.file_sequence_number, 3);
    assert_int_equal(task.delete_count, 1);
    assert_int_equal(task_of(t, later.added.items[0].path).delete_count, 0);

    compaction.sequence_numbers = NULL;
    assert_fails(race(read, compaction, base), BERGY_CONFLICT, "deleted rows of");
}

TEST(appends_merge_manifests_and_keep_row_ids)
{
    table *t = test_table("{'format-version':'3','commit.manifest.min-count-to-merge':'3'}");
    bergy_task first[6];
    for (size_t i = 0; i < BERGY_COUNT(first); i++) {
        t = test_append(t, 1);
        first[i] = test_plan(t).tasks.items[0];
        assert_int_equal(first[i].sequence_number, i + 1);
        assert_int_equal(test_manifests(t).count, 1 + i % 2);
        assert_true(i == 0 || first[i].file.first_row_id >= first[i - 1].file.first_row_id + 10);
    }
    for (size_t i = 0; i < BERGY_COUNT(first); i++) {
        bergy_task task = task_of(t, first[i].file.path);
        assert_int_equal(task.sequence_number, i + 1);
        assert_int_equal(task.file.first_row_id, first[i].file.first_row_id);
    }
    t = test_table("{'commit.manifest-merge.enabled':'false'," MERGE_AT_ONCE "}");
    assert_int_equal(test_manifests(test_append(test_append(t, 1), 1)).count, 2);
}

TEST(a_merged_manifest_still_shows_what_its_snapshot_did)
{
    table *read = filled("{" MERGE_AT_ONCE "}");
    table *base = commit(read, insert(read, 0, 0));
    assert_int_equal(test_manifests(base).count, 1);
    assert_fails(race(read, update_row(read, 0), base), BERGY_CONFLICT, "added");
    assert_ok(race(read, update_row(read, 1), base));
    base = commit(read, copy_file(read, 0));
    assert_int_equal(test_manifests(base).items[0].deleted_files, 1);
}

TEST(a_rollback_or_an_upgrade_conflicts_with_row_changes_only)
{
    table *first = filled("{}");
    table *read = commit(first, insert(first, 1, 50));
    const char *form = "[{'action':'set-snapshot-ref','ref-name':'main','type':'branch',"
                       "'snapshot-id':%" PRId64 "}]";
    table *base =
        test_table_update(read, bergy_text_format(test_arena, form, first->current_snapshot->id));
    assert_fails(race(read, update_row(read, 0), base), BERGY_CONFLICT, "rolled back");
    assert_fails(race(read, update_row(read, 0), test_append(base, 0)), BERGY_CONFLICT,
                 "rolled back");
    assert_ok(race(read, insert(read, 0, 0), base));
    base = test_table_update(read, "[{'action':'upgrade-format-version','format-version':3}]");
    assert_fails(race(read, delete_row(read, 0), base), BERGY_CONFLICT, "upgraded");
    assert_ok(race(base, copy_file(base, 0), base));
    assert_fails(race(base, copy_file(base, 0), test_append(base, 0)), BERGY_CONFLICT,
                 "gave row ids");
}

TEST(a_transaction_sees_commits_that_land_under_its_own)
{
    table *start = filled(V3);
    bergy_delta_options own = insert(start, 1, 50);
    bergy_delta *first = delta_of(start, own);
    table *read;
    table *base;
    assert_ok(try_delta(&read, first, start));
    assert_ok(try_delta(&base, first, commit(start, delete_row(start, 0))));
    assert_fails(race(read, update_row(read, 0), base), BERGY_CONFLICT, "deleted rows of");
    assert_ok(race(read, update_row(read, 1), base));

    /* The copy of an updated row would store an id that is now another row's. */
    assert_ok(try_delta(&base, first, commit(start, insert(start, 0, 90))));
    files[2] = task_of(read, own.added.items[0].path).file;
    assert_fails(race(read, update_row(read, 2), base), BERGY_CONFLICT, "row ids");
    assert_ok(race(read, delete_row(read, 2), base));
    assert_ok(try_delta(&base, first, start));
    assert_ok(race(read, update_row(read, 2), base));
}

TEST(an_overwrite_takes_whole_files_of_the_newest_base)
{
    table *read = filled("{}");
    table *base = commit(read, delete_keys(read, 0, 0));
    base = commit(commit(base, delete_keys(base, 1, 20)), insert(base, 0, 50));
    bergy_delta_options by_filter = insert(read, 0, 70);
    by_filter.overwrite_filter =
        test_filter(read->schema, "{'type':'eq','term':'part','value':'p0'}");
    bergy_delta_options by_partition = insert(read, 0, 70);
    by_partition.overwrites_partitions = true;
    for (int dynamic = 0; dynamic <= 1; dynamic++) {
        table *t = commit_on(read, dynamic ? by_partition : by_filter, base);
        assert_int_equal(test_plan(t).tasks.count, 2);
        assert_int_equal(task_of(t, files[2].path).delete_count, 1);
        assert_string_equal(summary(t, "total-delete-files"), "1");
        assert_string_equal(summary(t, "replace-partitions"), dynamic ? "true" : "absent");
    }
    by_filter.overwrite_filter = id_is(read, 3);
    assert_fails(race(read, by_filter, base), BERGY_INVALID, "only some of its rows");
    table *t =
        commit(base, (bergy_delta_options){.overwrite_filter = bergy_expression_constant(true)});
    assert_int_equal(test_plan(t).tasks.count, 0);
    assert_string_equal(summary(t, "total-files-size"), "0");
}

TEST(a_dynamic_overwrite_judges_files_of_older_specs)
{
    table *t = test_table_update(
        filled("{}"), "[{'action':'add-spec','spec':{'spec-id':1,'fields':[{'source-id':1,"
                      "'field-id':1001,'name':'id','transform':'identity'}]}},"
                      "{'action':'add-spec','spec':{'spec-id':2,'fields':[]}}]");
    bergy_delta_options options = insert(t, 0, 0);
    bergy_data_file *file = &options.added.items[0];
    options.overwrites_partitions = true;
    file->spec_id = 1;
    file->partition = &(bergy_value){.integer = 0};
    assert_fails(race(t, options, t), BERGY_INVALID, "another partition spec");
    file->spec_id = 2;
    file->partition_count = 0;
    assert_int_equal(test_plan(commit(t, options)).tasks.count, 1);
}

TEST(contradictory_options_are_refused)
{
    table *t = filled(V3);
    bergy_delta_options options = delete_row(t, 0);
    BERGY_PUSH(test_arena, &options.added, positions(t, files[0]));
    assert_fails(race(t, options, t), BERGY_INVALID, "two deletion vectors");
    options = delete_row(t, 0);
    options.removed = only(files[0]);
    assert_fails(race(t, options, t), BERGY_INVALID, "both remove");
    options = delete_row(t, 0);
    options.referenced.count = 0;
    assert_fails(race(t, options, t), BERGY_INVALID, "is not given");
    options.added.items[0].format = BERGY_FILE_PARQUET;
    assert_fails(race(t, options, t), BERGY_INVALID, "needs deletion vectors");
    options = compact(t, 0);
    options.added.items[0].record_count = 11;
    assert_fails(race(t, options, t), BERGY_INVALID, "more rows");
}
