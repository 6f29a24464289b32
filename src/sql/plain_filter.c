/* Each function here gives up wherever DuckDB might read the text in another way. */
#include "sql/plain_filter.h"

#include <float.h>
#include <string.h>

enum {
    DEPTH_MAX = 100
};

typedef struct reader {
    bergy_parser parser;
    const bergy_schema *schema;
    const bergy_field *field; /* Of the predicate that is being read. */
    int depth;
} reader;

typedef BERGY_VECTOR(bergy_literal) literals;

static const bergy_expression *read_chain(reader *r, bergy_operation op);

static bool accept(reader *r, const char *pattern)
{
    return bergy_parser_accept(&r->parser, pattern);
}

/* The value of the next token, if it is of that kind. */
static const char *take(reader *r, bergy_token_kind kind)
{
    bergy_token token = bergy_parser_token(&r->parser, 0);
    if (token.kind != kind)
        return NULL;
    r->parser.at++;
    return bergy_token_value(r->parser.arena, r->parser.text, token);
}

/* DuckDB ignores case, even in quotes, so a name that two fields share is left to it. */
static const bergy_field *only_field_named(const bergy_type *type, const char *name)
{
    const bergy_field *found = NULL;
    for (size_t i = 0; type->kind == BERGY_TYPE_STRUCT && i < type->field_count; i++) {
        if (!bergy_text_equal_folded(type->fields[i].name, name))
            continue;
        if (found)
            return NULL;
        found = &type->fields[i];
    }
    return found;
}

static const bergy_field *read_field(reader *r)
{
    static const char *const values[] = {
        "NULL",      "TRUE",           "FALSE", "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP",
        "LOCALTIME", "LOCALTIMESTAMP", NULL,
    };
    if (bergy_parser_peek_any(&r->parser, values))
        return NULL;
    const bergy_field *field = NULL;
    do {
        const char *name = take(r, BERGY_TOKEN_WORD);
        name = name ? name : take(r, BERGY_TOKEN_QUOTED);
        field = name ? only_field_named(field ? field->type : r->schema->root, name) : NULL;
    } while (field && accept(r, "."));
    return field;
}

static const char *take_number(reader *r, bergy_type_kind kind)
{
    const char *sign = accept(r, "-") ? "-" : "";
    const char *digits = take(r, BERGY_TOKEN_NUMBER);
    if (!digits || digits[strspn(digits, "0123456789.")])
        return NULL;
    /* DuckDB reads a decimal and divides, which rounds once only while the digits are few. */
    size_t count = strlen(digits) - (strchr(digits, '.') != NULL);
    size_t most = kind == BERGY_TYPE_FLOAT    ? FLT_DIG
                  : kind == BERGY_TYPE_DOUBLE ? DBL_DIG
                                              : BERGY_DECIMAL_PRECISION_MAX;
    return count > most ? NULL : bergy_text_format(r->parser.arena, "%s%s", sign, digits);
}

static const char *take_date(reader *r)
{
    const char *text = take(r, BERGY_TOKEN_STRING);
    return text && strlen(text) == strlen("2026-01-01") ? text : NULL;
}

/* The next literal as the text of a value of that kind. */
static const char *take_literal(reader *r, bergy_type_kind kind)
{
    switch (kind) {
    case BERGY_TYPE_BOOLEAN:
        return accept(r, "TRUE") ? "true" : accept(r, "FALSE") ? "false" : NULL;
    case BERGY_TYPE_INT:
    case BERGY_TYPE_LONG:
    case BERGY_TYPE_FLOAT:
    case BERGY_TYPE_DOUBLE:
    case BERGY_TYPE_DECIMAL:
        return take_number(r, kind);
    case BERGY_TYPE_DATE:
        accept(r, "DATE");
        return take_date(r);
    case BERGY_TYPE_TIMESTAMP:
    case BERGY_TYPE_TIMESTAMPTZ:
        if (accept(r, "DATE"))
            return take_date(r);
        if (!accept(r, "TIMESTAMP"))
            accept(r, "TIMESTAMPTZ");
        return take(r, BERGY_TOKEN_STRING);
    case BERGY_TYPE_TIME:
    case BERGY_TYPE_TIMESTAMP_NS:
    case BERGY_TYPE_TIMESTAMPTZ_NS:
    case BERGY_TYPE_STRING:
    case BERGY_TYPE_UUID:
        return take(r, BERGY_TOKEN_STRING);
    default:
        return NULL;
    }
}

static bool add_literal(literals *all, reader *r, const char *text)
{
    bergy_literal literal = {.type = r->field->type};
    bergy_error ignored;
    if (!text || bergy_value_parse(&literal.value, r->parser.arena, literal.type, text, &ignored) !=
                     BERGY_OK)
        return false;
    BERGY_PUSH(r->parser.arena, all, literal);
    return true;
}

static const bergy_expression *predicate(reader *r, bergy_operation op, literals values)
{
    return bergy_expression_predicate(r->parser.arena, BERGY_LOGIC_SQL, op,
                                      (bergy_term){.field_id = r->field->id}, values.items,
                                      values.count);
}

static const bergy_expression *compare(reader *r, bergy_operation op, const char *text)
{
    literals value = {0};
    return add_literal(&value, r, text) ? predicate(r, op, value) : NULL;
}

static const bergy_expression *read_comparison(reader *r, bergy_operation op)
{
    return compare(r, op, take_literal(r, r->field->type->kind));
}

static const bergy_expression *read_list(reader *r)
{
    literals values = {0};
    do {
        if (!add_literal(&values, r, take_literal(r, r->field->type->kind)))
            return NULL;
    } while (accept(r, ","));
    return accept(r, ")") ? predicate(r, BERGY_OP_IN, values) : NULL;
}

static const bergy_expression *read_range(reader *r)
{
    const bergy_expression *low = read_comparison(r, BERGY_OP_GT_EQ);
    const bergy_expression *high = accept(r, "AND") ? read_comparison(r, BERGY_OP_LT_EQ) : NULL;
    return low && high ? bergy_expression_and(r->parser.arena, low, high) : NULL;
}

static const bergy_expression *read_prefix(reader *r)
{
    const char *pattern = take(r, BERGY_TOKEN_STRING);
    size_t size = pattern ? strcspn(pattern, "%_\\") : 0;
    if (size == 0 || strcmp(pattern + size, "%") != 0)
        return NULL;
    return compare(r, BERGY_OP_STARTS_WITH, bergy_text_slice(r->parser.arena, pattern, size));
}

static const bergy_expression *negate(reader *r, const bergy_expression *filter)
{
    return filter ? bergy_expression_not(r->parser.arena, filter) : NULL;
}

static const bergy_expression *read_predicate(reader *r)
{
    static const struct {
        const char *pattern;
        bergy_operation op;
    } comparisons[] = {
        {"< =", BERGY_OP_LT_EQ},  {"> =", BERGY_OP_GT_EQ}, {"< >", BERGY_OP_NOT_EQ},
        {"! =", BERGY_OP_NOT_EQ}, {"<", BERGY_OP_LT},      {">", BERGY_OP_GT},
        {"=", BERGY_OP_EQ},
    };
    r->field = read_field(r);
    if (!r->field)
        return NULL;
    for (size_t i = 0; i < BERGY_COUNT(comparisons); i++) {
        if (accept(r, comparisons[i].pattern))
            return read_comparison(r, comparisons[i].op);
    }
    if (accept(r, "IS NULL"))
        return predicate(r, BERGY_OP_IS_NULL, (literals){0});
    if (accept(r, "IS NOT NULL"))
        return predicate(r, BERGY_OP_NOT_NULL, (literals){0});
    bool is_negated = accept(r, "NOT");
    const bergy_expression *filter = NULL;
    if (accept(r, "IN ("))
        filter = read_list(r);
    else if (accept(r, "BETWEEN"))
        filter = read_range(r);
    else if (accept(r, "LIKE"))
        filter = read_prefix(r);
    return is_negated ? negate(r, filter) : filter;
}

static const bergy_expression *read_factor(reader *r)
{
    if (r->depth == DEPTH_MAX)
        return NULL;
    const bergy_expression *filter;
    r->depth++;
    if (accept(r, "NOT")) {
        filter = negate(r, read_factor(r));
    } else if (accept(r, "(")) {
        filter = read_chain(r, BERGY_OP_OR);
        filter = accept(r, ")") ? filter : NULL;
    } else {
        filter = read_predicate(r);
    }
    r->depth--;
    return filter;
}

static const bergy_expression *read_chain(reader *r, bergy_operation op)
{
    BERGY_VECTOR(const bergy_expression *) parts = {0};
    do {
        const bergy_expression *part =
            op == BERGY_OP_OR ? read_chain(r, BERGY_OP_AND) : read_factor(r);
        if (!part)
            return NULL;
        BERGY_PUSH(r->parser.arena, &parts, part);
    } while (accept(r, op == BERGY_OP_OR ? "OR" : "AND"));
    return bergy_expression_join(r->parser.arena, op, parts.items, parts.count);
}

const bergy_expression *bergy_plain_filter(bergy_span expression, const bergy_schema *schema)
{
    reader r = {.parser = *expression.parser, .schema = schema};
    r.parser.at = expression.first;
    r.parser.count = expression.end;
    const bergy_expression *filter = read_chain(&r, BERGY_OP_OR);
    bergy_error ignored;
    if (!filter || !bergy_parser_at_end(&r.parser) ||
        bergy_expression_bind(&filter, r.parser.arena, filter, schema, &ignored) != BERGY_OK)
        return NULL;
    return filter;
}
