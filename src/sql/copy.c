#include "sql/copy.h"

#include "engine/quote.h"
#include "sql/copy_target.h"
#include "sql/query.h"
#include "sql/query/allow.h"

typedef struct request {
    bergy_span source;
    const char *columns; /* SQL, for a table; NULL for a query. */
    const char *path;
    const char *options; /* SQL. */
    bool empties_folder;
} request;

static bergy_status parse_source(request *out, bergy_parser *parser, bergy_error *err)
{
    static const char *const query_ends[] = {"TO", NULL};
    static const char *const table_ends[] = {"TO", "FROM", "(", NULL};
    if (bergy_parser_peek(parser, "("))
        return bergy_parser_expression(&out->source, parser, query_ends, err);
    BERGY_TRY(bergy_parser_expression(&out->source, parser, table_ends, err));
    out->columns = "*";
    if (!bergy_parser_peek(parser, "("))
        return BERGY_OK;
    bergy_strings names = {0};
    bergy_buffer columns = {.arena = parser->arena};
    BERGY_TRY(bergy_parser_identifiers(&names, parser, err));
    for (size_t i = 0; i < names.count; i++)
        bergy_quote(&columns, "%s%I", i ? ", " : "", names.items[i]);
    out->columns = bergy_buffer_text(&columns);
    return BERGY_OK;
}

static void print_tokens(bergy_buffer *sql, bergy_span span)
{
    for (size_t at = span.first; at < span.end; at++) {
        bergy_token token = span.parser->tokens[at];
        const char *value = bergy_token_value(sql->arena, span.parser->text, token);
        if (token.kind == BERGY_TOKEN_STRING)
            bergy_quote(sql, " %L", value);
        else if (token.kind == BERGY_TOKEN_QUOTED)
            bergy_quote(sql, " %I", value);
        else
            bergy_quote(sql, " %s", value);
    }
}

static bergy_status parse_options(request *out, bergy_parser *parser, bergy_error *err)
{
    bergy_buffer sql = {.arena = parser->arena};
    do {
        if (bergy_parser_token(parser, 0).kind != BERGY_TOKEN_WORD)
            return bergy_parser_expected(parser, "an option", err);
        if (bergy_parser_peek(parser, "RETURN_FILES") || bergy_parser_peek(parser, "RETURN_STATS"))
            return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                     "RETURN_FILES and RETURN_STATS are not supported");
        out->empties_folder |= bergy_parser_peek(parser, "OVERWRITE");
        bergy_span option;
        BERGY_TRY(bergy_parser_expression(&option, parser, NULL, err));
        bergy_buffer_put(&sql, sql.size ? ',' : '(');
        print_tokens(&sql, option);
    } while (bergy_parser_accept(parser, ","));
    bergy_buffer_put(&sql, ')');
    out->options = bergy_buffer_text(&sql);
    return bergy_parser_expect(parser, ")", err);
}

static bergy_status parse(request *out, bergy_parser *parser, bergy_error *err)
{
    *out = (request){.options = ""};
    BERGY_TRY(bergy_parser_expect(parser, "COPY", err));
    BERGY_TRY(parse_source(out, parser, err));
    if (bergy_parser_peek(parser, "FROM"))
        return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                 "COPY FROM is not supported; use bergy load, or INSERT INTO "
                                 "table SELECT * FROM 'file'");
    BERGY_TRY(bergy_parser_expect(parser, "TO", err));
    BERGY_TRY(bergy_parser_string(&out->path, parser, err));
    if (bergy_parser_accept(parser, "(") || bergy_parser_accept(parser, "WITH ("))
        BERGY_TRY(parse_options(out, parser, err));
    return bergy_parser_expect_end(parser, err);
}

static bergy_status render_source(const char **out, bergy_statement *statement,
                                  const request *wanted, bergy_error *err)
{
    if (!wanted->columns)
        return bergy_query_sql(out, statement, wanted->source, err);
    bergy_query *query;
    BERGY_TRY(bergy_query_resolve_table(&query, statement, wanted->source, wanted->columns, err));
    return bergy_query_render(out, query, err);
}

bergy_status bergy_sql_copy(bergy_statement *statement, bergy_error *err)
{
    request wanted;
    const char *path;
    const char *query;
    BERGY_TRY(bergy_allow_unconfined(statement, "COPY", err));
    BERGY_TRY(parse(&wanted, statement->parser, err));
    BERGY_TRY(bergy_copy_target(&path, statement, wanted.path, wanted.empties_folder, err));
    BERGY_TRY(render_source(&query, statement, &wanted, err));

    bergy_engine *engine;
    const char *count;
    const char *sql =
        bergy_quote_text(statement->arena, "COPY (%s) TO %L %s", query, path, wanted.options);
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(bergy_engine_query_text(&count, statement->arena, engine, sql, err));
    bergy_statement_report(statement, "%s %s exported", count ? count : "0",
                           bergy_text_equal(count, "1") ? "row" : "rows");
    return BERGY_OK;
}
