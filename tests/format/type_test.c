#include "format/type.h"

#include "support/testing.h"

static const bergy_type *type(const char *text)
{
    const bergy_type *parsed = NULL;

    assert_ok(bergy_type_parse(&parsed, test_arena, text, test_err));
    return parsed;
}

TEST(names_are_the_specifications)
{
    static const char *const names[] = {
        "boolean", "int",       "long",        "float",        "double",         "date",
        "time",    "timestamp", "timestamptz", "timestamp_ns", "timestamptz_ns", "string",
        "uuid",    "binary",    "fixed[16]",   "variant",      "unknown",        "decimal(9, 2)"};

    for (size_t i = 0; i < BERGY_COUNT(names); i++)
        assert_string_equal(bergy_type_name(test_arena, type(names[i])), names[i]);
    assert_true(bergy_type_equal(type("decimal(9,2)"), type("decimal(9, 2)")));
}

TEST(malformed_names_are_refused)
{
    static const char *const names[] = {"", "integer", "decimal(39, 0)", "decimal(9", "fixed[x]"};
    const bergy_type *parsed = NULL;

    for (size_t i = 0; i < BERGY_COUNT(names); i++)
        assert_int_not_equal(bergy_type_parse(&parsed, test_arena, names[i], test_err), BERGY_OK);
}

TEST(promotions_depend_on_the_format_version)
{
    static const struct {
        const char *from;
        const char *to;
        bool in_v2;
        bool in_v3;
    } cases[] = {
        {"int", "long", true, true},
        {"float", "double", true, true},
        {"decimal(9, 2)", "decimal(10, 2)", true, true},
        {"date", "timestamp", false, true},
        {"date", "timestamp_ns", false, true},
        {"date", "timestamptz", false, false},
        {"decimal(9, 2)", "decimal(10, 3)", false, false},
        {"long", "int", false, false},
        {"int", "double", false, false},
        {"int", "int", false, false},
    };

    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        const bergy_type *from = type(cases[i].from);
        assert_int_equal(bergy_type_promotes(from, type(cases[i].to), 2), cases[i].in_v2);
        assert_int_equal(bergy_type_promotes(from, type(cases[i].to), 3), cases[i].in_v3);
    }
}
