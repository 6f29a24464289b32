#include "engine/quote.h"

#include "support/engine.h"
#include "support/values.h"

static const char *const awkward[] = {
    "'", "\"", "a\\", "\\'; --", "%s%d", "/* $$ ?", "a\nb", "é😀", " ", "select", "a.b",
};

TEST(names_and_strings_stay_text)
{
    for (size_t i = 0; i < BERGY_COUNT(awkward); i++) {
        const char *sql = bergy_quote_text(test_arena, "SELECT %L AS %I", awkward[i], awkward[i]);
        const char *text;
        bergy_columns columns;
        assert_ok(bergy_engine_query_text(&text, test_arena, test_engine(), sql, test_err));
        assert_ok(bergy_engine_describe(&columns, test_arena, test_engine(), sql, test_err));
        assert_string_equal(text, awkward[i]);
        assert_string_equal(columns.items[0].name, awkward[i]);
    }
    assert_string_equal(bergy_quote_text(test_arena, "%L %d%%", NULL, -1), "NULL -1%");
}

static void assert_gives(const char *sql, const bergy_type *type, bergy_value value)
{
    bergy_rows *rows;
    bool found;
    assert_ok(bergy_engine_query(&rows, test_engine(), sql, test_err));
    assert_ok(bergy_rows_next(&found, rows, test_err));
    assert_true(found);
    bergy_cell cell = bergy_rows_cell(test_arena, rows, 0);
    assert_string_equal(bergy_rows_columns(rows).items[0].sql_type,
                        bergy_type_sql(test_arena, type));
    bergy_rows_free(rows);
    assert_string_equal(test_value_text(type, cell.value), test_value_text(type, value));
    assert_int_equal(bergy_value_compare(type, &cell.value, &value), 0);
}

/* As a literal, and as a table of values. */
static void assert_survives(const bergy_type *type, bergy_value value)
{
    assert_gives(bergy_quote_text(test_arena, "SELECT %V", type, &value), type, value);
    bergy_values *values = bergy_values_new(test_arena, &(bergy_field){0, "v", type}, 1);
    bergy_values_add(values, &(bergy_cell){.value = value});
    assert_gives(bergy_values_sql(values), type, value);
}

TEST(values_survive_exactly)
{
    static const char *const cases[][2] = {
        {"boolean", "false"},
        {"int", "-2147483648"},
        {"long", "-9223372036854775808"},
        {"float", "0.1"},
        {"float", "-Infinity"},
        {"double", "-0.0"},
        {"double", "5e-324"},
        {"double", "NaN"},
        {"decimal(4, 4)", "-0.9999"},
        {"decimal(9, 2)", "-1.50"},
        {"decimal(18, 0)", "999999999999999999"},
        {"decimal(38, 1)", "-9999999999999999999999999999999999999.9"},
        {"date", "+12345-01-01"},
        {"date", "0000-01-01"},
        {"time", "23:59:59.999999"},
        {"timestamp", "1969-12-31T23:59:59.999999"},
        {"timestamptz", "1500-01-01T00:00:00.000001+00:00"},
        {"timestamp_ns", "1969-12-31T23:59:59.999999999"},
        {"timestamptz_ns", "2020-01-01T00:00:00.000000001+00:00"},
        {"string", ""},
        {"uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7"},
        {"fixed[2]", "005c"},
        {"binary", ""},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        const bergy_type *type = test_primitive(cases[i][0]);
        assert_survives(type, test_value(type, cases[i][1]));
        assert_survives(type, (bergy_value){.is_null = true});
    }
    assert_survives(test_primitive("string"), (bergy_value){.bytes = {(const uint8_t *)"a\0'", 3}});
}

TEST(nested_cells_survive)
{
    const char *query =
        "SELECT {'it''s': [MAP {1: {a: 'x'}, 2: NULL}, NULL, MAP {}], b: []::INT[]}";
    bergy_rows *rows;
    bool found;
    assert_ok(bergy_engine_query(&rows, test_engine(), query, test_err));
    assert_ok(bergy_rows_next(&found, rows, test_err));
    const bergy_type *type = bergy_rows_columns(rows).items[0].type;
    bergy_cell cell = bergy_rows_cell(test_arena, rows, 0);
    bergy_values *values = bergy_values_new(test_arena, &(bergy_field){0, "v", type}, 1);
    bergy_values_add(values, &cell);

    const char *expected = "{'it's':[{'1':{'a':'x'},'2':null},null,{}],'b':[]}";
    assert_string_equal(test_engine_rows(bergy_quote_text(test_arena, "SELECT %C", type, &cell)),
                        expected);
    assert_string_equal(test_engine_rows(bergy_values_sql(values)), expected);
    assert_string_equal(test_engine_drain(bergy_rows_from_values(values)), expected);
    bergy_rows_free(rows);
}

TEST(a_path_is_no_pattern)
{
    const char *folder = test_folder();
    const char *path = bergy_text_format(test_arena, "%s/g[1]*?.txt", folder);
    test_write_file(path, bergy_bytes_of("right"));
    test_write_file(bergy_text_format(test_arena, "%s/g1ab.txt", folder), bergy_bytes_of("wrong"));
    bergy_buffer sql = {.arena = test_arena};
    bergy_quote(&sql, "SELECT content FROM read_text(");
    bergy_quote_path(&sql, path);
    bergy_quote(&sql, ")");
    assert_string_equal(test_engine_rows(bergy_buffer_text(&sql)), "'right'");
}
