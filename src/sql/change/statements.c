#include "sql/change/statements.h"

#include <inttypes.h>

#include "sql/change/row_change.h"

static const char *const refused_clauses[] = {"USING", "FROM",      "RETURNING", "ORDER BY",
                                              "LIMIT", "PARTITION", NULL};

static bergy_status parse_where(bergy_row_change *change, bergy_error *err)
{
    static const char *const stops[] = {"RETURNING", "ORDER BY", "LIMIT", NULL};
    bergy_parser *parser = change->statement->parser;
    if (!bergy_parser_accept(parser, "WHERE"))
        return BERGY_OK;
    bergy_span condition;
    BERGY_TRY(bergy_parser_expression(&condition, parser, stops, err));
    bergy_phrase_add_sql(&change->from, parser->arena, "WHERE (");
    bergy_phrase_add_span(&change->from, condition);
    bergy_phrase_add_sql(&change->from, parser->arena, ")");
    return BERGY_OK;
}

static bergy_status expect_end(const bergy_parser *parser, bergy_error *err)
{
    for (const char *const *clause = refused_clauses; *clause; clause++) {
        if (bergy_parser_peek(parser, *clause))
            return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                     "%s is not supported in this statement", *clause);
    }
    return bergy_parser_expect_end(parser, err);
}

/* Fails unless the statement ends with the table's name. */
static bergy_status refuse_alias(const bergy_row_change *change, bergy_error *err)
{
    bergy_parser *parser = change->statement->parser;
    bergy_name name;
    parser->at = change->target.first;
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    return expect_end(parser, err);
}

static bergy_status run(bergy_row_change *change, bergy_action action, bergy_error *err)
{
    bergy_statement *statement = change->statement;
    bergy_phrase_add_span(&change->from, change->target);
    BERGY_TRY(parse_where(change, err));
    BERGY_TRY(expect_end(statement->parser, err));
    BERGY_PUSH(statement->arena, &change->actions, action);
    BERGY_TRY(bergy_row_change_run(change, err));
    int64_t count = change->deleted_count + change->updated_count;
    bergy_statement_count_rows(statement, count);
    if (count < 0)
        bergy_statement_report(statement, "rows deleted by key");
    else
        bergy_statement_report(statement, "%" PRId64 " row%s %sd", count, count == 1 ? "" : "s",
                               change->command);
    return BERGY_OK;
}

bergy_status bergy_sql_delete(bergy_statement *statement, bergy_error *err)
{
    bergy_row_change change;
    BERGY_TRY(bergy_row_change_open(&change, statement, "delete", "DELETE FROM", err));
    /* An alias would serve nothing there, and a misspelt WHERE must not empty the table. */
    if (bergy_parser_at_end(statement->parser))
        BERGY_TRY(refuse_alias(&change, err));
    return run(&change, (bergy_action){BERGY_ACTION_DELETE}, err);
}

bergy_status bergy_sql_update(bergy_statement *statement, bergy_error *err)
{
    static const char *const stops[] = {"WHERE", "FROM", "RETURNING", "ORDER BY", "LIMIT", NULL};
    bergy_row_change change;
    bergy_action action = {BERGY_ACTION_UPDATE};
    BERGY_TRY(bergy_row_change_open(&change, statement, "update", "UPDATE", err));
    BERGY_TRY(bergy_parser_expect(statement->parser, "SET", err));
    BERGY_TRY(bergy_row_change_parse_set(&action, &change, stops, err));
    return run(&change, action, err);
}

bergy_status bergy_sql_truncate(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    const char *keywords =
        bergy_parser_peek(parser, "TRUNCATE TABLE") ? "TRUNCATE TABLE" : "TRUNCATE";
    bergy_row_change change;
    BERGY_TRY(bergy_row_change_open(&change, statement, "delete", keywords, err));
    BERGY_TRY(refuse_alias(&change, err));
    return run(&change, (bergy_action){BERGY_ACTION_DELETE}, err);
}
