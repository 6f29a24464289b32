#include "server/trino/prepared.h"

#include <string.h>

#include "server/trino/encode.h"
#include "sql/parameters.h"

static bergy_status find(bergy_http_field *out, const bergy_trino_job *job, bergy_parser *parser,
                         bergy_error *err)
{
    const char *name;
    BERGY_TRY(bergy_parser_identifier(&name, parser, err));
    for (size_t i = 0; i < job->client.prepared.count; i++) {
        *out = job->client.prepared.items[i];
        if (bergy_text_equal(out->name, name))
            return BERGY_OK;
    }
    bergy_error_set(err, BERGY_NOT_FOUND, "there is no prepared statement \"%s\"", name);
    return bergy_parser_locate(parser, parser->at - 1, err);
}

static const char *pair_text(bergy_arena *arena, bergy_http_field pair)
{
    return bergy_text_format(arena, "%s=%s", bergy_trino_escape(arena, pair.name),
                             bergy_trino_escape(arena, pair.value));
}

bergy_status bergy_trino_prepare(bergy_trino_job *job, bergy_parser *parser, bergy_error *err)
{
    /* About what a header of its own costs each one. */
    const size_t overhead = 96;
    bergy_http_field added;
    BERGY_TRY(bergy_parser_identifier(&added.name, parser, err));
    if (!*added.name || !bergy_text_equal(added.name, bergy_trino_escape(job->arena, added.name)))
        return bergy_fail(err, BERGY_INVALID,
                          "a prepared statement's name takes ASCII letters, digits and _");
    BERGY_TRY(bergy_parser_expect(parser, "FROM", err));
    if (bergy_parser_at_end(parser))
        return bergy_parser_expected(parser, "a statement", err);
    added.value = bergy_span_text(bergy_parser_rest(parser));
    const char *header = pair_text(job->arena, added);
    size_t size = strlen(header) + overhead;
    for (size_t i = 0; i < job->client.prepared.count; i++)
        if (!bergy_text_equal(job->client.prepared.items[i].name, added.name))
            size += strlen(pair_text(job->arena, job->client.prepared.items[i])) + overhead;
    if (size > BERGY_TRINO_PREPARED_SIZE_MAX)
        return bergy_fail(err, BERGY_LIMIT,
                          "the session's prepared statements would take %zu bytes, and the limit "
                          "is %zu; use EXECUTE IMMEDIATE (in JDBC, explicitPrepare=false)",
                          size, BERGY_TRINO_PREPARED_SIZE_MAX);
    BERGY_PUSH(job->arena, &job->changes, (bergy_http_field){"X-Trino-Added-Prepare", header});
    return BERGY_OK;
}

bergy_status bergy_trino_deallocate(bergy_trino_job *job, bergy_parser *parser, bergy_error *err)
{
    bergy_http_field prepared;
    BERGY_TRY(find(&prepared, job, parser, err));
    BERGY_TRY(bergy_parser_expect_end(parser, err));
    const char *name = bergy_trino_escape(job->arena, prepared.name);
    BERGY_PUSH(job->arena, &job->changes, (bergy_http_field){"X-Trino-Deallocated-Prepare", name});
    return BERGY_OK;
}

static bergy_status parse_values(bergy_strings *out, bergy_parser *parser, bergy_error *err)
{
    for (bool more = bergy_parser_accept(parser, "USING"); more;
         more = bergy_parser_accept(parser, ",")) {
        bergy_span span;
        BERGY_TRY(bergy_parser_expression(&span, parser, NULL, err));
        const char *value = bergy_span_text(span);
        /* A lone literal stays bare, for the clauses that take no expression. */
        if (span.end - span.first > 1)
            value = bergy_text_format(parser->arena, "(%s)", value);
        BERGY_PUSH(parser->arena, out, value);
    }
    return bergy_parser_expect_end(parser, err);
}

bergy_status bergy_trino_bind(const char **out, const bergy_trino_job *job, bergy_parser *parser,
                              bergy_error *err)
{
    bergy_http_field prepared;
    bergy_strings values = {0};
    if (bergy_parser_token(parser, 1).kind == BERGY_TOKEN_STRING &&
        bergy_parser_accept(parser, "IMMEDIATE"))
        BERGY_TRY(bergy_parser_string(&prepared.value, parser, err));
    else
        BERGY_TRY(find(&prepared, job, parser, err));
    BERGY_TRY(parse_values(&values, parser, err));
    return bergy_parameters_bind(out, job->arena, prepared.value, values, err);
}

static bergy_status bind_nulls(const char **out, size_t *count, const bergy_trino_job *job,
                               bergy_parser *parser, bergy_error *err)
{
    bergy_http_field prepared;
    BERGY_TRY(find(&prepared, job, parser, err));
    *out = bergy_parameters_bind_nulls(count, job->arena, prepared.value);
    return bergy_parser_expect_end(parser, err);
}

bergy_status bergy_trino_describe_input(bergy_values **out, const bergy_trino_job *job,
                                        bergy_parser *parser, bergy_error *err)
{
    const bergy_field fields[] = {
        {.name = "Position", .type = bergy_type_of(BERGY_TYPE_LONG)},
        {.name = "Type", .type = bergy_type_of(BERGY_TYPE_STRING)},
    };
    const char *text;
    size_t count;
    BERGY_TRY(bind_nulls(&text, &count, job, parser, err));
    *out = bergy_values_new(job->arena, fields, BERGY_COUNT(fields));
    for (size_t i = 0; i < count; i++)
        bergy_values_add(
            *out, (bergy_cell[]){bergy_cell_integer((int64_t)i), bergy_cell_text("unknown")});
    return BERGY_OK;
}

bergy_status bergy_trino_output_query(const char **out, const bergy_trino_job *job,
                                      bergy_parser *parser, bergy_error *err)
{
    const char *text;
    size_t count;
    bergy_parser inner;
    BERGY_TRY(bind_nulls(&text, &count, job, parser, err));
    BERGY_TRY(bergy_parser_open_text(&inner, job->arena, text, err));
    *out = bergy_parser_at_query(&inner)
               ? bergy_text_format(job->arena, "SELECT * FROM (%s\n) LIMIT 0", text)
               : "SELECT 0::BIGINT AS \"rows\" LIMIT 0";
    return BERGY_OK;
}

bergy_values *bergy_trino_describe_output(bergy_arena *arena, bergy_columns columns)
{
    const bergy_type *text = bergy_type_of(BERGY_TYPE_STRING);
    const bergy_field fields[] = {
        {.name = "Column Name", .type = text},
        {.name = "Catalog", .type = text},
        {.name = "Schema", .type = text},
        {.name = "Table", .type = text},
        {.name = "Type", .type = text},
        {.name = "Type Size", .type = bergy_type_of(BERGY_TYPE_LONG)},
        {.name = "Aliased", .type = bergy_type_of(BERGY_TYPE_BOOLEAN)},
    };
    bergy_values *out = bergy_values_new(arena, fields, BERGY_COUNT(fields));
    bergy_cell none = bergy_cell_text("");
    for (size_t i = 0; i < columns.count; i++) {
        const bergy_column *column = &columns.items[i];
        bergy_cell name = bergy_cell_text(bergy_text_copy(arena, column->name));
        bergy_cell type = bergy_cell_text(bergy_trino_column_type(arena, column));
        bergy_values_add(out, (bergy_cell[]){name, none, none, none, type, bergy_cell_integer(0),
                                             bergy_cell_integer(false)});
    }
    return out;
}
