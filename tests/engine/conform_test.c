#include "support/writing.h"

#define POINT                                                                      \
    "{'type': 'struct', 'fields': [{'id': 2, 'name': 'x', 'type': 'int', "         \
    "'required': true}, {'id': 3, 'name': 'y', 'type': 'int', 'required': false, " \
    "'write-default': 7}]}"
#define POINTS "{'type': 'list', 'element-id': 4, 'element-required': true, 'element': " POINT "}"
#define ROUTES                                                                           \
    "{'type': 'map', 'key-id': 5, 'key': 'int', 'value-id': 6, 'value-required': true, " \
    "'value': " POINTS "}"

static bergy_status store(bergy_data_files *out, const char *type, const char *value)
{
    const char *field = bergy_text_format(
        test_arena, "{'id': 1, 'name': 'v', 'type': %s, 'required': false}", type);
    bergy_write_target target = test_write_target((test_layout){field});
    return test_write_rows(out, &target, bergy_text_format(test_arena, "SELECT %s", value));
}

TEST(values_take_their_columns_type)
{
    static const char *const cases[][3] = {
        {"'int'", "'12'", "12"},
        {"'long'", "3.0", "3"},
        {"'decimal(4, 2)'", "1.005", "1.01"},
        {"'string'", "encode('é')", "é"},
        {"'timestamp_ns'", "'2026-01-02 03:04:05.123456789'", "2026-01-02 03:04:05.123456789"},
        {"'variant'", "{'a': 1}", "{'a': 1}"},
        {POINT, "NULL", "null"},
        {POINT, "{'Y': 2, 'x': '1'}", "{'x': 1, 'y': 2}"},
        {POINT, "(1, NULL)", "{'x': 1, 'y': NULL}"},
        {POINTS, "[]", "[]"},
        {POINT, "NULL::JSON", "null"},
        {POINTS, "'[{x: 1, y: NULL}]'", "[{'x': 1, 'y': NULL}]"},
        {ROUTES, "'{\"1\": [{\"x\": 2.0, \"y\": 3}]}'::JSON", "{1=[{'x': 2, 'y': 3}]}"},
        {ROUTES, "MAP {'1': [{'x': 1}]}", "{1=[{'x': 1, 'y': 7}]}"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        bergy_data_files files;
        assert_ok(store(&files, cases[i][0], cases[i][1]));
        assert_string_equal(test_written_value(&files.items[0], "v::VARCHAR"), cases[i][2]);
    }
}

TEST(a_value_that_does_not_fit_is_refused_by_its_columns_name)
{
    static const char *const cases[][3] = {
        {"'int'", "2147483648", "column \"v\" of type int cannot hold \"2147483648\""},
        {"'int'", "1.5", "cannot hold \"1.5\""},
        {"'long'", "'1.5'", "cannot hold \"1.5\""},
        {"'long'", "'9007199254740993.5'", "cannot hold \"9007199254740993.5\""},
        {POINTS, "'[{x: 2.5, y: 1}]'", "\"v.element.x\" of type int cannot hold \"2.5\""},
        {POINT, "'{\"x\": 2.5, \"y\": 1}'::JSON", "\"v.x\" of type int cannot hold \"2.5\""},
        {"'float'", "1e300", "cannot hold"},
        {"'float'", "'1e300'", "cannot hold"},
        {"'decimal(4, 2)'", "100", "cannot hold \"100\""},
        {"'date'", "'2026-02-30'", "cannot hold \"2026-02-30\""},
        {"'date'", "'infinity'", "cannot hold infinity"},
        {"'time'", "'24:00:00'", "cannot hold 24:00:00"},
        {"'string'", "unhex('ff')", "cannot hold"},
        {"'fixed[16]'", "unhex('ff')", "another length"},
        {POINT, "{'x': 1, 'z': 2}", "\"z\""},
        {POINT, "(1, 2, 3)", "has 2 fields, but the value has 3"},
        {POINT, "{'y': 1}", "\"v.x\" of type int is required"},
        {POINTS, "[{'x': 1}, NULL]", "\"v.element\" of type"},
        {ROUTES, "MAP {1: NULL}", "\"v.value\" of type"},
        {ROUTES, "MAP {1: [{'x': 1}, {'x': NULL}]}", "\"v.value.element.x\" of type int is req"},
        {ROUTES, "MAP {1: [{'x': 'a'}]}", "\"v.value.element.x\" of type int cannot hold \"a\""},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        bergy_data_files files;
        bergy_status status = store(&files, cases[i][0], cases[i][1]);
        assert_fails(status, status == BERGY_NOT_FOUND ? status : BERGY_INVALID, cases[i][2]);
    }
}
