/* CREATE TABLE ... CLONE, and UNDROP TABLE. */
#include "catalog/access/policy.h"
#include "catalog/restore.h"
#include "sql/names.h"
#include "sql/query/state.h"
#include "sql/refs/switch.h"
#include "sql/table/statements.h"

/* The source is resolved as a query's table is, so it takes every form of time travel. */
static bergy_status parse_source(const bergy_reference **out, bergy_statement *statement,
                                 bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    size_t first = parser->at;
    bergy_name name;
    bergy_query *query;
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    parser->at = first;
    BERGY_TRY(bergy_query_resolve_table(&query, statement, bergy_parser_rest(parser), "*", err));
    *out = query->references.count == 1 ? &query->references.items[0] : NULL;
    if (!*out || (*out)->kind != BERGY_REFERENCE_TABLE) {
        bergy_error_set(err, BERGY_INVALID, "only a table can be cloned");
        return bergy_name_locate(name, err);
    }
    /* A WHERE or a LIMIT must not be passed over in silence. */
    const bergy_travel *travel = (*out)->travel;
    size_t end = name.offset;
    if (travel)
        end = travel->value.parser->tokens[travel->value.end - 1].offset;
    parser->at = first + 2 * name.count - 1;
    while (!bergy_parser_at_end(parser) && bergy_parser_token(parser, 0).offset <= end)
        parser->at++;
    bergy_parser_accept(parser, ")");
    return bergy_parser_expect_end(parser, err);
}

bergy_status bergy_sql_clone_table(bergy_statement *statement, bergy_name name, bergy_error *err)
{
    const bergy_reference *source;
    BERGY_TRY(parse_source(&source, statement, err));
    const bergy_table_state *state = &source->table;
    bergy_statement_report(statement, "table %s cloned from %s",
                           bergy_name_text(statement->arena, name),
                           bergy_name_text(statement->arena, source->name));
    const bergy_object *clone;
    BERGY_TRY(bergy_txn_clone_table(statement->txn, name, state->metadata, state->snapshot,
                                    state->schema, err));
    BERGY_TRY(bergy_txn_find(&clone, statement->txn, name, BERGY_OBJECT_TABLE, err));
    return bergy_policy_inherit(statement->txn, clone, source->object, err);
}

bergy_status bergy_sql_undrop_table(bergy_statement *statement, bergy_error *err)
{
    const bergy_object *table;
    bergy_name name;
    bergy_name exact;
    BERGY_TRY(bergy_parser_expect(statement->parser, "UNDROP TABLE", err));
    BERGY_TRY(bergy_parser_name(&name, statement->parser, err));
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    BERGY_TRY(bergy_switch_for_writing(&name, statement, err));
    BERGY_TRY(bergy_names_new(&exact, &table, statement, name, BERGY_OBJECT_TABLE, err));
    if (table)
        return bergy_fail(err, BERGY_EXISTS, "%s \"%s\" already exists; rename it first",
                          bergy_object_kind_name(table->kind),
                          bergy_name_text(statement->arena, exact));
    BERGY_TRY(bergy_txn_undrop_table(&table, statement->txn, exact, err));
    bergy_statement_report(statement, "table %s undropped",
                           bergy_name_text(statement->arena, table->name));
    return BERGY_OK;
}
