#include "engine/scan.h"

#include "engine/quote.h"
#include "storage/io.h"
#include "support/engine.h"
#include "table/plan.h"

/* Schemas, as JSON. */
#define FIELD(id, name, type) "{'id':" #id ",'name':'" name "','required':false,'type':" type "}"
#define DEFAULTED(id, name, type, value) FIELD(id, name, type ",'initial-default':" value)
#define STRUCT(fields) "{'type':'struct','fields':[" fields "]}"
#define LIST(id, type) \
    "{'type':'list','element-id':" #id ",'element-required':false,'element':" type "}"
#define MAP(key_id, key, value_id, value)                                    \
    "{'type':'map','key-id':" #key_id ",'key':" key ",'value-id':" #value_id \
    ",'value-required':false,'value':" value "}"
#define AND ","
#define ID "__duckdb_field_id"

static bergy_task *add_named(bergy_plan *plan, const char *path, const char *query,
                             const char *options)
{
    const char *count;
    const char *copy = bergy_quote_text(test_arena, "COPY (%s) TO %L (FORMAT parquet%s%s)", query,
                                        path, options[0] ? ", " : "", options);
    assert_ok(bergy_engine_query_text(&count, test_arena, test_engine(), copy, test_err));
    bergy_task task = {.file = bergy_data_file_blank()};
    task.file.path = path;
    assert_true(bergy_text_to_int64(&task.file.record_count, count));
    BERGY_PUSH(test_arena, &plan->tasks, task);
    return &plan->tasks.items[plan->tasks.count - 1];
}

static bergy_task *add(bergy_plan *plan, const char *query, const char *ids)
{
    return add_named(plan, bergy_text_format(test_arena, "%s/f.parquet", test_folder()), query,
                     ids ? bergy_text_format(test_arena, "FIELD_IDS {%s}", ids) : "");
}

static bergy_status scan(const char **out, const bergy_plan *plan, const char *fields)
{
    const bergy_schema *schema;
    bergy_json *json = test_json(bergy_text_format(test_arena, STRUCT("%s"), fields));
    assert_ok(bergy_schema_from_json(&schema, test_arena, json, test_err));
    return bergy_engine_scan(out, test_arena, test_engine(), bergy_io_local(), schema, plan, NULL,
                             test_err);
}

/* `query` reads the scan as t. */
static const char *ask(const bergy_plan *plan, const char *fields, const char *query)
{
    const char *sql;
    assert_ok(scan(&sql, plan, fields));
    return test_engine_rows(bergy_quote_text(test_arena, "WITH t AS (%s) %s", sql, query));
}

static const char *read_one(const char *query, const char *ids, const char *fields)
{
    bergy_plan plan = {0};
    add(&plan, query, ids);
    return ask(&plan, fields, "FROM t");
}

static bergy_status scan_one(const char *query, const char *ids, const char *fields)
{
    bergy_plan plan = {0};
    const char *sql;
    add(&plan, query, ids);
    return scan(&sql, &plan, fields);
}

TEST(no_files_give_columns_and_no_rows)
{
    const char *fields = FIELD(1, "a", "'long'") AND FIELD(2, "b", LIST(3, "'date'"));
    assert_string_equal(ask(NULL, fields, "FROM t"), "");
    assert_string_equal(ask(NULL, fields, "SELECT typeof(max(a)), typeof(max(b)) FROM t"),
                        "'BIGINT','DATE[]'");
}

TEST(columns_match_by_id_across_evolution)
{
    bergy_plan plan = {0};
    add(&plan, "SELECT 1 a, 'dropped' b, 0.5::FLOAT f, 1.5::DECIMAL(4,2) d", "a:1,b:2,f:3,d:4");
    add(&plan, "SELECT 'new' b, 5000000000 z", "b:5,z:1");
    const char *fields = FIELD(5, "b", "'string'") AND FIELD(1, "z", "'long'")
        AND FIELD(3, "f", "'double'") AND FIELD(4, "d", "'decimal(20,2)'");
    assert_string_equal(ask(&plan, fields, "FROM t ORDER BY z"),
                        "null,1,0.5,'1.50';'new',5000000000,null,null");
    assert_string_equal(ask(&plan, fields, "SELECT z FROM t WHERE b IS NULL"), "1");
    assert_string_equal(ask(&plan, fields, "SELECT z FROM t WHERE z > 4000000000"), "5000000000");
    assert_string_equal(ask(&plan, DEFAULTED(9, "n", "'int'", "7"), "FROM t"), "7;7");
}

TEST(every_primitive_type_is_read)
{
    static const char *const cases[][3] = {
        {"true", "boolean", "true"},
        {"DATE '1969-12-31'", "date", "'1969-12-31'"},
        {"DATE '1969-12-31'", "timestamp", "'1969-12-31T00:00:00.000000'"},
        {"DATE '1969-12-31'", "timestamp_ns", "'1969-12-31T00:00:00.000000000'"},
        {"TIME '01:02:03.5'", "time", "'01:02:03.500000'"},
        {"TIMESTAMP_NS '2020-01-01 0:0:0.123456789'", "timestamp_ns",
         "'2020-01-01T00:00:00.123456789'"},
        {"'2020-01-01 0:0:0.123456789Z'::TIMESTAMPTZ_NS", "timestamptz_ns",
         "'2020-01-01T00:00:00.123456789+00:00'"},
        {"UUID 'f79c3e09-677c-4bbd-a479-3f349cb785e7'", "uuid",
         "'f79c3e09-677c-4bbd-a479-3f349cb785e7'"},
        {"UUID 'f79c3e09-677c-4bbd-a479-3f349cb785e7'", "fixed[16]",
         "'f79c3e09677c4bbda4793f349cb785e7'"},
        {"from_hex('f79c3e09677c4bbda4793f349cb785e7')", "uuid",
         "'f79c3e09-677c-4bbd-a479-3f349cb785e7'"},
        {"from_hex('00ff')", "binary", "'00ff'"},
        {"encode('é')", "string", "'é'"},
        {"'\\x41'", "binary", "'5c783431'"},
        {"{'a': [1]}::VARIANT", "variant", "{'a':[1]}"},
        {"1", "unknown", "null"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++)
        assert_string_equal(
            read_one(bergy_text_format(test_arena, "SELECT %s AS v", cases[i][0]), "v:1",
                     bergy_text_format(test_arena, FIELD(1, "v", "'%s'"), cases[i][1])),
            cases[i][2]);
}

TEST(nested_fields_match_by_id)
{
    const char *query = "SELECT {a: 1, b: 2} s, [{a: 3, b: 4}, NULL] l, MAP {5: {a: 6, b: 7}} m"
                        " UNION ALL SELECT NULL, NULL, NULL";
    const char *ids = "s: {" ID ":1, a:2, b:3}, l: {" ID ":4, element: {" ID ":5, a:6, b:7}},"
                      "m: {" ID ":8, key:9, value: {" ID ":10, a:11, b:12}}";
#define PAIR(x, y) STRUCT(FIELD(x, "a", "'long'") AND FIELD(y, "b", "'long'"))
#define COLUMNS(in_s, in_l, in_m) \
    FIELD(1, "s", in_s)           \
    AND FIELD(4, "l", LIST(5, in_l)) AND FIELD(8, "m", MAP(9, "'long'", 10, in_m))
    /* Names swapped; one field dropped and its name reused; both. */
    assert_string_equal(read_one(query, ids, COLUMNS(PAIR(3, 2), PAIR(7, 6), PAIR(12, 11))),
                        "{'a':2,'b':1},[{'a':4,'b':3},null],{'5':{'a':7,'b':6}};null,null,null");
    assert_string_equal(read_one(query, ids, COLUMNS(PAIR(20, 3), PAIR(21, 7), PAIR(22, 12))),
                        "{'a':null,'b':2},[{'a':null,'b':4},null],{'5':{'a':null,'b':7}};"
                        "null,null,null");
    assert_string_equal(read_one(query, ids, COLUMNS(PAIR(20, 23), PAIR(21, 24), PAIR(22, 25))),
                        "{'a':null,'b':null},[{'a':null,'b':null},null],"
                        "{'5':{'a':null,'b':null}};null,null,null");
}

TEST(a_null_struct_has_no_defaults)
{
    bergy_plan plan = {0};
    add(&plan, "SELECT unnest([{x: MAP {1: [2]}}, NULL]) s",
        "s: {" ID ":1, x: {" ID ":2, key:3, value: {" ID ":4, element:5}}}");
    const char *fields = FIELD(1, "s", STRUCT(DEFAULTED(6, "y", "'int'", "7")));
    assert_string_equal(ask(&plan, fields, "SELECT s.y FROM t"), "7;null");
    assert_string_equal(ask(&plan, fields, "SELECT count(*) FROM t WHERE s.y = 7"), "1");
}

TEST(bounds_do_not_hide_nan)
{
    bergy_plan plan = {0};
    add(&plan, "SELECT unnest([1, 'NaN'::DOUBLE]) f", "f:1");
    assert_string_equal(ask(&plan, FIELD(1, "f", "'double'"), "FROM t WHERE f > 5"), "'NaN'");
    assert_string_equal(ask(&plan, FIELD(1, "f", "'double'"), "SELECT max(f) FROM t"), "'NaN'");
}

TEST(paths_are_literal)
{
    const char *folder = bergy_text_format(test_arena, "%s/c1=9", test_folder());
    assert_ok(bergy_io_create(bergy_io_local(), bergy_text_format(test_arena, "%s/x", folder),
                              bergy_bytes_of("x"), test_err));
    bergy_plan plan = {0};
    bergy_plan decoys = {0};
    add_named(&decoys, bergy_text_format(test_arena, "%s/g1'.parquet", folder), "SELECT 2 c1",
              "FIELD_IDS {c1:1}");
    add_named(&plan, bergy_text_format(test_arena, "%s/g[1]'.parquet", folder), "SELECT 1 c1",
              "FIELD_IDS {c1:1}");
    assert_string_equal(ask(&plan, FIELD(1, "c1", "'int'"), "FROM t"), "1");
}

TEST(awkward_names_keep_their_values)
{
    bergy_plan plan = {0};
    add(&plan, "SELECT 5 a, 6 b, {x: 7, y: 8} s", "a:1, b:2, s: {" ID ":3, x:4, y:5}");
    const char *fields = FIELD(1, "file_row_number", "'int'") AND FIELD(2, "c1", "'int'")
        AND FIELD(3, "C1", STRUCT(FIELD(4, "k", "'int'") AND FIELD(5, "K", "'int'")));
    assert_string_equal(ask(&plan, fields, "SELECT file_row_number, c1, C1_1 FROM t"),
                        "5,6,{'k':7,'K_1':8}");
    assert_string_equal(ask(&plan, FIELD(2, "c1", "'int'") AND FIELD(1, "c2", "'int'"), "FROM t"),
                        "6,5");
}

TEST(timestamps_do_not_shift_with_the_zone)
{
    assert_ok(bergy_engine_execute(test_engine(), "SET TimeZone = 'Asia/Tokyo'", test_err));
    const char *rows =
        read_one("SELECT TIMESTAMPTZ '2020-01-01 00:00:00Z' a, [TIMESTAMP '2020-01-01'] b",
                 "a:1, b: {" ID ":2, element:3}",
                 FIELD(1, "a", "'timestamp'") AND FIELD(2, "b", LIST(3, "'timestamptz'")));
    assert_ok(bergy_engine_execute(test_engine(), "SET TimeZone = 'UTC'", test_err));
    assert_string_equal(rows, "'2020-01-01T00:00:00.000000',['2020-01-01T00:00:00.000000+00:00']");
}

TEST(an_element_needs_no_id)
{
    assert_string_equal(read_one("SELECT [1] a", "a:1", FIELD(1, "a", LIST(2, "'int'"))), "[1]");
}

TEST(a_file_that_would_be_misread_is_refused)
{
    assert_fails(scan_one("SELECT 1 a", NULL, FIELD(1, "a", "'int'")), BERGY_UNSUPPORTED,
                 "\"a\" has no field id");
    assert_fails(scan_one("SELECT {x: 1} a", "a:1", FIELD(1, "a", STRUCT(FIELD(2, "x", "'int'")))),
                 BERGY_UNSUPPORTED, "\"x\" has no field id");
    assert_fails(scan_one("SELECT {metadata: ''::BLOB, value: ''::BLOB, typed_value: 1} a", "a:1",
                          FIELD(1, "a", "'variant'")),
                 BERGY_UNSUPPORTED, "variant without");
    assert_fails(scan_one("SELECT 1.5::DOUBLE a", "a:1", FIELD(1, "a", "'int'")), BERGY_CORRUPT,
                 "\"a\" is stored as another type than int");
    assert_fails(scan_one("SELECT 1.25 a", "a:1", FIELD(1, "a", "'decimal(9,1)'")), BERGY_CORRUPT,
                 "another type");
    assert_fails(scan_one("SELECT 1 a", "a:1", "{'id':2,'name':'r','required':true,'type':'int'}"),
                 BERGY_CORRUPT, "lacks the required field \"r\"");
}

TEST(a_task_that_would_be_misread_is_refused)
{
    bergy_plan plan = {0};
    const char *sql;
    const char *fields = FIELD(1, "a", "'int'") AND FIELD(2, "p", "'int'");
    bergy_task *task = add(&plan, "SELECT 1 a", "a:1");
    const bergy_task sound = *task;

    task->file.format = BERGY_FILE_ORC;
    assert_fails(scan(&sql, &plan, fields), BERGY_UNSUPPORTED, "ORC");
    *task = sound;
    task->file.key_metadata = bergy_bytes_of("k");
    assert_fails(scan(&sql, &plan, fields), BERGY_UNSUPPORTED, "encrypted");
    *task = sound;
    task->file.record_count = 2;
    assert_fails(scan(&sql, &plan, fields), BERGY_CORRUPT, "its manifest records 2");
}

TEST(an_identity_value_may_be_only_in_the_partition)
{
    bergy_plan plan = {0};
    const char *fields = FIELD(1, "a", "'int'") AND FIELD(2, "p", "'int'");
    bergy_task *task = add(&plan, "SELECT 1 a", "a:1");
    bergy_partition_field identity = {.source_id = 2, .transform = {BERGY_TRANSFORM_IDENTITY}};
    task->spec = &(bergy_spec){.fields = &identity, .field_count = 1};
    task->file.partition = &(bergy_value){.integer = 4};
    task->file.partition_count = 1;
    assert_string_equal(ask(&plan, fields, "FROM t"), "1,4");
}

TEST(a_damaged_file_is_named)
{
    bergy_plan plan = {0};
    const char *sql;
    const char *fields = FIELD(1, "a", LIST(2, "'int'"));
    const char *path = add(&plan, "SELECT [1] a", "a: {" ID ":1, element:2}")->file.path;
    bergy_bytes whole = test_read_file(path);
    for (size_t size = 0; size < whole.size; size += 7) {
        test_write_file(path, (bergy_bytes){whole.data, size});
        assert_fails(scan(&sql, &plan, fields), BERGY_CORRUPT, path);
    }
    uint64_t seed = 1;
    for (size_t at = 0; at < whole.size; at++) {
        uint8_t *changed = bergy_arena_copy(test_arena, whole.data, whole.size);
        changed[at] = (uint8_t)test_random(&seed, 256);
        test_write_file(path, (bergy_bytes){changed, whole.size});
        bergy_status status = scan(&sql, &plan, fields);
        if (status != BERGY_OK)
            assert_fails(status, status == BERGY_UNSUPPORTED ? status : BERGY_CORRUPT, path);
    }
    assert_ok(bergy_io_remove(bergy_io_local(), path, test_err));
    assert_fails(scan(&sql, &plan, fields), BERGY_NOT_FOUND, path);
}

TEST(int96_is_in_utc)
{
    bergy_plan plan = {0};
    const char *sql;
    add_named(&plan, bergy_text_format(test_arena, "%s/f.parquet", test_folder()),
              "SELECT TIMESTAMP '2020-01-01' a, a b",
              "FIELD_IDS {a:1, b:2}, WRITE_TIMESTAMP_AS_INT96 true");
    assert_string_equal(ask(&plan, FIELD(1, "a", "'timestamp_ns'"), "FROM t"),
                        "'2020-01-01T00:00:00.000000000'");
    assert_fails(
        scan(&sql, &plan, FIELD(1, "a", "'timestamp_ns'") AND FIELD(2, "b", "'timestamp'")),
        BERGY_UNSUPPORTED, "INT96");
    assert_ok(bergy_engine_execute(test_engine(), "SET TimeZone = 'Asia/Tokyo'", test_err));
    const char *rows =
        ask(&plan, FIELD(1, "a", "'timestamp'") AND FIELD(2, "b", "'timestamptz'"), "FROM t");
    assert_ok(bergy_engine_execute(test_engine(), "SET TimeZone = 'UTC'", test_err));
    assert_string_equal(rows, "'2020-01-01T00:00:00.000000','2020-01-01T00:00:00.000000+00:00'");
}

/* DuckDB compares a filter with the bounds and dictionaries of the type that was written. */
TEST(filters_see_promoted_values)
{
    bergy_plan plan = {0};
    add(&plan,
        "SELECT 7 i, 0.1::FLOAT f, 9.99::DECIMAL(3,2) d, DATE '2020-01-02' t,"
        " UUID 'f79c3e09-677c-4bbd-a479-3f349cb785e7' x FROM range(100) UNION ALL"
        " SELECT 1, 0, 0, DATE '1900-01-01', UUID '079c3e09-677c-4bbd-a479-3f349cb785e7'",
        "i:1, f:2, d:3, t:4, x:5");
    const char *fields =
        FIELD(1, "i", "'long'") AND FIELD(2, "f", "'double'") AND FIELD(3, "d", "'decimal(30,2)'")
            AND FIELD(4, "t", "'timestamp'") AND FIELD(5, "x", "'fixed[16]'");
    static const char *const filters[][2] = {
        {"i = 7", "100"},
        {"i < 5000000000", "101"},
        {"f = 0.1::DOUBLE", "0"},
        {"f > 0.1::DOUBLE", "100"},
        {"f = 0.1::FLOAT::DOUBLE", "100"},
        {"d = 9.99", "100"},
        {"d < 1000000", "101"},
        {"t = TIMESTAMP '2020-01-02'", "100"},
        {"t = TIMESTAMP '2020-01-02 01:00:00'", "0"},
        {"t < TIMESTAMP '2020-01-02 01:00:00'", "101"},
        {"x = from_hex('f79c3e09677c4bbda4793f349cb785e7')", "100"},
        {"x > from_hex('80')", "100"},
    };
    for (size_t i = 0; i < BERGY_COUNT(filters); i++) {
        const char *query =
            bergy_text_format(test_arena, "SELECT count(*) FROM t WHERE %s", filters[i][0]);
        assert_string_equal(ask(&plan, fields, query), filters[i][1]);
    }
}

/* A renamed field takes the name of another, whose bounds must not be used for it. */
TEST(filters_follow_nested_ids)
{
    bergy_plan plan = {0};
    add(&plan, "SELECT {a: 1, b: {x: 2, y: 3}, c: 4} s",
        "s: {" ID ":1, a:2, b: {" ID ":3, x:4, y:5}, c:6}");
    const char *fields = FIELD(1, "s",
                               STRUCT(FIELD(6, "a", "'long'") AND FIELD(2, "c", "'int'")
                                          AND FIELD(3, "b", STRUCT(FIELD(5, "x", "'int'")))));
    assert_string_equal(ask(&plan, fields, "SELECT s.c FROM t WHERE s.a = 4 AND s.b.x = 3"), "1");
    assert_string_equal(ask(&plan, fields, "SELECT min(s.a), max(s.c), max(s.b.x) FROM t"),
                        "4,1,3");
    assert_string_equal(ask(&plan, fields, "SELECT count(*) FROM t WHERE s.a = 1"), "0");
}
