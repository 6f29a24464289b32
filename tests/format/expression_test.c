#include "format/literal.h"
#include "support/filter.h"

static const bergy_schema *schema(void)
{
    const char *json = "{'type':'struct','fields':["
                       "{'id':1,'name':'x','type':'int','required':false},"
                       "{'id':2,'name':'d','type':'double','required':false},"
                       "{'id':3,'name':'s','required':false,'type':{'type':'struct','fields':["
                       "{'id':5,'name':'name','type':'string','required':false}]}},"
                       "{'id':4,'name':'l','required':false,'type':"
                       "{'type':'list','element-id':6,'element':'int','element-required':false}}]}";
    const bergy_schema *parsed;
    assert_ok(bergy_schema_from_json(&parsed, test_arena, test_json(json), test_err));
    return parsed;
}

static void assert_json(const bergy_expression *bound, const char *expected)
{
    bergy_json *json = test_filter_json(test_arena, bound, schema());
    assert_string_equal(bergy_json_text(test_arena, json),
                        bergy_json_text(test_arena, test_json(expected)));
}

static void assert_reads_as(const char *json, const char *expected)
{
    assert_json(test_filter(schema(), json), expected);
}

TEST(the_json_form_comes_back_as_it_went_in)
{
    static const char *const filters[] = {
        "{'type':'is-null','term':'x'}",
        "{'type':'not-null','term':'s'}",
        "{'type':'is-nan','term':'d'}",
        "{'type':'not-nan','term':'d'}",
        "{'type':'lt-eq','term':'x','value':-3}",
        "{'type':'not-eq','term':'d','value':1.5}",
        "{'type':'not-starts-with','term':'s.name','value':'a'}",
        "{'type':'not-in','term':'x','values':[1,2]}",
        ("{'type':'or','left':{'type':'gt','term':'x','value':1},"
         "'right':{'type':'eq','term':'s.name','value':''}}"),
    };
    for (size_t i = 0; i < BERGY_COUNT(filters); i++)
        assert_reads_as(filters[i], filters[i]);
}

TEST(the_newer_form_is_read)
{
    assert_reads_as("{'type':'lt','left':1,'right':{'type':'reference','id':1}}",
                    "{'type':'gt','term':'x','value':1}");
    assert_reads_as("{'type':'in','child':{'type':'reference','name':'x'},"
                    "'values':{'type':'literals','data-type':'long','values':[3,1,3]}}",
                    "{'type':'in','term':'x','values':[1,3]}");
}

TEST(null_passes_a_negated_comparison_only_in_icebergs_logic)
{
    assert_reads_as("{'type':'not','child':{'type':'lt','term':'x','value':1}}",
                    "{'type':'or','left':{'type':'gt-eq','term':'x','value':1},"
                    "'right':{'type':'is-null','term':'x'}}");
    assert_json(test_predicate(schema(), BERGY_OP_NOT_EQ, &(bergy_value){.integer = 1}, 1),
                "{'type':'and','left':{'type':'not-eq','term':'x','value':1},"
                "'right':{'type':'not-null','term':'x'}}");
}

TEST(what_the_form_cannot_say_becomes_true)
{
    const char *json = "{'type':'is-null','term':'x'}";
    const bergy_expression *beyond =
        test_filter(schema(), "{'type':'lt','term':'x','value':3000000000}");
    const bergy_expression *parts[] = {bergy_expression_opaque(), beyond,
                                       test_filter(schema(), json)};
    assert_json(bergy_expression_join(test_arena, BERGY_OP_AND, parts, BERGY_COUNT(parts)), json);
}

TEST(a_bad_filter_is_refused_with_its_cause)
{
    static const struct {
        const char *json;
        bergy_status status;
        const char *message;
    } cases[] = {
        {"[]", BERGY_INVALID, "a filter is a boolean"},
        {"{'type':'like'}", BERGY_INVALID, "no filter of type \"like\""},
        {"{'type':'and','left':true}", BERGY_INVALID, "lacks its \"right\""},
        {"{'type':'eq','term':'x'}", BERGY_INVALID, "lacks its \"value\""},
        {"{'type':'eq','term':'x','value':'a'}", BERGY_INVALID, "filtering on \"x\""},
        {"{'type':'is-null','term':'y'}", BERGY_NOT_FOUND, "\"y\""},
        {"{'type':'is-nan','term':'x'}", BERGY_INVALID, "does not apply to type int"},
        {"{'type':'is-null','term':{'type':'reference','id':6}}", BERGY_INVALID, "inside a list"},
        {"{'type':'is-null','term':{'type':'transform'}}", BERGY_UNSUPPORTED, "transform"},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        const bergy_expression *filter;
        assert_fails(test_filter_try(&filter, schema(), cases[i].json), cases[i].status,
                     cases[i].message);
    }
}

TEST(nesting_is_bounded_but_a_chain_is_flat)
{
    const bergy_expression *leaf = test_filter(schema(), "{'type':'is-null','term':'x'}");
    const bergy_expression *chain = leaf;
    const bergy_expression *nested = leaf;
    for (int i = 0; i <= BERGY_EXPRESSION_DEPTH_MAX; i++) {
        chain = bergy_expression_or(test_arena, chain, leaf);
        nested = (i % 2 ? bergy_expression_or : bergy_expression_and)(test_arena, nested, leaf);
    }
    assert_ok(bergy_expression_bind(&chain, test_arena, chain, schema(), test_err));
    assert_fails(bergy_expression_bind(&nested, test_arena, nested, schema(), test_err),
                 BERGY_INVALID, "nests more than 500 deep");
}

TEST(a_literal_converts_exactly_or_not_at_all)
{
    static const char *const cases[][4] = {
        {"decimal(3, 1)", "2.0", "long", "2"},
        {"decimal(3, 1)", "2.5", "long", NULL},
        {"int", "2", "decimal(4, 2)", "2.00"},
        {"decimal(3, 1)", "2.5", "double", "2.5"},
        {"decimal(3, 1)", "0.1", "double", NULL},
        {"long", "9007199254740993", "double", NULL},
        {"int", "16777217", "float", NULL},
        {"double", "3", "int", "3"},
        {"double", "3.5", "decimal(3, 1)", NULL},
        {"string", "2020-01-02", "date", "2020-01-02"},
        {"date", "2020-01-02", "timestamp", "2020-01-02T00:00:00.000000"},
        {"date", "2020-01-02", "timestamptz", NULL},
        {"date", "9999-01-02", "timestamp_ns", NULL},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        const bergy_type *from = test_primitive(cases[i][0]);
        const bergy_type *to = test_primitive(cases[i][2]);
        bergy_literal literal = {.type = from, .value = test_value(from, cases[i][1])};
        bergy_value value;
        bergy_status status = bergy_literal_convert(&value, test_arena, &literal, to, test_err);
        if (!cases[i][3]) {
            assert_fails(status, BERGY_INVALID, "has no exact value");
            continue;
        }
        assert_ok(status);
        assert_string_equal(test_value_text(to, value), cases[i][3]);
    }
}
