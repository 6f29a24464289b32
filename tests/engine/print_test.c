#include "engine/quote.h"
#include "support/engine.h"

static const struct {
    const char *expression;
    const char *text;
    const char *json; /* NULL if it is the text, in quotes. */
} cases[] = {
    {"NULL", "", "null"},
    {"NULL::STRUCT(a INT)", "", "null"},
    {"true", "true", "true"},
    {"(-128)::TINYINT", "-128", "-128"},
    {"255::UTINYINT", "255", "255"},
    {"4294967295::UINTEGER", "4294967295", "4294967295"},
    {"'-9223372036854775808'::BIGINT", "-9223372036854775808", "-9223372036854775808"},
    {"'18446744073709551615'::UBIGINT", "18446744073709551615", "18446744073709551615"},
    {"'-170141183460469231731687303715884105728'::HUGEINT",
     "-170141183460469231731687303715884105728", "-170141183460469231731687303715884105728"},
    {"'340282366920938463463374607431768211455'::UHUGEINT",
     "340282366920938463463374607431768211455", "340282366920938463463374607431768211455"},
    {"'-1000000000000000000001'::BIGNUM", "-1000000000000000000001", "-1000000000000000000001"},
    {"0::BIGNUM", "0", "0"},
    {"0.1::FLOAT", "0.1", "0.1"},
    {"0.1::DOUBLE + 0.2", "0.30000000000000004", "0.30000000000000004"},
    {"'NaN'::DOUBLE", "NaN"},
    {"'-inf'::FLOAT", "-Infinity"},
    {"3::DECIMAL(4,2)", "3.00"},
    {"(-0.05)::DECIMAL(9,3)", "-0.050"},
    {"(-1)::DECIMAL(18,0)", "-1"},
    {"'-0.1'::DECIMAL(38,20)", "-0.10000000000000000000"},
    {"DATE '0001-01-01'", "0001-01-01"},
    {"DATE 'infinity'", "infinity"},
    {"TIMESTAMP '-infinity'", "-infinity"},
    {"TIME '10:00:00'", "10:00:00", "\"10:00:00.000000\""},
    {"TIME '24:00:00'", "24:00:00", "\"24:00:00.000000\""},
    {"'01:02:03.000000004'::TIME_NS", "01:02:03.000000004"},
    {"TIMETZ '01:00:00+02'", "23:00:00+00:00", "\"23:00:00.000000+00:00\""},
    {"TIMESTAMP '1969-12-31 23:59:59.5'", "1969-12-31 23:59:59.5",
     "\"1969-12-31T23:59:59.500000\""},
    {"TIMESTAMP_S '2020-01-02 03:04:50'", "2020-01-02 03:04:50", "\"2020-01-02T03:04:50.000000\""},
    {"TIMESTAMP_S 'infinity'", "infinity"},
    {"TIMESTAMP_MS '2020-01-02 03:04:05.678'", "2020-01-02 03:04:05.678",
     "\"2020-01-02T03:04:05.678000\""},
    {"TIMESTAMP_NS '1969-12-31 23:59:59.999999999'", "1969-12-31 23:59:59.999999999",
     "\"1969-12-31T23:59:59.999999999\""},
    {"TIMESTAMPTZ '2020-01-02 03:04:05+01'", "2020-01-02 02:04:05+00:00",
     "\"2020-01-02T02:04:05.000000+00:00\""},
    {"INTERVAL '14 months 1 day -90 minutes'", "1 year 2 months 1 day -01:30:00"},
    {"INTERVAL 0 DAY", "00:00:00"},
    {"'longer than twelve bytes: é'", "longer than twelve bytes: é"},
    {"'a\"' || chr(10)", "a\"\n", "\"a\\\"\\n\""},
    {"''", ""},
    {"'b'::ENUM('a', 'b')", "b"},
    {"UUID 'F79C3E09-677C-4BBD-A479-3F349CB785E7'", "f79c3e09-677c-4bbd-a479-3f349cb785e7"},
    {"from_hex('00FF')", "00ff"},
    {"'0101000001'::BIT", "0101000001"},
    {"union_value(b := 2)::UNION(a VARCHAR, b INT)", "2", "2"},
};

/* The same in both styles. */
static const char *const nested[][2] = {
    {"[[1, NULL], NULL, []]", "[[1,null],null,[]]"},
    {"[1.5, 2]::DECIMAL(3,1)[2]", "[\"1.5\",\"2.0\"]"},
    {"{'a\"b': 'x', c: {d: NULL}}", "{\"a\\\"b\":\"x\",\"c\":{\"d\":null}}"},
    {"(1, 'a')", "[1,\"a\"]"},
    {"MAP {1: [2], 3: NULL}", "{\"1\":[2],\"3\":null}"},
    {"MAP {['k']: 1}", "{\"[\\\"k\\\"]\":1}"},
    {"MAP {}", "{}"},
    {"'{\"a\":[1,null,{}],\"b\":true}'::JSON::VARIANT", "{\"a\":[1,null,{}],\"b\":true}"},
    {"{a: 1.50, b: DATE '2020-01-02', c: 'x', d: from_hex('ff')}::VARIANT",
     "{\"a\":1.50,\"b\":\"2020-01-02\",\"c\":\"x\",\"d\":\"ff\"}"},
    {"[1::VARIANT, NULL, 'a'::VARIANT]", "[1,null,\"a\"]"},
};

static void check(const char *expression, const char *text, const char *json)
{
    bergy_rows *rows;
    bool found;
    const char *sql = bergy_quote_text(test_arena, "SELECT %s", expression);
    assert_ok(bergy_engine_query(&rows, test_engine(), sql, test_err));
    assert_ok(bergy_rows_next(&found, rows, test_err));
    bergy_buffer as_text = {.arena = test_arena};
    bergy_buffer as_json = {.arena = test_arena};
    bergy_rows_print_text(&as_text, rows, 0);
    bergy_rows_print_json(&as_json, rows, 0);
    bergy_rows_free(rows);
    assert_string_equal(bergy_buffer_text(&as_text), text);
    assert_string_equal(bergy_buffer_text(&as_json), json);
}

TEST(single_values)
{
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        const char *quoted = bergy_text_format(test_arena, "\"%s\"", cases[i].text);
        check(cases[i].expression, cases[i].text, cases[i].json ? cases[i].json : quoted);
    }
}

TEST(nested_values)
{
    for (size_t i = 0; i < BERGY_COUNT(nested); i++)
        check(nested[i][0], nested[i][1], nested[i][1]);
}

TEST(each_row_has_its_own_nested_value)
{
    assert_string_equal(test_engine_rows("SELECT {i: i, l: range(i)}::VARIANT, [i, -i]::INT[2], 7"
                                         " FROM range(3) t(i) WHERE i <> 1"),
                        "{'i':0,'l':[]},[0,0],7;{'i':2,'l':[0,1]},[2,-2],7");
}
