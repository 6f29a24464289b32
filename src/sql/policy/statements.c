#include "sql/policy/statements.h"

#include "format/schema.h"
#include "sql/policy/rule.h"

typedef struct clause {
    size_t column; /* Its token; 0 for the row filter. */
    bool sets;
} clause;

static bool accept_clause(clause *out, bergy_parser *parser)
{
    *out = (clause){0, bergy_parser_accept(parser, "SET ROW FILTER")};
    if (out->sets || bergy_parser_accept(parser, "DROP ROW FILTER"))
        return true;
    if (!bergy_parser_accept(parser, "ALTER COLUMN") && !bergy_parser_accept(parser, "ALTER"))
        return false;
    out->column = parser->at;
    bergy_name name;
    bergy_error ignored;
    if (bergy_parser_name(&name, parser, &ignored) != BERGY_OK)
        return false;
    out->sets = bergy_parser_accept(parser, "SET MASK");
    return out->sets || bergy_parser_accept(parser, "DROP MASK");
}

bool bergy_sql_at_policy_clause(const bergy_parser *parser)
{
    bergy_parser cursor = *parser;
    clause unwanted;
    return accept_clause(&unwanted, &cursor);
}

static bergy_status parse_column(bergy_policy_column *out, bergy_parser cursor,
                                 const bergy_metadata *metadata, bergy_error *err)
{
    size_t at = cursor.at;
    const char *name;
    BERGY_TRY(bergy_parser_identifier(&name, &cursor, err));
    if (bergy_parser_peek(&cursor, "."))
        return bergy_parser_fail(&cursor, err, BERGY_UNSUPPORTED,
                                 "a mask on a nested field is not supported; mask its column");
    const bergy_field *field = bergy_rule_find_column(metadata->schema->root, name);
    if (!field) {
        bergy_error_set(err, BERGY_NOT_FOUND, "column \"%s\" does not exist", name);
        return bergy_parser_locate(&cursor, at, err);
    }
    *out = bergy_policy_column_of(cursor.arena, metadata, field->id);
    return BERGY_OK;
}

static bergy_status parse_rule(bergy_policy_rule *out, bergy_statement *statement,
                               const bergy_metadata *metadata, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    clause given;
    accept_clause(&given, parser);
    bergy_parser column = *parser;
    column.at = given.column;
    *out = (bergy_policy_rule){0};
    if (given.column)
        BERGY_TRY(parse_column(&out->masked, column, metadata, err));
    if (!given.sets)
        return bergy_parser_expect_end(parser, err);
    bergy_span span;
    BERGY_TRY(bergy_parser_expect(parser, "(", err));
    BERGY_TRY(bergy_parser_expression(&span, parser, NULL, err));
    BERGY_TRY(bergy_parser_expect(parser, ")", err));
    BERGY_TRY(bergy_parser_expect_end(parser, err));
    return bergy_rule_compile(out, statement, metadata, span, err);
}

bergy_status bergy_sql_alter_policy(bergy_statement *statement, const bergy_object *table,
                                    bergy_error *err)
{
    bergy_txn *txn = statement->txn;
    const bergy_metadata *metadata;
    bergy_policy_rule rule;
    BERGY_TRY(bergy_access_check_control(statement->access, BERGY_ON_OBJECT(txn, table), err));
    BERGY_TRY(bergy_policy_refuse(statement->access, txn, table, "a change to itself", err));
    if (bergy_session_in_transaction(statement->session))
        return bergy_fail(err, BERGY_INVALID,
                          "a policy is not versioned, so it cannot change in a transaction");
    BERGY_TRY(bergy_txn_load_table(&metadata, txn, table->name, err));
    BERGY_TRY(parse_rule(&rule, statement, metadata, err));
    bergy_statement_report(statement, "%s of table %s %s", rule.masked.id ? "mask" : "row filter",
                           bergy_name_text(statement->arena, table->name),
                           rule.pieces.count ? "set" : "dropped");
    return bergy_policy_set(txn, table, &rule, err);
}
