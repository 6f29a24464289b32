#include "sql/select.h"

#include <string.h>

#include "engine/quote.h"
#include "sql/query.h"
#include "sql/query/screening.h"

static bergy_status render_rest(bergy_query **query, const char **sql, bergy_statement *statement,
                                bergy_error *err)
{
    BERGY_TRY(bergy_query_resolve(query, statement, bergy_parser_rest(statement->parser), err));
    return bergy_query_render(sql, *query, err);
}

bergy_status bergy_sql_select(bergy_statement *statement, bergy_error *err)
{
    bergy_query *query;
    const char *sql;
    BERGY_TRY(render_rest(&query, &sql, statement, err));
    return bergy_query_start(&statement->rows, query, err);
}

static bergy_status add_plan(bergy_values *lines, bergy_rows *plan, bergy_error *err)
{
    for (;;) {
        bool found;
        BERGY_TRY(bergy_rows_next(&found, plan, err));
        if (!found)
            return BERGY_OK;
        bergy_buffer text = {.arena = lines->arena};
        bergy_rows_print_text(&text, plan, bergy_rows_columns(plan).count - 1);
        for (char *rest = bergy_buffer_text(&text); rest && *rest;)
            bergy_values_add(lines, (bergy_cell[]){bergy_cell_text(strsep(&rest, "\n"))});
    }
}

bergy_status bergy_sql_explain(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    BERGY_TRY(bergy_parser_expect(parser, "EXPLAIN", err));
    bool analyzes = bergy_parser_accept(parser, "ANALYZE");
    bergy_query *query;
    const char *sql;
    BERGY_TRY(render_rest(&query, &sql, statement, err));

    bergy_field column = {.name = "plan", .type = bergy_type_of(BERGY_TYPE_STRING)};
    bergy_values *lines = bergy_values_new(statement->arena, &column, 1);
    bergy_strings scans = {0};
    bergy_query_explain(&scans, query);
    for (size_t i = 0; i < scans.count; i++)
        bergy_values_add(lines, (bergy_cell[]){bergy_cell_text(scans.items[i])});

    /* The engine's plan has the policy's text, and counts of the rows that it hides. */
    if (bergy_screening_applies(query)) {
        bergy_statement_return(statement, lines);
        return bergy_query_columns(NULL, query, err);
    }

    bergy_engine *engine;
    bergy_rows *plan;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    sql = bergy_quote_text(statement->arena, "EXPLAIN %s%s", analyzes ? "ANALYZE " : "", sql);
    BERGY_TRY(bergy_engine_query(&plan, engine, sql, err));
    bergy_status status = add_plan(lines, plan, err);
    bergy_rows_free(plan);
    bergy_statement_return(statement, lines);
    return status;
}

/* Take DESCRIBE [QUERY] if a query or a file's name follows. */
static bool accept_describe(bergy_parser *parser)
{
    if (!bergy_parser_accept(parser, "DESCRIBE") && !bergy_parser_accept(parser, "DESC"))
        return false;
    if (bergy_parser_accept(parser, "QUERY"))
        return bergy_parser_at_query(parser);
    return bergy_parser_token(parser, 0).kind == BERGY_TOKEN_STRING ||
           (bergy_parser_at_query(parser) && !bergy_parser_peek(parser, "TABLE"));
}

bool bergy_sql_describes_query(const bergy_parser *parser)
{
    bergy_parser cursor = *parser;
    return accept_describe(&cursor);
}

bergy_status bergy_sql_describe_query(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    accept_describe(parser);
    bergy_query *query;
    const char *sql;
    bergy_columns columns;
    if (bergy_parser_at_query(parser))
        BERGY_TRY(bergy_query_resolve(&query, statement, bergy_parser_rest(parser), err));
    else
        BERGY_TRY(
            bergy_query_resolve_table(&query, statement, bergy_parser_rest(parser), "*", err));
    BERGY_TRY(bergy_query_render(&sql, query, err));
    BERGY_TRY(bergy_query_columns(&columns, query, err));

    const bergy_type *text = bergy_type_of(BERGY_TYPE_STRING);
    bergy_field fields[] = {{.name = "column_name", .type = text}, {.name = "type", .type = text}};
    bergy_values *values = bergy_values_new(statement->arena, fields, BERGY_COUNT(fields));
    for (size_t i = 0; i < columns.count; i++) {
        const bergy_column *column = &columns.items[i];
        const char *type = column->sql_type;
        bergy_values_add(values,
                         (bergy_cell[]){bergy_cell_text(column->name), bergy_cell_text(type)});
    }
    bergy_statement_return(statement, values);
    return BERGY_OK;
}
