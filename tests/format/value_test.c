#include "support/values.h"

static const struct {
    const char *type;
    const char *text;
    const char *binary;
} SPELLINGS[] = {
    {"boolean", "true", "01"},
    {"int", "-2147483648", "00000080"},
    {"long", "9007199254740993", "0100000000002000"},
    {"float", "0.1", "cdcccc3d"},
    {"double", "-0.0", "0000000000000080"},
    {"double", "-Infinity", "000000000000f0ff"},
    {"decimal(9, 2)", "-0.01", "ff"},
    {"decimal(9, 2)", "-1.28", "80"},
    {"decimal(9, 2)", "1.28", "0080"},
    {"decimal(9, 2)", "0.00", "00"},
    {"decimal(38, 0)", "-99999999999999999999999999999999999999",
     "b4c4b357a5793b85f675ddc000000001"},
    {"date", "1969-12-31", "ffffffff"},
    {"date", "+5881580-07-11", "ffffff7f"},
    {"date", "-0001-12-31", "5705f5ff"},
    {"time", "00:00:00.000001", "0100000000000000"},
    {"timestamp", "1969-12-31T23:59:59.999999", "ffffffffffffffff"},
    {"timestamptz", "1970-01-01T00:00:00.000002+00:00", "0200000000000000"},
    {"timestamp_ns", "1677-09-21T00:12:43.145224192", "0000000000000080"},
    {"timestamptz_ns", "1970-01-01T00:00:00.000000003+00:00", "0300000000000000"},
    {"string", "\xe2\x82\xac", "e282ac"},
    {"uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", "f79c3e09677c4bbda4793f349cb785e7"},
    {"fixed[2]", "00ff", "00ff"},
    {"binary", "", ""},
};

static bergy_bytes from_hex(const char *hex)
{
    return test_value(bergy_type_of(BERGY_TYPE_BINARY), hex).bytes;
}

TEST(each_type_survives_text_binary_and_json)
{
    for (size_t i = 0; i < BERGY_COUNT(SPELLINGS); i++) {
        const bergy_type *type = test_primitive(SPELLINGS[i].type);
        bergy_value value = test_value(type, SPELLINGS[i].text);
        bergy_buffer binary = {.arena = test_arena};
        bergy_value_encode(&binary, type, &value);
        assert_true(bergy_bytes_equal(bergy_buffer_bytes(&binary), from_hex(SPELLINGS[i].binary)));

        bergy_value again;
        assert_true(bergy_value_decode(&again, type, bergy_buffer_bytes(&binary)));
        bergy_json *json = bergy_value_to_json(test_arena, type, &again);
        assert_ok(bergy_value_from_json(&again, test_arena, type, json, test_err));
        assert_string_equal(test_value_text(type, again), SPELLINGS[i].text);
    }
}

static const char *decoded(const char *type_name, const char *hex)
{
    const bergy_type *type = test_primitive(type_name);
    bergy_value value;
    return bergy_value_decode(&value, type, from_hex(hex)) ? test_value_text(type, value) : "none";
}

TEST(a_bound_from_before_a_promotion_decodes_as_the_old_type)
{
    assert_string_equal(decoded("long", "feffffff"), "-2");
    assert_string_equal(decoded("double", "0000c03f"), "1.5");
    assert_string_equal(decoded("timestamp", "01000000"), "1970-01-02T00:00:00.000000");
    assert_string_equal(decoded("timestamp_ns", "ffffff7f"), "none");
    assert_string_equal(decoded("int", "0000000000000000"), "none");
    assert_string_equal(decoded("uuid", "00"), "none");
}

TEST(other_spellings_give_the_same_value)
{
    const char *const cases[][3] = {
        {"decimal(9, 2)", "14.2", "14.20"},
        {"decimal(9, 2)", "1.2500", "1.25"},
        {"decimal(9, 2)", "2E+3", "2000.00"},
        {"decimal(9, 8)", "0E-8", "0.00000000"},
        {"timestamptz", "2017-11-16T14:31:08-08:00", "2017-11-16T22:31:08.000000+00:00"},
        {"timestamp", "2017-11-16", "2017-11-16T00:00:00.000000"},
        {"time", "17:00", "17:00:00.000000"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        const bergy_type *type = test_primitive(cases[i][0]);
        assert_string_equal(test_value_text(type, test_value(type, cases[i][1])), cases[i][2]);
    }
}

TEST(what_a_type_cannot_hold_is_refused)
{
    const char *const cases[][2] = {
        {"int", "2147483648"},      {"decimal(4, 2)", "100"},
        {"decimal(4, 2)", "1.001"}, {"decimal(4, 2)", "."},
        {"decimal(4, 2)", "1.2.3"}, {"date", "2026-02-30"},
        {"time", "24:00:00"},       {"timestamp", "2026-01-01T00:00:00+01:00"},
        {"fixed[2]", "00"},         {"timestamp", "2026-01-01T00:00:00.0000001"},
        {"binary", "abc"},          {"timestamp_ns", "2300-01-01T00:00:00"},
        {"uuid", "f79c3e09"},       {"boolean", "yes"},
    };
    bergy_value value;
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        const bergy_type *type = test_primitive(cases[i][0]);
        assert_fails(bergy_value_parse(&value, test_arena, type, cases[i][1], test_err),
                     BERGY_INVALID, cases[i][1]);
    }
    const bergy_type *type = bergy_type_of(BERGY_TYPE_INT);
    assert_fails(bergy_value_from_json(&value, test_arena, type, test_json("'3'"), test_err),
                 BERGY_INVALID, "type int");
}

TEST(doubles_order_as_the_specification_says)
{
    const bergy_type *type = bergy_type_of(BERGY_TYPE_DOUBLE);
    const char *const rising[] = {"-Infinity", "-1", "-0.0", "0.0", "Infinity", "NaN"};
    bergy_value last = {.is_null = true};
    for (size_t i = 0; i < BERGY_COUNT(rising); i++) {
        bergy_value next = test_value(type, rising[i]);
        assert_true(bergy_value_compare(type, &last, &next) < 0);
        assert_true(bergy_value_compare(type, &next, &last) > 0);
        assert_int_equal(bergy_value_compare(type, &next, &next), 0);
        last = next;
    }
}
