/* Deletes and metadata columns, on tasks that are made by hand. */
#include "engine/positions.h"
#include "engine/quote.h"
#include "engine/scan.h"
#include "support/engine.h"
#include "support/table.h"

#define POSITION_IDS "file_path:2147483546,pos:2147483545"
#define LINEAGE_IDS "r:2147483540,s:2147483539"
#define ROWS(count) "SELECT range AS id FROM range(" #count ")"

static bergy_data_file write_file(const char *query, const char *ids)
{
    bergy_data_file file = bergy_data_file_blank();
    file.path = bergy_text_format(test_arena, "%s/it's.parquet", test_folder());
    const char *copy = bergy_quote_text(
        test_arena, "COPY (%s) TO %L (FIELD_IDS {%s}, ROW_GROUP_SIZE 6000)", query, file.path, ids);
    const char *count;
    assert_ok(bergy_engine_query_text(&count, test_arena, test_engine(), copy, test_err));
    assert_true(bergy_text_to_int64(&file.record_count, count));
    return file;
}

/* The result is valid until the next task is added. */
static bergy_task *add_data(bergy_plan *plan, const char *query, const char *ids)
{
    BERGY_PUSH(test_arena, &plan->tasks, (bergy_task){write_file(query, ids)});
    return &plan->tasks.items[plan->tasks.count - 1];
}

static void attach(bergy_task *task, const bergy_manifest_entry *entry)
{
    size_t count = task->delete_count;
    const bergy_manifest_entry **all =
        BERGY_NEW_ARRAY(test_arena, const bergy_manifest_entry *, count + 1);
    for (size_t i = 0; i < count; i++)
        all[i] = task->deletes[i];
    all[task->delete_count++] = entry;
    task->deletes = all;
}

static bergy_manifest_entry *add_positions(bergy_task *task, const char *query)
{
    bergy_manifest_entry *entry = BERGY_NEW(test_arena, bergy_manifest_entry);
    entry->file = write_file(query, POSITION_IDS);
    entry->file.content = BERGY_CONTENT_POSITION_DELETES;
    attach(task, entry);
    return entry;
}

static const char *listing(const bergy_task *task, const char *positions)
{
    return bergy_quote_text(test_arena, "SELECT %L AS file_path, unnest(%s)::BIGINT AS pos",
                            task->file.path, positions);
}

static bergy_manifest_entry *add_vector(bergy_task *task, const bergy_bitmap *deleted)
{
    bergy_buffer bytes = {.arena = test_arena};
    assert_ok(bergy_bitmap_encode_vector(&bytes, deleted, test_err));
    bergy_manifest_entry *entry = BERGY_NEW(test_arena, bergy_manifest_entry);
    entry->file = (bergy_data_file){
        BERGY_CONTENT_POSITION_DELETES,
        bergy_text_format(test_arena, "%s/v.puffin", test_folder()),
        BERGY_FILE_PUFFIN,
        .record_count = bergy_bitmap_cardinality(deleted),
        .content_size_bytes = (int64_t)bytes.size,
    };
    test_write_file(entry->file.path, bergy_buffer_bytes(&bytes));
    attach(task, entry);
    return entry;
}

static bergy_manifest_entry *add_equality(bergy_task *task, const char *query, const char *ids,
                                          int32_t key)
{
    bergy_manifest_entry *entry = BERGY_NEW(test_arena, bergy_manifest_entry);
    entry->sequence_number = 1;
    entry->file = write_file(query, ids);
    entry->file.content = BERGY_CONTENT_EQUALITY_DELETES;
    entry->file.equality_ids = bergy_arena_copy(test_arena, &key, sizeof key);
    entry->file.equality_id_count = 1;
    attach(task, entry);
    return entry;
}

/* With no metadata in `options`, the table is (id long, part string). */
static bergy_status scan(const char **out, const bergy_plan *plan, bergy_scan_options options)
{
    if (!options.metadata)
        options.metadata = test_table("{}");
    return bergy_engine_scan(out, test_arena, test_engine(), bergy_io_local(),
                             options.metadata->schema, plan, &options, test_err);
}

static const char *ask_with(const bergy_plan *plan, bergy_scan_options options, const char *query)
{
    const char *sql;
    assert_ok(scan(&sql, plan, options));
    return test_engine_rows(bergy_quote_text(test_arena, "WITH t AS (%s) %s", sql, query));
}

static const char *ask(const bergy_plan *plan, unsigned columns, const char *query)
{
    return ask_with(plan, (bergy_scan_options){.metadata_columns = columns}, query);
}

static bergy_status try_scan(const bergy_plan *plan)
{
    const char *sql;
    return scan(&sql, plan, (bergy_scan_options){0});
}

TEST(position_deletes_reach_only_the_files_that_they_name_and_apply_to)
{
    bergy_plan plan = {0};
    for (int i = 0; i < 3; i++)
        add_data(&plan, ROWS(3), "id:1");
    bergy_task *tasks = plan.tasks.items;
    const char *shared = bergy_text_format(
        test_arena, "%s UNION ALL %s UNION ALL %s UNION ALL SELECT 'gone', 99",
        listing(&tasks[0], "[2, 0, 2]"), listing(&tasks[1], "[1]"), listing(&tasks[2], "[0]"));
    attach(&tasks[1], add_positions(&tasks[0], shared));
    add_positions(&tasks[1], listing(&tasks[1], "[1, 2]"));
    add_positions(&tasks[2], listing(&tasks[0], "[1]"));
    assert_string_equal(
        ask(&plan, BERGY_SCAN_TASK | BERGY_SCAN_POS, "SELECT _task, _pos, id FROM t ORDER BY ALL"),
        "0,1,1;1,0,0;2,0,0;2,1,1;2,2,2");

    bergy_bitmap *deleted[3];
    bergy_position_reader *reader = bergy_engine_position_reader(test_arena, test_engine());
    assert_ok(
        bergy_deleted_positions(deleted, test_arena, bergy_io_local(), reader, tasks, 3, test_err));
    assert_int_equal(bergy_bitmap_cardinality(deleted[0]), 2);
    assert_false(bergy_bitmap_contains(deleted[1], 0));
    assert_null(deleted[2]);
    assert_fails(
        bergy_deleted_positions(deleted, test_arena, bergy_io_local(), NULL, tasks, 3, test_err),
        BERGY_UNSUPPORTED, "without the SQL engine");
}

TEST(a_file_that_is_listed_twice_loses_its_rows_twice)
{
    bergy_plan plan = {0};
    bergy_task *task = add_data(&plan, ROWS(2), "id:1");
    add_positions(task, listing(task, "[0]"));
    BERGY_PUSH(test_arena, &plan.tasks, *task);
    assert_string_equal(ask(&plan, 0, "SELECT id FROM t"), "1;1");
}

TEST(vectors_of_any_density_hold_under_any_filter)
{
    static const char *const filters[] = {"true", "id % 7 = 3", "id > 12345", "id % 5000 = 1"};
    static const uint64_t percents[] = {1, 50, 100};
    uint64_t seed = 1;
    bergy_plan plan = {0};
    bergy_buffer gone = {.arena = test_arena};
    for (size_t file = 0; file < BERGY_COUNT(percents); file++) {
        bergy_bitmap *deleted = bergy_bitmap_new(test_arena);
        for (int64_t row = 0; row < 20000; row++) {
            bool is_deleted = test_random(&seed, 100) < percents[file];
            bergy_buffer_put(&gone, is_deleted ? 'y' : 'n');
            if (is_deleted)
                bergy_bitmap_add(deleted, row);
        }
        add_vector(add_data(&plan, ROWS(20000), "id:1"), deleted);
    }
    for (size_t i = 0; i < BERGY_COUNT(filters); i++) {
        const char *select = bergy_text_format(
            test_arena, "SELECT count(*), sum(hash(_task, id)) FROM t WHERE %s", filters[i]);
        const char *expected = bergy_quote_text(
            test_arena,
            "WITH t AS (SELECT (n - 1) // 20000 AS _task, (n - 1) %% 20000 AS id "
            "FROM unnest(split(%L, '')) WITH ORDINALITY AS u(gone, n) WHERE gone = 'n') %s",
            bergy_buffer_text(&gone), select);
        assert_string_equal(ask(&plan, BERGY_SCAN_TASK, select), test_engine_rows(expected));
    }
}

TEST(a_deleted_row_cannot_fail_a_query)
{
    static const char *const queries[] = {
        "SELECT id FROM t WHERE part::INT > 0",
        "SELECT id FROM t WHERE part::INT > 0 AND id >= 0",
        "SELECT id FROM t WHERE (1 - id) * 9223372036854775807 + 1 > 0",
        "SELECT sum(part::INT) FROM t",
    };
    const char *rows = "SELECT unnest([0, 1]) AS id, unnest(['bad', '1']) AS part";
    bergy_plan by_position = {0};
    bergy_plan by_key = {0};
    bergy_task *task = add_data(&by_position, rows, "id:1,part:2");
    add_positions(task, listing(task, "[0]"));
    add_equality(add_data(&by_key, rows, "id:1,part:2"), "SELECT 0 AS id", "id:1", 1);
    for (size_t i = 0; i < BERGY_COUNT(queries); i++)
        assert_string_equal(ask(&by_position, 0, queries[i]), "1");
    for (size_t i = 0; i < BERGY_COUNT(queries); i++)
        assert_string_equal(ask(&by_key, 0, queries[i]), "1");
}

TEST(bad_positions_are_errors)
{
    static const char *const cases[][2] = {{"[3]", "position 3 of"},
                                           {"[-1]", "position -1 of"},
                                           {"[1, NULL]", "null path or position"}};
    bergy_plan plan = {0};
    bergy_task *task = add_data(&plan, ROWS(3), "id:1");
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        add_positions(task, listing(task, cases[i][0]));
        assert_fails(try_scan(&plan), BERGY_CORRUPT, cases[i][1]);
        task->delete_count = 0;
    }
    add_positions(task, listing(task, "[0]"))->file =
        (bergy_data_file){BERGY_CONTENT_POSITION_DELETES, task->file.path, .record_count = 3};
    assert_fails(try_scan(&plan), BERGY_CORRUPT, "file_path");
    task->delete_count = 0;

    bergy_bitmap *deleted = bergy_bitmap_new(test_arena);
    bergy_bitmap_add(deleted, 3);
    bergy_data_file *vector = &add_vector(task, deleted)->file;
    assert_fails(try_scan(&plan), BERGY_CORRUPT, "position 3 of");
    vector->record_count = 2;
    assert_fails(try_scan(&plan), BERGY_CORRUPT, "its manifest records 2");
    vector->content_size_bytes--;
    assert_fails(try_scan(&plan), BERGY_CORRUPT, "v.puffin");
    vector->content_offset = BERGY_ABSENT;
    assert_fails(try_scan(&plan), BERGY_CORRUPT, "no offset");
    vector->key_metadata = bergy_bytes_of("k");
    assert_fails(try_scan(&plan), BERGY_UNSUPPORTED, "encrypted");
}

TEST(an_equality_delete_must_have_its_key)
{
    bergy_plan plan = {0};
    bergy_task *task = add_data(&plan, ROWS(3), "id:1");
    add_equality(task, "SELECT 1 AS id", "id:1", 2);
    assert_fails(try_scan(&plan), BERGY_CORRUPT, "lacks the required field \"part\"");
    add_equality(task, "SELECT 1 AS id", "id:9", 9);
    assert_fails(try_scan(&plan), BERGY_CORRUPT, "field 9");
}

TEST(a_delete_file_may_be_longer_than_recorded_but_not_shorter)
{
    bergy_plan plan = {0};
    bergy_data_file *file =
        &add_equality(add_data(&plan, ROWS(3), "id:1"), ROWS(2), "id:1", 1)->file;
    file->record_count = 1;
    assert_string_equal(ask(&plan, 0, "SELECT id FROM t"), "2");
    file->record_count = 3;
    assert_fails(try_scan(&plan), BERGY_CORRUPT, "its manifest records 3");
}

TEST(keys_are_read_though_no_column_is_asked_for)
{
    bergy_plan plan = {0};
    add_data(&plan, ROWS(2), "id:1");
    bergy_task *task = add_data(&plan, ROWS(5), "id:1");
    add_equality(task, "SELECT 1 AS id", "id:1", 1);
    add_positions(task, listing(task, "[1, 2]"));
    bergy_scan_options options = {.column_ids = &(int32_t){0}};
    assert_string_equal(ask_with(&plan, options, "SELECT count(*), count(id) FROM t"), "5,0");
}

static const bergy_metadata *with_struct(const bergy_metadata *table, const char *type, int id)
{
    return test_table_update(
        table,
        bergy_text_format(test_arena,
                          "[{'action':'add-schema','schema':{'type':'struct','fields':["
                          "{'id':2,'name':'part','required':false,'type':'string'},"
                          "{'id':3,'name':'s','required':false,'type':{'type':'struct','fields':["
                          "{'id':%d,'name':'k','required':false,'type':'%s'},"
                          "{'id':5,'name':'v','required':false,'type':'int'}]}}]}},"
                          "{'action':'set-current-schema','schema-id':-1}]",
                          id, type));
}

TEST(a_key_in_a_struct_holds_after_its_name_is_reused)
{
    bergy_plan plan = {0};
    bergy_task *task = add_data(&plan, "SELECT unnest([{k: 1, v: 10}, {k: 2, v: 20}, NULL]) AS s",
                                "s: {__duckdb_field_id: 3, k: 4, v: 5}");
    const char *ids = "s: {__duckdb_field_id: 3, k: 4}";
    add_equality(task, "SELECT {k: 1} AS s", ids, 4);
    bergy_scan_options options = {with_struct(test_table("{}"), "long", 4)};
    const char *query = "SELECT s FROM t ORDER BY s.v";
    assert_string_equal(ask_with(&plan, options, query), "{'k':2,'v':20};null");
    options.metadata = with_struct(options.metadata, "string", 6);
    assert_string_equal(ask_with(&plan, options, query), "{'k':null,'v':20};null");
    add_equality(task, "SELECT {k: NULL::INT} AS s", ids, 4);
    assert_string_equal(ask_with(&plan, options, query), "{'k':null,'v':20}");
    add_equality(task, "SELECT {k: 1} AS s", ids, 3);
    assert_fails(scan(&query, &plan, options), BERGY_UNSUPPORTED, "not primitive");
}

TEST(row_lineage_is_stored_or_else_inherited)
{
    bergy_plan plan = {0};
    add_data(&plan, "SELECT 0 AS id", "id:1")->sequence_number = 1;
    /* Compacted, updated and inserted rows, after one that is deleted. */
    bergy_task *task = add_data(&plan,
                                "FROM (VALUES (1, 6, 2), (2, 7, 2), (3, 8, NULL), (4, NULL, NULL))"
                                " AS v(id, r, s)",
                                "id:1," LINEAGE_IDS);
    task->sequence_number = 5;
    task->file_sequence_number = 9;
    task->file.first_row_id = 100;
    add_positions(task, listing(task, "[0]"));
    assert_string_equal(ask(&plan, BERGY_SCAN_ROW_ID | BERGY_SCAN_LAST_UPDATED_SEQUENCE_NUMBER,
                            "SELECT * EXCLUDE (part) FROM t ORDER BY id"),
                        "0,null,null;2,7,2;3,8,5;4,103,5");
}

TEST(a_row_knows_its_file_and_its_partition_under_every_spec)
{
    const bergy_metadata *table = test_table_update(
        test_table("{}"), "[{'action':'add-spec','spec':{'spec-id':1,'fields':[{'source-id':1,"
                          "'field-id':1001,'name':'b','transform':'bucket[4]'}]}}]");
    bergy_value values[] = {{.bytes = bergy_bytes_of("x")}, {.integer = 3}};
    bergy_plan plan = {0};
    for (int32_t spec = 0; spec < 2; spec++) {
        bergy_data_file *file = &add_data(&plan, "SELECT 7 AS id", "id:1")->file;
        file->spec_id = spec;
        file->partition = &values[spec];
        file->partition_count = 1;
    }
    bergy_scan_options options = {table, .metadata_prefix = "m"};
    options.metadata_columns = BERGY_SCAN_FILE | BERGY_SCAN_PARTITION | BERGY_SCAN_SPEC_ID;
    const char *query =
        bergy_quote_text(test_arena, "SELECT m_spec_id, m_partition, m_file = %L FROM t ORDER BY 1",
                         plan.tasks.items[1].file.path);
    assert_string_equal(ask_with(&plan, options, query),
                        "0,{'part':'x','b':null},false;1,{'part':null,'b':3},true");
    assert_string_equal(ask_with(NULL, options, "SELECT typeof(max(m_partition.b)) FROM t"),
                        "'INTEGER'");
}
