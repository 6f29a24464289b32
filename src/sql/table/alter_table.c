#include "sql/access/rule.h"
#include "sql/call.h"
#include "sql/names.h"
#include "sql/policy/statements.h"
#include "sql/refs/switch.h"
#include "sql/table/clause.h"
#include "sql/table/purge.h"
#include "sql/table/ref_clauses.h"
#include "sql/table/statements.h"

typedef struct clause {
    const char *keywords;
    bergy_table_clause *table;
    bergy_schema_clause *schema;
} clause;

/* The first match wins. One with no function is another engine's, and is refused by name. */
static const clause CLAUSES[] = {
    {"ADD PARTITION FIELD", .table = bergy_clause_add_partition_field},
    {"DROP PARTITION FIELD", .table = bergy_clause_drop_partition_field},
    {"REPLACE PARTITION FIELD", .table = bergy_clause_replace_partition_field},
    {"WRITE", .table = bergy_clause_write},
    {"SET TBLPROPERTIES", .table = bergy_clause_set_properties},
    {"UNSET TBLPROPERTIES", .table = bergy_clause_unset_properties},
    {"SET PROPERTIES", .table = bergy_clause_set_options},
    {"SET LOCATION", .table = bergy_clause_set_location},
    {"SET IDENTIFIER FIELDS", .schema = bergy_clause_set_identifiers},
    {"DROP IDENTIFIER FIELDS", .schema = bergy_clause_drop_identifiers},
    {"ADD COLUMN", .schema = bergy_clause_add_columns},
    {"ADD COLUMNS", .schema = bergy_clause_add_columns},
    {"DROP COLUMN", .schema = bergy_clause_drop_columns},
    {"DROP COLUMNS", .schema = bergy_clause_drop_columns},
    {"RENAME COLUMN", .schema = bergy_clause_rename_column},
    {"ALTER COLUMN", .schema = bergy_clause_alter_columns},
    {"ALTER", .schema = bergy_clause_alter_columns},
    {"CHANGE COLUMN", .schema = bergy_clause_alter_columns},
    {"CHANGE", .schema = bergy_clause_alter_columns},
    {.keywords = "ADD CONSTRAINT"},
    {.keywords = "ADD PARTITION"},
    {.keywords = "DROP PARTITION"},
    {.keywords = "REPLACE COLUMNS"},
    {.keywords = "SET AUTHORIZATION"},
};

typedef struct alteration {
    clause clause;
    bergy_parser start; /* Just after the clause's keywords. */
} alteration;

static bergy_status run_clause(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                               void *context, bergy_error *err)
{
    const alteration *alter = context;
    bergy_parser parser = alter->start;

    parser.arena = arena;
    if (alter->clause.table) {
        BERGY_TRY(alter->clause.table(out, &parser, base, err));
        return bergy_parser_expect_end(&parser, err);
    }
    bergy_schema_update update = bergy_schema_update_begin(arena, base);
    BERGY_TRY(alter->clause.schema(&update, &parser, err));
    BERGY_TRY(bergy_parser_expect_end(&parser, err));
    return bergy_schema_update_finish(out, &update, err);
}

static bergy_status stage(bergy_statement *statement, const bergy_object *table, clause chosen,
                          bergy_error *err)
{
    alteration *alter = BERGY_NEW(bergy_txn_arena(statement->txn), alteration);

    *alter = (alteration){chosen, *statement->parser};
    bergy_statement_report(statement, "table %s altered",
                           bergy_name_text(statement->arena, table->name));
    return bergy_txn_change_table(statement->txn, table->name, run_clause, alter, err);
}

static bergy_status find_clause(clause *out, bergy_parser *parser, bergy_error *err)
{
    for (size_t i = 0; i < BERGY_COUNT(CLAUSES); i++) {
        *out = CLAUSES[i];
        if (!out->table && !out->schema && bergy_parser_peek(parser, out->keywords))
            return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                     "ALTER TABLE ... %s is not supported", out->keywords);
        if (bergy_parser_accept(parser, out->keywords))
            return BERGY_OK;
    }
    if (bergy_parser_accept(parser, "ADD") || bergy_parser_accept(parser, "DROP"))
        return bergy_parser_expected(parser, "COLUMN or PARTITION FIELD", err);
    if (bergy_parser_accept(parser, "CREATE"))
        return bergy_parser_expected(parser, "BRANCH or TAG", err);
    if (bergy_parser_accept(parser, "RENAME"))
        return bergy_parser_expected(parser, "TO or COLUMN", err);
    if (bergy_parser_accept(parser, "SET"))
        return bergy_parser_expected(
            parser, "TBLPROPERTIES, PROPERTIES, LOCATION or IDENTIFIER FIELDS", err);
    return bergy_parser_expected(parser, "ADD, ALTER, DROP, RENAME, REPLACE, SET, UNSET or WRITE",
                                 err);
}

static bergy_status rename_table(bergy_statement *statement, const bergy_object *table,
                                 bergy_error *err)
{
    bergy_name name;
    bergy_name exact;

    BERGY_TRY(bergy_parser_name(&name, statement->parser, err));
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    BERGY_TRY(bergy_names_renamed(&exact, statement, table, name, err));
    bergy_statement_report(statement, "table %s renamed to %s",
                           bergy_name_text(statement->arena, table->name),
                           bergy_name_text(statement->arena, exact));
    return bergy_txn_rename(statement->txn, table->name, exact, BERGY_OBJECT_TABLE, err);
}

/* `[IF EXISTS] name`. If that lets a table be missing, it is reported and `*out` is NULL. */
static bergy_status parse_table(const bergy_object **out, bergy_statement *statement,
                                bergy_error *err)
{
    bool if_exists = bergy_parser_accept(statement->parser, "IF EXISTS");
    bergy_name name;

    BERGY_TRY(bergy_parser_name(&name, statement->parser, err));
    BERGY_TRY(bergy_switch_for_writing(&name, statement, err));
    if (!if_exists)
        return bergy_names_resolve(out, statement, name, BERGY_OBJECT_TABLE, err);
    BERGY_TRY(bergy_names_find(out, statement, name, BERGY_OBJECT_TABLE, err));
    if (!*out)
        bergy_statement_report(statement, "table %s does not exist",
                               bergy_name_text(statement->arena, name));
    return BERGY_OK;
}

bergy_status bergy_sql_alter_table(bergy_statement *statement, bergy_error *err)
{
    const bergy_object *table = NULL;
    clause chosen;

    BERGY_TRY(bergy_parser_expect(statement->parser, "ALTER TABLE", err));
    statement->needs = BERGY_MAY_SEE;
    BERGY_TRY(parse_table(&table, statement, err));
    /* Procedures and policies have rules of their own. */
    if (bergy_parser_accept(statement->parser, "EXECUTE"))
        return table ? bergy_sql_execute_procedure(statement, table->name, err) : BERGY_OK;
    if (bergy_sql_at_policy_clause(statement->parser))
        return table ? bergy_sql_alter_policy(statement, table, err) : BERGY_OK;
    if (table)
        BERGY_TRY(bergy_rule_require(statement, table->name, BERGY_MAY_ALTER, err));
    if (bergy_parser_accept(statement->parser, "RENAME TO"))
        return table ? rename_table(statement, table, err) : BERGY_OK;
    if (bergy_sql_at_ref_clause(statement->parser))
        return table ? bergy_sql_alter_ref(statement, table->name, err) : BERGY_OK;
    BERGY_TRY(find_clause(&chosen, statement->parser, err));
    return table ? stage(statement, table, chosen, err) : BERGY_OK;
}

bergy_status bergy_sql_drop_table(bergy_statement *statement, bergy_error *err)
{
    const bergy_object *table = NULL;

    BERGY_TRY(bergy_parser_expect(statement->parser, "DROP TABLE", err));
    BERGY_TRY(parse_table(&table, statement, err));
    bool purges = bergy_parser_accept(statement->parser, "PURGE");
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    if (!table)
        return BERGY_OK;
    if (purges)
        return bergy_sql_purge_table(statement, table, err);
    bergy_statement_report(statement, "table %s dropped",
                           bergy_name_text(statement->arena, table->name));
    return bergy_txn_drop(statement->txn, table->name, BERGY_OBJECT_TABLE, err);
}

bergy_status bergy_sql_comment_on_table(bergy_statement *statement, bergy_error *err)
{
    const bergy_object *table = NULL;
    bergy_name name;

    BERGY_TRY(bergy_parser_expect(statement->parser, "COMMENT ON TABLE", err));
    BERGY_TRY(bergy_parser_name(&name, statement->parser, err));
    BERGY_TRY(bergy_switch_for_writing(&name, statement, err));
    BERGY_TRY(bergy_names_resolve(&table, statement, name, BERGY_OBJECT_TABLE, err));
    return stage(statement, table, (clause){.table = bergy_clause_comment_on_table}, err);
}

bergy_status bergy_sql_comment_on_column(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    const bergy_object *table = NULL;
    bergy_name name;

    BERGY_TRY(bergy_parser_expect(parser, "COMMENT ON COLUMN", err));
    size_t first = parser->at;
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    if (name.count < 2)
        return bergy_parser_expected(parser, "a dot and the column's name", err);

    /* The longest start of the name that is a table; the rest is a column, which may be nested. */
    bergy_name start = name;
    while (!table && --start.count > 0)
        BERGY_TRY(bergy_names_find(&table, statement, start, BERGY_OBJECT_TABLE, err));
    if (!table) {
        start.count = name.count - 1;
        BERGY_TRY(bergy_names_resolve(&table, statement, start, BERGY_OBJECT_TABLE, err));
    }
    parser->at = first + 2 * start.count;
    return stage(statement, table, (clause){.schema = bergy_clause_comment_on_column}, err);
}
