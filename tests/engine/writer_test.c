#include "engine/quote.h"
#include "storage/proxy.h"
#include "support/values.h"
#include "support/writing.h"

#define ID "{'id': 1, 'name': 'id', 'type': 'long', 'required': true}"
#define TEXT "{'id': 2, 'name': 'text', 'type': 'string', 'required': false}"
#define BY_BUCKET "{'source-id': 1, 'field-id': 1000, 'name': 'p', 'transform': 'bucket[4]'}"
#define DESCENDING \
    "{'source-id': 1, 'transform': 'identity', 'direction': 'desc', 'null-order': 'nulls-last'}"

static const char *column(const char *type)
{
    return bergy_text_format(test_arena, "{'id': 1, 'name': 'v', 'type': '%s', 'required': false}",
                             type);
}

static const char *query(const char *sql)
{
    const char *text;
    assert_ok(bergy_engine_query_text(&text, test_arena, test_write_engine(), sql, test_err));
    return text;
}

static void check_partition(const bergy_write_target *target, const bergy_data_file *file)
{
    const bergy_type *type = target->columns->fields[0].type;
    bergy_transform transform = target->spec->fields[0].transform;
    const bergy_type *result = bergy_transform_result_type(transform, type);
    const char *sql = bergy_quote_text(test_arena, "FROM read_parquet(%L)", file->path);
    bergy_rows *rows;
    bool found;
    assert_ok(bergy_engine_query(&rows, test_write_engine(), sql, test_err));
    for (int64_t i = 0; i < file->record_count; i++) {
        assert_ok(bergy_rows_next(&found, rows, test_err));
        assert_true(found);
        bergy_value value = bergy_rows_cell(test_arena, rows, 0).value;
        bergy_value expected = bergy_transform_apply(transform, type, &value);
        assert_string_equal(test_value_text(result, file->partition[0]),
                            test_value_text(result, expected));
        assert_int_equal(file->partition[0].is_null, expected.is_null);
    }
    bergy_rows_free(rows);
}

TEST(each_row_is_in_the_partition_that_its_transform_gives)
{
    static const char *const transforms[] = {"identity", "bucket[7]", "truncate[2]", "year",
                                             "month",    "day",       "hour",        "void"};
    static const char TIMES[] = "'1969-12-31 23:59:59.999999', '1970-01-01', '2026-03-01 00:30:00'";
    static const char *const cases[][2] = {
        {"boolean", "true, false, true"},
        {"int", "-1, 0, 2147483647"},
        {"long", "-3, 9007199254740993, 9223372036854775807"},
        {"float", "'nan', '-0.0', '0.1'"},
        {"double", "'0.0', '-0.0', '-inf'"},
        {"double", "'0.1', '1e-300', 'nan'"},
        {"decimal(4, 2)", "-0.01, 1.28, 99.99"},
        {"decimal(38, 10)", "'-1.5', '0', '1234567890123456789012345678.0123456789'"},
        {"date", "'1969-12-31', '0001-01-01', '2026-03-01'"},
        {"time", "'00:00:00', '12:00:00.5', '23:59:59.999999'"},
        {"timestamp", TIMES},
        {"timestamptz", TIMES},
        {"timestamp_ns", TIMES},
        {"timestamptz_ns", TIMES},
        {"string", "'', 'NULL', '€😀/\\x41 =%'"},
        {"string", "'__HIVE_DEFAULT_PARTITION__', 'a', 'A'"},
        {"uuid", "uuid(), uuid(), uuid()"},
        {"fixed[16]", "unhex(md5('a')), unhex(md5('b')), unhex(md5('c'))"},
        {"binary", "unhex(''), unhex('005c78ff'), unhex('27')"},
    };
    assert_ok(bergy_engine_execute(test_write_engine(), "SET TimeZone = 'Asia/Kolkata'", test_err));
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        for (size_t j = 0; j < BERGY_COUNT(transforms); j++) {
            bergy_transform transform;
            assert_ok(bergy_transform_parse(&transform, transforms[j], test_err));
            if (!bergy_transform_accepts(transform, test_primitive(cases[i][0])))
                continue;
            const char *field = bergy_text_format(
                test_arena, "{'source-id': 1, 'field-id': 1000, 'name': 'p', 'transform': '%s'}",
                transforms[j]);
            bergy_write_target target =
                test_write_target((test_layout){column(cases[i][0]), field});
            bergy_data_files files;
            assert_ok(test_write_rows(
                &files, &target,
                bergy_text_format(test_arena, "SELECT unnest([%s, NULL])", cases[i][1])));
            int64_t count = 0;
            for (size_t k = 0; k < files.count; k++) {
                check_partition(&target, &files.items[k]);
                count += files.items[k].record_count;
            }
            assert_int_equal(count, 4);
        }
    }
    assert_ok(bergy_engine_execute(test_write_engine(), "SET TimeZone = 'UTC'", test_err));
}

TEST(each_file_is_sorted)
{
    static const char *const specs[] = {NULL, BY_BUCKET};
    for (size_t i = 0; i < BERGY_COUNT(specs); i++) {
        bergy_write_target target = test_write_target((test_layout){ID, specs[i], DESCENDING});
        bergy_data_files files;
        assert_ok(test_write_rows(&files, &target, "SELECT hash(i) % 9999 FROM range(9000) r(i)"));
        assert_int_equal(files.count, specs[i] ? 4 : 1);
        for (size_t j = 0; j < files.count; j++) {
            const bergy_data_file *file = &files.items[j];
            assert_int_equal(file->sort_order_id, 1);
            assert_string_equal(test_written_value(file, "list(id) = list(id ORDER BY id DESC)"),
                                "true");
        }
    }
}

TEST(files_end_near_the_target_size)
{
    static const test_layout layouts[] = {{ID "," TEXT},
                                          {ID "," TEXT, BY_BUCKET},
                                          {ID "," TEXT, BY_BUCKET, DESCENDING},
                                          {ID "," TEXT, NULL, DESCENDING}};
    for (size_t i = 0; i < BERGY_COUNT(layouts); i++) {
        test_layout layout = layouts[i];
        layout.properties = "'write.target-file-size-bytes': '200000'";
        bergy_write_target target = test_write_target(layout);
        bergy_data_files files;
        assert_ok(
            test_write_rows(&files, &target, "SELECT i, md5(i::TEXT) FROM range(99000) r(i)"));
        int64_t count = 0;
        for (size_t j = 0; j < files.count; j++) {
            assert_in_range(files.items[j].size_bytes, 1, 400000);
            count += files.items[j].record_count;
        }
        assert_int_equal(count, 99000);
        assert_in_range(files.count, 6, 16);
    }
}

TEST(the_codec_is_the_tables)
{
    static const char *const cases[][2] = {
        {NULL, "ZSTD"},
        {"'write.parquet.compression-codec': 'GZIP'", "GZIP"},
        {"'write.parquet.compression-codec': 'snappy'", "SNAPPY"},
        {"'write.parquet.compression-codec': 'none'", "UNCOMPRESSED"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        bergy_write_target target = test_write_target((test_layout){ID, .properties = cases[i][0]});
        bergy_data_files files;
        assert_ok(test_write_rows(&files, &target, "SELECT 1"));
        const char *sql = bergy_quote_text(
            test_arena, "SELECT compression FROM parquet_metadata(%L)", files.items[0].path);
        assert_string_equal(query(sql), cases[i][1]);
    }
}

static const char *bound_text(const bergy_type *type, bergy_bytes bound)
{
    bergy_value value = {.is_null = true};
    assert_true(!bound.data || bergy_value_decode(&value, type, bound));
    return test_value_text(type, value);
}

TEST(statistics_describe_each_type)
{
    /* The type; two values, which are written with a null; the counts of nulls and NaNs; bounds. */
    static const char *const cases[][3] = {
        {"boolean", "true, false", "1 -1 false true"},
        {"int", "7, -2147483648", "1 -1 -2147483648 7"},
        {"long", "NULL, NULL", "3 -1 null null"},
        {"float", "'nan', '1.5'", "1 1 1.5 1.5"},
        {"double", "'nan', 'nan'", "1 2 null null"},
        {"double", "'2.5', '-1.5'", "1 0 -1.5 2.5"},
        {"double", "'2.5', 'inf'", "1 0 2.5 Infinity"},
        {"decimal(4, 2)", "-1.28, 1.28", "1 -1 -1.28 1.28"},
        {"decimal(18, 2)", "-1.28, 1.28", "1 -1 -1.28 1.28"},
        {"decimal(38, 2)", "-1.28, 1.28", "1 -1 -1.28 1.28"},
        {"date", "'2026-01-02', '1969-12-31'", "1 -1 1969-12-31 2026-01-02"},
        {"string", "'', 'abcdefghijklmno€x'", "1 -1  abcdefghijklmno₭"},
        {"string", "repeat('é', 999), 'z'", "1 -1 z éééééééééééééééê"},
        {"binary", "unhex('00'), unhex(repeat('ff', 17))", "1 -1 00 null"},
        {"uuid", "repeat('f', 32), repeat('1', 32)",
         "1 -1 11111111-1111-1111-1111-111111111111 ffffffff-ffff-ffff-ffff-ffffffffffff"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        bergy_write_target target = test_write_target((test_layout){column(cases[i][0])});
        const bergy_type *type = test_primitive(cases[i][0]);
        bergy_data_files files;
        assert_ok(test_write_rows(
            &files, &target,
            bergy_text_format(test_arena, "SELECT unnest([%s, NULL])", cases[i][1])));
        const bergy_column_stats *stats = bergy_data_file_stats(&files.items[0], 1);
        assert_non_null(stats);
        assert_int_equal(stats->value_count, 3);
        assert_in_range(stats->size_bytes, 1, files.items[0].size_bytes);
        assert_int_equal(files.items[0].size_bytes, test_read_file(files.items[0].path).size);
        assert_string_equal(bergy_text_format(test_arena, "%d %d %s %s", (int)stats->null_count,
                                              (int)stats->nan_count,
                                              bound_text(type, stats->lower_bound),
                                              bound_text(type, stats->upper_bound)),
                            cases[i][2]);
    }
}

TEST(properties_choose_the_statistics)
{
    bergy_write_target target = test_write_target(
        (test_layout){ID "," TEXT, .properties = "'write.metadata.metrics.default': 'none',"
                                                 "'write.metadata.metrics.column.text': 'counts'"});
    bergy_data_files files;
    assert_ok(test_write_rows(&files, &target, "SELECT 1, 'a'"));
    assert_int_equal(files.items[0].stats_count, 1);
    assert_int_equal(files.items[0].stats[0].field_id, 2);
    assert_null(files.items[0].stats[0].lower_bound.data);
}

TEST(no_rows_give_no_files)
{
    static const char *const specs[] = {NULL, BY_BUCKET};
    for (size_t i = 0; i < BERGY_COUNT(specs); i++) {
        bergy_write_target target = test_write_target((test_layout){ID, specs[i]});
        bergy_data_files files;
        assert_ok(test_write_rows(&files, &target, "SELECT 1 WHERE false"));
        assert_int_equal(files.count, 0);
        assert_int_equal(test_written_count(&target), 0);
    }
}

TEST(a_late_bad_row_leaves_no_file)
{
    bergy_write_target target = test_write_target((test_layout){ID, BY_BUCKET});
    bergy_data_files files;
    assert_fails(
        test_write_rows(&files, &target, "SELECT nullif(i, 1199999) FROM range(1200000) r(i)"),
        BERGY_INVALID, "is required");
    assert_int_equal(files.count, 0);
    assert_int_equal(test_written_count(&target), 0);
}

static bergy_status fail_third_publish(const char **location, bergy_io_call call,
                                       bergy_arena *scratch, void *context, bergy_error *err)
{
    (void)location;
    (void)scratch;
    if (call == BERGY_IO_CALL_PUBLISH && ++*(int *)context == 3)
        return bergy_fail(err, BERGY_IO, "the disk is full");
    return BERGY_OK;
}

TEST(a_storage_fault_takes_back_the_files_that_were_published)
{
    int count = 0;
    bergy_write_target target = test_write_target((test_layout){ID, BY_BUCKET});
    target.io = bergy_io_proxy(test_arena, target.io,
                               (bergy_io_hooks){fail_third_publish, .context = &count});
    bergy_data_files files;
    assert_fails(test_write_rows(&files, &target, "FROM range(99)"), BERGY_IO, "the disk is full");
    assert_int_equal(files.count, 0);
    assert_int_equal(test_written_count(&target), 0);

    assert_ok(test_write_rows(&files, &target, "FROM range(99)"));
    assert_int_equal(count, 3 + 4);
    assert_int_equal(test_written_count(&target), 4);
}

TEST(input_larger_than_the_memory_limit_spills)
{
    static const char BY_MANY[] =
        "{'source-id': 1, 'field-id': 1000, 'name': 'p', 'transform': 'bucket[200]'}";
    static const test_layout layouts[] = {{ID "," TEXT, BY_MANY}, {ID "," TEXT, NULL, DESCENDING}};
    bergy_source source = {.sql = "SELECT i, i || repeat('x', 250) FROM range(600000) r(i)"};
    bergy_engine *engine = bergy_engine_new(&(bergy_engine_options){test_folder(), "100MB", 1});
    for (size_t i = 0; i < BERGY_COUNT(layouts); i++) {
        test_layout layout = layouts[i];
        /* A row group cannot spill. */
        layout.properties = "'write.parquet.row-group-size-bytes': '4000000'";
        bergy_write_target target = test_write_target(layout);
        bergy_data_files files = {0};
        assert_ok(bergy_engine_write(&files, test_arena, engine, &target, &source, test_err));
        int64_t count = 0;
        for (size_t j = 0; j < files.count; j++)
            count += files.items[j].record_count;
        assert_int_equal(count, 600000);
        assert_int_equal(files.count, layouts[i].partition_fields ? 200 : 1);
    }
    bergy_engine_free(engine);
}
