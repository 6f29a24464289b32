/* The public API from C, where the sanitizers watch its lifetimes. pyarrow_cases.py checks rows. */
#include <errno.h>
#include <string.h>

#include "bergy/sql.h"
#include "support/sql.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static bergy_lake *open_lake(void)
{
    bergy_lake *lake;
    assert_ok(bergy_lake_open(&lake, test_lake(), NULL, test_err));
    return lake;
}

static bergy_table *load_table(void)
{
    bergy_lake *lake = open_lake();
    bergy_table *table;
    assert_ok(bergy_table_load(&table, lake, LIST("T"), NULL, test_err));
    bergy_lake_free(lake);
    return table;
}

static bergy_connection *open_connection(void)
{
    bergy_lake *lake = open_lake();
    bergy_connection *connection;
    assert_ok(bergy_connection_open(&connection, lake, NULL, test_err));
    bergy_lake_free(lake);
    return connection;
}

/* Of the first column, a BIGINT. It releases the stream, and each batch after the next is read. */
static int64_t sum_of(struct ArrowArrayStream *stream)
{
    struct ArrowArray batch;
    assert_int_equal(stream->get_next(stream, &batch), 0);
    int64_t sum = 0;
    while (batch.release) {
        struct ArrowArray next;
        assert_int_equal(stream->get_next(stream, &next), 0);
        if (!next.release)
            stream->release(stream);
        const int64_t *values = batch.children[0]->buffers[1];
        for (int64_t i = 0; i < batch.length; i++)
            sum += values[i];
        batch.release(&batch);
        batch = next;
    }
    return sum;
}

static int64_t planned_rows(bergy_table *table, bergy_filter *filter, const char *const *options)
{
    bergy_scan *scan;
    assert_ok(bergy_scan_new(&scan, table, filter, options, test_err));
    int64_t count = 0;
    const bergy_file *file;
    do {
        assert_ok(bergy_scan_next(&file, scan, test_err));
        count += file ? bergy_file_record_count(file) : 0;
    } while (file);
    bergy_scan_free(scan);
    return count;
}

TEST(a_table_shows_its_snapshots_and_plans_each)
{
    run_sql("CREATE TABLE t (id BIGINT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (8), (9)");
    bergy_table *table = load_table();
    run_sql("INSERT INTO t VALUES (10)");
    assert_int_equal(bergy_table_snapshot_count(table), 2);
    assert_int_equal(bergy_table_snapshot_id(table, 1), bergy_table_current_snapshot_id(table));
    assert_int_equal(bergy_table_snapshot_id(table, 2), -1);
    assert_null(bergy_table_snapshot_json(table, -1));
    assert_non_null(strstr(bergy_table_schema_json(table), "\"type\":\"long\""));
    assert_non_null(strstr(bergy_table_metadata_json(table), "\"format-version\":2"));
    int64_t id = bergy_table_snapshot_id(table, 0);
    const char *first = bergy_text_format(test_arena, "%lld", (long long)id);
    assert_non_null(strstr(bergy_table_snapshot_json(table, id), first));

    bergy_filter *filter;
    assert_ok(bergy_filter_new(&filter, LIST("id"), "gt", LIST("8"), test_err));
    assert_int_equal(planned_rows(table, NULL, NULL), 3);
    assert_int_equal(planned_rows(table, NULL, LIST("snapshot-id", first)), 1);
    assert_int_equal(planned_rows(table, filter, LIST("ref", "main")), 2);
    bergy_filter_free(filter);
    bergy_table_free(table);
}

TEST(a_stream_outlives_every_handle)
{
    run_sql("CREATE TABLE t AS SELECT range AS id FROM range(5000)");
    bergy_table *table = load_table();
    bergy_filter *filter;
    bergy_filter *negated;
    bergy_scan *scan;
    struct ArrowArrayStream whole;
    struct ArrowArrayStream unread;
    assert_ok(bergy_filter_new(&filter, LIST("id"), "lt", LIST("1000"), test_err));
    assert_ok(bergy_filter_combine(&negated, "not", &filter, 1, test_err));
    bergy_filter_free(filter);
    assert_ok(bergy_scan_new(&scan, table, negated, NULL, test_err));
    bergy_filter_free(negated);
    bergy_table_free(table);
    assert_ok(bergy_scan_read(&whole, scan, NULL, NULL, test_err));
    assert_ok(bergy_scan_read(&unread, scan, LIST("ID"), NULL, test_err));
    bergy_scan_free(scan);
    unread.release(&unread);
    assert_int_equal(sum_of(&whole), 11998000);
}

TEST(one_connection_feeds_another_but_not_itself)
{
    bergy_connection *reader = open_connection();
    bergy_connection *writer = open_connection();
    const char *query = "SELECT range AS id, repeat('x', 20) AS s FROM range(5000)";
    struct ArrowArrayStream rows;
    int64_t count;
    run_sql("CREATE TABLE t (id BIGINT, s STRING)");
    assert_ok(bergy_connection_execute(&rows, writer, query, NULL, test_err));
    assert_fails(bergy_connection_append(&count, writer, LIST("t"), &rows, NULL, test_err),
                 BERGY_IO, "another statement began");
    assert_fails(bergy_connection_append(&count, writer, LIST("t"), &rows, NULL, test_err),
                 BERGY_INVALID, "already released");

    assert_ok(bergy_connection_execute(&rows, reader, query, NULL, test_err));
    bergy_connection_free(reader);
    assert_ok(bergy_connection_append(&count, writer, LIST("t"), &rows, NULL, test_err));
    assert_int_equal(count, 5000);
    assert_ok(bergy_connection_execute(&rows, writer, "SELECT id FROM t", NULL, test_err));
    bergy_connection_free(writer);
    assert_int_equal(sum_of(&rows), 12497500);
}

TEST(cancelling_fails_the_stream_and_spares_the_connection)
{
    bergy_connection *connection = open_connection();
    struct ArrowArrayStream rows;
    struct ArrowArray batch;
    assert_ok(bergy_connection_execute(&rows, connection, "FROM range(9000000)", NULL, test_err));
    bergy_connection_cancel(connection);
    assert_int_equal(rows.get_next(&rows, &batch), ECANCELED);
    assert_non_null(strstr(rows.get_last_error(&rows), "cancelled"));
    rows.release(&rows);
    assert_ok(bergy_connection_execute(&rows, connection, "SELECT 7::BIGINT", NULL, test_err));
    assert_int_equal(sum_of(&rows), 7);
    bergy_connection_free(connection);
}

TEST(parameters_take_the_place_of_marks)
{
    bergy_connection *connection = open_connection();
    struct ArrowArrayStream rows;
    assert_ok(bergy_connection_execute_with(
        &rows, connection, "SELECT ? + length(?) + length('?') /* ? */ + year(?)",
        "[-10, \"it's\", {\"type\": \"date\", \"value\": \"2026-01-05\"}]", NULL, test_err));
    assert_int_equal(sum_of(&rows), -10 + 4 + 1 + 2026);

    static const char *const refused[][2] = {
        {"[", "reading the parameters"},
        {"7", "must be a JSON array"},
        {"[]", "takes 1 parameter, not 0"},
        {"[1, 2]", "takes 1 parameter, not 2"},
        {"[{\"value\": 1}]", "just \"type\" and \"value\""},
        {"[{\"type\": \"int) --\", \"value\": 1}]", "reading parameter 1"},
        {"[{\"type\": \"date\", \"value\": \"'\"}]", "not a value of type date"},
        {"[{\"type\": \"interval\", \"value\": \"1\"}]", "microseconds"},
        {"[{\"type\": \"struct\", \"value\": [1]}]", "must be an object"},
        {"[{\"type\": \"map\", \"value\": {\"keys\": [1], \"values\": []}}]", "as many"},
    };
    for (size_t i = 0; i < BERGY_COUNT(refused); i++) {
        bergy_status status = bergy_connection_execute_with(&rows, connection, "SELECT ?",
                                                            refused[i][0], NULL, test_err);
        assert_fails(status, BERGY_INVALID, refused[i][1]);
        assert_null(rows.release);
    }
    bergy_connection_free(connection);
}

TEST(a_connection_needs_its_ref_and_user_to_exist)
{
    run_sql("CREATE TABLE t (id BIGINT)");
    bergy_lake *lake = open_lake();
    bergy_connection *connection;
    assert_fails(bergy_connection_open(&connection, lake, LIST("ref", "dev"), test_err),
                 BERGY_NOT_FOUND, "dev");
    assert_fails(bergy_connection_open(&connection, lake, LIST("user", "ada"), test_err),
                 BERGY_DENIED, "ada");
    assert_null(connection);
    bergy_lake_free(lake);
}

TEST(bad_arguments_are_errors)
{
    run_sql("CREATE TABLE t (id BIGINT)");
    bergy_table *table = load_table();
    bergy_lake *lake;
    bergy_filter *filter;
    bergy_scan *scan;
    assert_fails(bergy_lake_open(&lake, NULL, NULL, test_err), BERGY_INVALID, "\"folder\" is NULL");
    assert_fails(bergy_lake_open(&lake, "x", LIST("warehous", "y"), test_err), BERGY_INVALID,
                 "did you mean \"warehouse\"");
    assert_fails(bergy_lake_open(&lake, "x", LIST("name"), test_err), BERGY_INVALID, "no value");
    assert_null(lake);
    assert_fails(bergy_filter_new(&filter, LIST("id"), "like", NULL, test_err), BERGY_INVALID,
                 "no predicate");
    assert_fails(bergy_filter_new(&filter, LIST("id"), "eq", NULL, test_err), BERGY_INVALID,
                 "takes one value");
    assert_fails(bergy_filter_parse(&filter, "{", test_err), BERGY_INVALID, "reading a filter");
    assert_ok(bergy_filter_new(&filter, LIST("id"), "eq", LIST("one"), test_err));
    assert_fails(bergy_scan_new(&scan, table, filter, NULL, test_err), BERGY_INVALID, "one");
    assert_fails(bergy_scan_new(&scan, table, NULL, LIST("snapshot-id", "5"), test_err),
                 BERGY_NOT_FOUND, "5");
    assert_fails(bergy_scan_new(&scan, table, NULL, LIST("snapshot-id", "5", "ref", "a"), test_err),
                 BERGY_INVALID, "only one");
    assert_fails(bergy_table_append_files(table, "{}", NULL, test_err), BERGY_INVALID, "array");
    assert_fails(bergy_table_append_files(table, "[1]", NULL, test_err), BERGY_INVALID,
                 "file-path");
    assert_fails(bergy_table_append_files(table, "[{\"size\": 1}]", NULL, test_err), BERGY_INVALID,
                 "no member \"size\"");
    bergy_filter_free(filter);
    bergy_table_free(table);
}

TEST(a_file_of_one_table_is_added_to_its_twin)
{
    run_sql("CREATE TABLE source AS SELECT 5 AS id; CREATE TABLE t (id INT)");
    const char *files = run_sql("SELECT to_json([{'file-path': file_path}]) FROM source.files");
    bergy_table *table = load_table();
    assert_ok(bergy_table_append_files(table, files, NULL, test_err));
    assert_fails(bergy_table_append_files(table, files, NULL, test_err), BERGY_EXISTS, "already");
    bergy_table_free(table);
    assert_rows("SELECT * FROM t", "5");
}
