#include <inttypes.h>

#include "sql/create.h"
#include "sql/names.h"
#include "sql/query.h"
#include "sql/refs/switch.h"
#include "sql/table/definition.h"
#include "sql/table/statements.h"
#include "sql/write.h"

typedef struct creation {
    bergy_name name;
    bool may_replace;
    bool must_replace;
    bool if_not_exists;
    bergy_draft draft;
    bool is_clone; /* The parser is at the source. */
    bool has_query;
    bool no_data;
    bergy_span query;
} creation;

static bergy_status parse_query(creation *create, bergy_parser *parser, bergy_error *err)
{
    create->no_data = bergy_parser_accept_last(parser, "WITH NO DATA");
    if (!create->no_data)
        bergy_parser_accept_last(parser, "WITH DATA");
    if (!bergy_parser_at_query(parser))
        return bergy_parser_expected(parser, "a query", err);
    create->has_query = true;
    create->query = bergy_parser_rest(parser);
    return BERGY_OK;
}

static bergy_status parse(creation *out, bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;

    *out = (creation){.must_replace = !bergy_parser_accept(parser, "CREATE")};
    out->may_replace = bergy_parser_accept(parser, out->must_replace ? "REPLACE" : "OR REPLACE");
    bergy_parser_accept(parser, "EXTERNAL");
    BERGY_TRY(bergy_parser_expect(parser, "TABLE", err));
    if (out->may_replace && bergy_parser_peek(parser, "IF NOT EXISTS"))
        return bergy_parser_fail(parser, err, BERGY_INVALID,
                                 "REPLACE and IF NOT EXISTS cannot be used together");
    out->if_not_exists = bergy_parser_accept(parser, "IF NOT EXISTS");
    BERGY_TRY(bergy_parser_name(&out->name, parser, err));
    BERGY_TRY(bergy_switch_for_writing(&out->name, statement, err));
    out->is_clone =
        bergy_parser_accept(parser, "CLONE") || bergy_parser_accept(parser, "SHALLOW CLONE");
    if (out->is_clone)
        return BERGY_OK;
    BERGY_TRY(bergy_draft_parse(&out->draft, statement, err));
    if (bergy_parser_accept(parser, "AS") || bergy_parser_at_query(parser))
        return parse_query(out, parser, err);
    if (out->draft.aliases.count > 0)
        return bergy_fail(err, BERGY_INVALID, "column \"%s\" has no type",
                          out->draft.aliases.items[0]);
    if (out->draft.columns.count == 0)
        return bergy_parser_expected(parser, "a list of columns, or AS and a query", err);
    return bergy_parser_expect_end(parser, err);
}

/* `*exists` says whether a table has the name already. */
static bergy_status choose_name(bergy_name *out, bool *exists, bergy_statement *statement,
                                const creation *create, bergy_error *err)
{
    const bergy_object *existing = NULL;
    bool may_exist = create->may_replace || create->if_not_exists;

    if (create->must_replace) {
        BERGY_TRY(bergy_names_resolve(&existing, statement, create->name, BERGY_OBJECT_TABLE, err));
        *out = existing->name;
    } else {
        BERGY_TRY(bergy_names_new(out, may_exist ? &existing : NULL, statement, create->name,
                                  BERGY_OBJECT_TABLE, err));
    }
    *exists = existing != NULL;
    if (existing && existing->kind != BERGY_OBJECT_TABLE) {
        bergy_error_set(err, BERGY_EXISTS, "\"%s\" already exists, and is a %s",
                        bergy_name_text(statement->arena, *out),
                        bergy_object_kind_name(existing->kind));
        return bergy_name_locate(create->name, err);
    }
    return BERGY_OK;
}

static bergy_status take_columns(bergy_draft *draft, bergy_statement *statement, const char *sql,
                                 bergy_error *err)
{
    size_t listed = draft->columns.count + draft->aliases.count;
    bergy_engine *engine = NULL;
    bergy_columns columns = {0};
    const bergy_type *type = NULL;

    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    BERGY_TRY(bergy_engine_describe(&columns, statement->arena, engine, sql, err));
    if (listed > 0 && listed != columns.count)
        return bergy_fail(err, BERGY_INVALID, "the table has %zu columns, but the query gives %zu",
                          listed, columns.count);
    if (draft->columns.count > 0)
        return BERGY_OK;
    for (size_t i = 0; i < draft->aliases.count; i++)
        columns.items[i].name = draft->aliases.items[i];
    BERGY_TRY(bergy_columns_to_struct(&type, statement->arena, &columns, err));
    for (size_t i = 0; i < type->field_count; i++)
        BERGY_PUSH(statement->arena, &draft->columns, type->fields[i]);
    return BERGY_OK;
}

bergy_status bergy_sql_create_table(bergy_statement *statement, bergy_error *err)
{
    const bergy_metadata *metadata = NULL;
    bergy_table_definition definition;
    bergy_source source = {0};
    bool exists = false;
    creation create;
    bergy_name name;

    BERGY_TRY(parse(&create, statement, err));
    BERGY_TRY(choose_name(&name, &exists, statement, &create, err));
    const char *shown = bergy_name_text(statement->arena, name);
    if (exists && create.if_not_exists) {
        bergy_statement_report(statement, "table %s already exists", shown);
        return BERGY_OK;
    }
    if (create.is_clone && exists)
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "a clone cannot replace table \"%s\"; drop that first", shown);
    if (create.is_clone)
        return bergy_sql_clone_table(statement, name, err);
    /* The query is planned first, since it may read the table that is being replaced. */
    if (create.has_query) {
        BERGY_TRY(bergy_query_sql(&source.sql, statement, create.query, err));
        BERGY_TRY(take_columns(&create.draft, statement, source.sql, err));
    }
    BERGY_TRY(bergy_draft_define(&definition, statement->arena, &create.draft, err));
    if (exists)
        BERGY_TRY(bergy_replace_table(&metadata, statement->txn, name, &definition, err));
    else
        BERGY_TRY(bergy_create_table(&metadata, statement->txn, name, &definition, err));

    const char *done = exists ? "replaced" : "created";
    if (!create.has_query || create.no_data) {
        bergy_statement_report(statement, "table %s %s", shown, done);
        return BERGY_OK;
    }
    int64_t rows = 0;
    bergy_target target;
    BERGY_TRY(bergy_target_main(&target, statement, name, err));
    BERGY_TRY(bergy_write_append(&rows, statement, &target, &source, err));
    BERGY_TRY(bergy_query_consume_streams(statement, err));
    bergy_statement_count_rows(statement, rows);
    bergy_statement_report(statement, "table %s %s with %" PRId64 " row%s", shown, done, rows,
                           rows == 1 ? "" : "s");
    return BERGY_OK;
}
