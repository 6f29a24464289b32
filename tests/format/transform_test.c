#include "format/transform.h"

#include "support/values.h"

static bergy_transform parsed(const char *name)
{
    bergy_transform transform;
    assert_ok(bergy_transform_parse(&transform, name, test_err));
    return transform;
}

TEST(hashes_match_the_specifications_vectors)
{
    const struct {
        const char *type;
        const char *text;
        int32_t hash;
    } vectors[] = {
        {"int", "34", 2017239379},
        {"long", "34", 2017239379},
        {"decimal(4, 2)", "14.20", -500754589},
        {"date", "2017-11-16", -653330422},
        {"time", "22:31:08", -662762989},
        {"timestamp", "2017-11-16T22:31:08", -2047944441},
        {"timestamp", "2017-11-16T22:31:08.000001", -1207196810},
        {"timestamptz", "2017-11-16T14:31:08-08:00", -2047944441},
        {"timestamptz", "2017-11-16T14:31:08.000001-08:00", -1207196810},
        {"timestamp_ns", "2017-11-16T22:31:08", -2047944441},
        {"timestamp_ns", "2017-11-16T22:31:08.000001001", -1207196810},
        {"timestamptz_ns", "2017-11-16T14:31:08-08:00", -2047944441},
        {"timestamptz_ns", "2017-11-16T14:31:08.000001001-08:00", -1207196810},
        {"string", "iceberg", 1210000089},
        {"uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", 1488055340},
        {"fixed[4]", "00010203", -188683207},
        {"binary", "00010203", -188683207},
    };
    for (size_t i = 0; i < BERGY_COUNT(vectors); i++) {
        const bergy_type *type = test_primitive(vectors[i].type);
        bergy_value value = test_value(type, vectors[i].text);
        assert_int_equal(bergy_value_hash(type, &value), vectors[i].hash);
    }
}

TEST(each_transform_gives_the_specified_value)
{
    const char *const cases[][4] = {
        {"bucket[16]", "int", "34", "3"},
        {"bucket[100]", "date", "2017-11-16", "26"},
        {"truncate[10]", "int", "1", "0"},
        {"truncate[10]", "long", "-1", "-10"},
        {"truncate[50]", "decimal(4, 2)", "10.65", "10.50"},
        {"truncate[50]", "decimal(4, 2)", "-0.01", "-0.50"},
        {"truncate[3]", "string", "iceberg", "ice"},
        {"truncate[2]", "string", "a\xe2\x82\xac!", "a\xe2\x82\xac"},
        {"truncate[3]", "binary", "0102030405", "010203"},
        {"hour", "timestamp", "1969-12-31T23:45:00", "-1"},
        {"day", "timestamp", "1969-12-31T23:45:00", "1969-12-31"},
        {"month", "timestamptz", "1969-12-31T23:45:00+00:00", "-1"},
        {"year", "timestamp_ns", "1969-12-31T23:59:59.999999999", "-1"},
        {"month", "date", "2017-11-16", "574"},
        {"identity", "double", "0.1", "0.1"},
        {"void", "int", "0", "null"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        bergy_transform transform = parsed(cases[i][0]);
        const bergy_type *source = test_primitive(cases[i][1]);
        const bergy_type *result = bergy_transform_result_type(transform, source);
        bergy_value value = test_value(source, cases[i][2]);
        bergy_value null = {.is_null = true};

        assert_true(bergy_transform_accepts(transform, source));
        value = bergy_transform_apply(transform, source, &value);
        assert_string_equal(test_value_text(result, value), cases[i][3]);
        assert_true(bergy_transform_apply(transform, source, &null).is_null);
        assert_string_equal(bergy_transform_name(test_arena, transform), cases[i][0]);
    }
}

TEST(transforms_refuse_other_types)
{
    assert_false(bergy_transform_accepts(parsed("hour"), test_primitive("date")));
    assert_false(bergy_transform_accepts(parsed("bucket[2]"), test_primitive("double")));
    assert_false(bergy_transform_accepts(parsed("truncate[2]"), test_primitive("uuid")));
    assert_false(bergy_transform_accepts(parsed("identity"), test_primitive("variant")));
}

TEST(an_unknown_transform_is_kept_and_a_bad_parameter_refused)
{
    assert_int_equal(parsed("zorder").kind, BERGY_TRANSFORM_UNKNOWN);
    assert_string_equal(bergy_transform_name(test_arena, parsed("zorder")), "zorder");

    const char *const bad[] = {"bucket[0]", "bucket[]", "truncate[2147483648]", "bucket[4"};
    bergy_transform transform;
    for (size_t i = 0; i < BERGY_COUNT(bad); i++)
        assert_fails(bergy_transform_parse(&transform, bad[i], test_err), BERGY_INVALID, bad[i]);
}
