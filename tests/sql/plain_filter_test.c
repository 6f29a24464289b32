/* A plain filter selects just the rows that DuckDB does. */
#include "sql/plain_filter.h"

#include "engine/quote.h"
#include "format/evaluator.h"
#include "support/engine.h"
#include "support/values.h"

static const bergy_expression *read_filter(const bergy_schema *schema, const char *text)
{
    bergy_parser parser;
    assert_ok(bergy_parser_open_text(&parser, test_arena, text, test_err));
    return bergy_plain_filter(bergy_parser_rest(&parser), schema);
}

static const bergy_schema *schema_of(const bergy_field *fields, size_t count)
{
    bergy_schema *schema = BERGY_NEW(test_arena, bergy_schema);
    schema->root = bergy_type_nested(test_arena, BERGY_TYPE_STRUCT, fields, count);
    return schema;
}

/* `values` ends with NULL, which is tried too. */
static void compare(const char *type_name, const char *const *values, const char *where)
{
    bergy_field field = {1, "x", test_primitive(type_name)};
    const bergy_expression *filter = read_filter(schema_of(&field, 1), where);
    if (!filter)
        fail_msg("%s is not plain for %s", where, type_name);
    bergy_partition_field identity = {.source_id = 1, .transform = {BERGY_TRANSFORM_IDENTITY}};
    bergy_spec spec = {.fields = &identity, .field_count = 1};
    const bergy_evaluator *evaluator = bergy_evaluator_new(test_arena, filter, &spec);
    bergy_buffer rows = {.arena = test_arena};
    bergy_buffer ours = {.arena = test_arena};
    for (size_t i = 0; i == 0 || values[i - 1]; i++) {
        bergy_value value = values[i] ? test_value(field.type, values[i]) : (bergy_value){true};
        bergy_cell cell = bergy_cell_of(value);
        bergy_quote(&rows, "%s(%C)", i ? ", " : "", field.type, &cell);
        bergy_buffer_printf(&ours, "%s%s", i ? ";" : "",
                            bergy_partition_may_match(evaluator, &value) ? "true" : "false");
    }
    const char *theirs = test_engine_rows(bergy_quote_text(
        test_arena, "SELECT (%s) IS TRUE FROM (VALUES %s) t(x)", where, bergy_buffer_text(&rows)));
    if (!bergy_text_equal(bergy_buffer_text(&ours), theirs))
        fail_msg("%s for %s: %s, not %s", where, type_name, bergy_buffer_text(&ours), theirs);
}

TEST(literals_mean_what_they_do_to_duckdb)
{
    static const struct {
        const char *type;
        const char *literal;
        const char *values[5];
    } cases[] = {
        {"boolean", "TRUE", {"true", "false"}},
        {"int", "-7", {"-8", "-7", "7"}},
        {"long", "9007199254740993", {"9007199254740992", "9007199254740993"}},
        {"float", "0.1", {"0.1", "0.10000001", "-0.0", "NaN"}},
        {"double", "0.3", {"0.3", "0.30000000000000004", "0", "NaN"}},
        {"double", "0", {"-0.0", "0", "-1"}},
        {"decimal(9, 2)", "-1.5", {"-1.50", "-1.49", "-1.51"}},
        {"date", "DATE '1969-12-31'", {"1969-12-31", "1970-01-01"}},
        {"time", "'01:02:03.5'", {"01:02:03.5", "01:02:03"}},
        {"timestamp", "DATE '2026-01-02'", {"2026-01-02T00:00:00", "2026-01-02T00:00:01"}},
        {"timestamptz", "'2026-01-02T01:00:00+01:00'", {"2026-01-02T00:00Z", "2026-01-02T01:00Z"}},
        {"timestamptz", "TIMESTAMP '2026-01-02'", {"2026-01-02T00:00Z", "2026-01-01T23:00Z"}},
        {"timestamp_ns",
         "'2026-01-02 00:00:00.000000001'",
         {"2026-01-02T00:00:00.000000001", "2026-01-02T00:00:00"}},
        {"string", "'it''s'", {"it's", "IT'S", "é", ""}},
        {"uuid",
         "'80000000-0000-0000-0000-000000000000'",
         {"80000000-0000-0000-0000-000000000000", "10000000-0000-0000-0000-000000000000",
          "f0000000-0000-0000-0000-000000000000"}},
    };
    static const char *const operators[] = {"=", "<>", "!=", "<", "<=", ">", ">="};
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        for (size_t j = 0; j < BERGY_COUNT(operators); j++)
            compare(cases[i].type, cases[i].values,
                    bergy_text_format(test_arena, "x %s %s", operators[j], cases[i].literal));
    }
}

TEST(operators_bind_as_they_do_in_duckdb)
{
    static const char *const filters[] = {
        "x = 1 OR x = 2 AND x = 3",
        "(x = 1 OR x = 2) AND \"X\" > 1",
        "NOT x = 1 AND x < 3",
        "NOT (x = 1 OR x IS NULL)",
        "x BETWEEN 1 AND 2 AND x <> 1",
        "x NOT BETWEEN 2 AND 3 OR x IS NULL",
        "x IN (1, 3)",
        "x NOT IN (1, 3)",
        "not x is not null",
    };
    for (size_t i = 0; i < BERGY_COUNT(filters); i++)
        compare("int", (const char *[]){"1", "2", "3", NULL}, filters[i]);
    compare("string", (const char *[]){"a", "ab", "abc", "b", NULL}, "x LIKE 'ab%'");
    compare("string", (const char *[]){"a", "ab", "abc", "b", NULL}, "x NOT LIKE 'ab%'");
}

TEST(anything_else_is_left_to_duckdb)
{
    const bergy_field fields[] = {
        {1, "i", test_primitive("int")},    {2, "f", test_primitive("float")},
        {3, "s", test_primitive("string")}, {4, "b", test_primitive("binary")},
        {5, "k", test_primitive("int")},    {6, "K", test_primitive("int")},
        {7, "null", test_primitive("int")}, {8, "t", test_primitive("timestamp")},
    };
    static const char *const filters[] = {
        "",
        "i = 1 + 1",
        "i = 1.5",
        "i = 1 IS NULL",
        "i = '1'",
        "i IN (1, NULL)",
        "i IN ()",
        "i.x = 1",
        "f = 1e3",
        "f = 16777217",
        "s = 1",
        "s = 'a' COLLATE nocase",
        "b = '00'",
        "s LIKE 'a_%'",
        "s LIKE 'a%b'",
        "s LIKE 'a%' ESCAPE 'a'",
        "\"K\" = 1",
        "null IS NULL",
        "missing = 1",
        "t = DATE '2026-01-01 10:00:00'",
        "i LIKE '1%'",
        "t = '2026-01-01 10:00:00+02'",
    };
    const bergy_schema *schema = schema_of(fields, BERGY_COUNT(fields));
    for (size_t i = 0; i < BERGY_COUNT(filters); i++) {
        if (read_filter(schema, filters[i]))
            fail_msg("%s was taken for plain", filters[i]);
    }
    bergy_buffer deep = {.arena = test_arena};
    for (int i = 0; i < 100000; i++)
        bergy_buffer_print(&deep, "NOT ");
    bergy_buffer_print(&deep, "i = 1");
    assert_null(read_filter(schema, bergy_buffer_text(&deep)));
}
