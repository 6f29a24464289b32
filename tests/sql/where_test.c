#include "sql/where.h"

#include "support/sql.h"

static bergy_status read_where(bergy_where *out, const char *text)
{
    const bergy_schema *schema;
    bergy_parser parser;
    assert_ok(bergy_schema_from_json(
        &schema, test_arena,
        test_json("{'type': 'struct', 'schema-id': 0, 'fields': ["
                  "{'id': 1, 'name': 'id', 'type': 'int', 'required': false},"
                  "{'id': 2, 'name': 'kind', 'type': 'string', 'required': false},"
                  "{'id': 3, 'name': 'seen', 'type': 'timestamp', 'required': false}]}"),
        test_err));
    assert_ok(bergy_parser_open_text(&parser, test_arena, text, test_err));
    bergy_engine *engine = bergy_engine_new(NULL);
    bergy_status status = bergy_where_read(out, test_arena, engine, schema, "e",
                                           bergy_parser_rest(&parser), test_err);
    bergy_engine_free(engine);
    return status;
}

TEST(a_filter_is_exact_only_if_it_says_all_that_the_sql_does)
{
    static const struct {
        const char *text;
        bergy_operation op;
        bool is_exact;
    } cases[] = {
        {"e.id = 10L", BERGY_OP_EQ, true},
        {"id < 1 OR `kind` IS NULL", BERGY_OP_OR, true},
        {"kind LIKE 'a%'", BERGY_OP_STARTS_WITH, true},
        {"seen::DATE = '2026-01-01'", BERGY_OP_AND, true},
        {"true", BERGY_OP_TRUE, true},
        {"id = NULL", BERGY_OP_FALSE, true},
        {"kind LIKE 'a%b'", BERGY_OP_AND, false},
        {"id = 1 AND random() < 0.5", BERGY_OP_AND, false},
        {"lower(kind) = 'a'", BERGY_OP_OPAQUE, false},
        {"id IN (SELECT id FROM elsewhere)", BERGY_OP_OPAQUE, false},
    };
    for (size_t i = 0; i < BERGY_COUNT(cases); i++) {
        bergy_where where;
        assert_ok(read_where(&where, cases[i].text));
        if (where.filter->op != cases[i].op || where.is_exact != cases[i].is_exact)
            fail_msg("%s: operation %d, exact %d", cases[i].text, where.filter->op, where.is_exact);
    }
}

TEST(a_bad_filter_is_an_error)
{
    bergy_where where;
    assert_fails(read_where(&where, "idd = 1"), BERGY_NOT_FOUND, "idd");
    assert_fails(read_where(&where, ""), BERGY_INVALID, "the filter is empty");
    assert_fails(read_where(&where, "id = 1) OR (true"), BERGY_INVALID, ")");
}
