/* CREATE VIEW. */
#include "base/map.h"
#include "engine/quote.h"
#include "sql/names.h"
#include "sql/query/reference.h"
#include "sql/session_state.h"
#include "sql/table/settings.h"
#include "sql/table/type_syntax.h"
#include "sql/view/view.h"

typedef struct request {
    bergy_name name;
    bool replaces;
    bool is_temporary;
    bool if_not_exists;
    BERGY_VECTOR(bergy_field) columns; /* Their names and comments, if the statement lists them. */
    bergy_json *properties;
    bergy_span query;
} request;

bergy_status bergy_view_parse_properties(bergy_json *properties, bergy_parser *parser,
                                         bergy_error *err)
{
    BERGY_TRY(bergy_parser_expect(parser, "(", err));
    do {
        const char *key;
        const char *value;
        BERGY_TRY(bergy_settings_parse_key(&key, parser, err));
        if (bergy_json_get(properties, key))
            return bergy_parser_fail(parser, err, BERGY_INVALID, "property \"%s\" is given twice",
                                     key);
        bergy_parser_accept(parser, "=");
        BERGY_TRY(bergy_parser_literal(&value, parser, err));
        bergy_json_set_string(properties, key, value);
    } while (bergy_parser_accept(parser, ","));
    return bergy_parser_expect(parser, ")", err);
}

static bergy_status parse_columns(request *out, bergy_parser *parser, bergy_error *err)
{
    do {
        bergy_field column = {0};
        BERGY_TRY(bergy_parser_identifier(&column.name, parser, err));
        if (bergy_parser_accept(parser, "COMMENT"))
            BERGY_TRY(bergy_syntax_text(&column.doc, parser, err));
        BERGY_PUSH(parser->arena, &out->columns, column);
    } while (bergy_parser_accept(parser, ","));
    return bergy_parser_expect(parser, ")", err);
}

static bergy_status parse_clause(request *out, bergy_parser *parser, bergy_error *err)
{
    if (bergy_parser_peek(parser, "SECURITY"))
        return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED, "SECURITY is not supported");
    if (bergy_parser_accept(parser, "TBLPROPERTIES") || bergy_parser_accept(parser, "WITH"))
        return bergy_view_parse_properties(out->properties, parser, err);
    if (!bergy_parser_accept(parser, "COMMENT"))
        return bergy_parser_expected(parser, "AS", err);
    const char *comment;
    BERGY_TRY(bergy_syntax_text(&comment, parser, err));
    bergy_json_set_string(out->properties, "comment", comment);
    return BERGY_OK;
}

static bergy_status parse(request *out, bergy_parser *parser, bergy_error *err)
{
    *out = (request){.properties = bergy_json_object(parser->arena)};
    BERGY_TRY(bergy_parser_expect(parser, "CREATE", err));
    out->replaces = bergy_parser_accept(parser, "OR REPLACE");
    out->is_temporary =
        bergy_parser_accept(parser, "TEMPORARY") || bergy_parser_accept(parser, "TEMP");
    BERGY_TRY(bergy_parser_expect(parser, "VIEW", err));
    if (out->replaces && bergy_parser_peek(parser, "IF NOT EXISTS"))
        return bergy_parser_fail(parser, err, BERGY_INVALID,
                                 "OR REPLACE and IF NOT EXISTS cannot go together");
    out->if_not_exists = bergy_parser_accept(parser, "IF NOT EXISTS");
    BERGY_TRY(bergy_parser_name(&out->name, parser, err));
    if (bergy_parser_accept(parser, "("))
        BERGY_TRY(parse_columns(out, parser, err));
    while (!bergy_parser_accept(parser, "AS"))
        BERGY_TRY(parse_clause(out, parser, err));
    out->query = bergy_parser_rest(parser);
    return BERGY_OK;
}

/* A name that two of the columns have, in any case; or NULL. */
static const char *repeated_name(bergy_arena *arena, const bergy_columns *columns)
{
    bergy_map seen = {.arena = arena};
    for (size_t i = 0; i < columns->count; i++) {
        const char *name = columns->items[i].name;
        if (!bergy_map_put(&seen, bergy_bytes_of(bergy_text_lower(arena, name)), NULL))
            return name;
    }
    return NULL;
}

/* The stored query itself gives the view's names, so they outlast a reordering of its tables. */
static const char *renaming_sql(bergy_arena *arena, const request *wanted,
                                const bergy_columns *columns)
{
    const char *query = bergy_span_text(wanted->query);
    bool by_position = repeated_name(arena, columns) != NULL;
    bool renames = false;
    bergy_buffer list = {.arena = arena};
    for (size_t i = 0; i < wanted->columns.count; i++) {
        const char *name = wanted->columns.items[i].name;
        const char *source = columns->items[i].name;
        renames |= !bergy_text_equal(name, source);
        bergy_buffer_print(&list, i ? ", " : "");
        if (!by_position)
            bergy_quote(&list, "%s AS ", bergy_names_identifier_sql(arena, source));
        bergy_buffer_print(&list, bergy_names_identifier_sql(arena, name));
    }
    if (!renames)
        return query;
    if (by_position)
        return bergy_quote_text(arena, "SELECT * FROM (%s) AS q (%s)", query,
                                bergy_buffer_text(&list));
    return bergy_quote_text(arena, "SELECT %s FROM (%s)", bergy_buffer_text(&list), query);
}

static bergy_status make_schema(const bergy_schema **out, bergy_arena *arena, const request *wanted,
                                bergy_columns columns, bergy_error *err)
{
    for (size_t i = 0; i < columns.count; i++) {
        if (i < wanted->columns.count)
            columns.items[i].name = wanted->columns.items[i].name;
        /* No other engine reads a temporary view, so it may hold such as an INTERVAL. */
        if (wanted->is_temporary && !columns.items[i].type)
            columns.items[i].type = bergy_type_of(BERGY_TYPE_UNKNOWN);
    }
    const char *repeated = repeated_name(arena, &columns);
    if (repeated)
        return bergy_fail(err, BERGY_INVALID, "the view has several columns called \"%s\"",
                          repeated);

    const bergy_type *root;
    BERGY_TRY(bergy_columns_to_struct(&root, arena, &columns, err));
    bergy_field *fields = bergy_arena_copy(arena, root->fields, columns.count * sizeof *fields);
    for (size_t i = 0; i < wanted->columns.count; i++)
        fields[i].doc = wanted->columns.items[i].doc;
    int32_t last_id = 0;
    bergy_schema *schema = BERGY_NEW(arena, bergy_schema);
    root = bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, columns.count);
    schema->root = bergy_type_assign_ids(arena, root, &last_id);
    *out = schema;
    return BERGY_OK;
}

/* Check the query as the view `name` will read it. */
static bergy_status define(bergy_view_definition **out, bergy_statement *statement,
                           const request *wanted, bergy_name name, bergy_error *err)
{
    bergy_arena *arena = statement->arena;
    bergy_name home = statement->default_namespace;
    bergy_query *query;
    const char *rendered;
    bergy_columns columns;
    BERGY_TRY(bergy_query_resolve(&query, bergy_reference_enter_view(statement, name, home),
                                  wanted->query, err));
    BERGY_TRY(bergy_query_render(&rendered, query, err));
    BERGY_TRY(bergy_query_columns(&columns, query, err));
    if (wanted->columns.count > 0 && wanted->columns.count != columns.count)
        return bergy_fail(err, BERGY_INVALID, "the view names %zu columns, but its query gives %zu",
                          wanted->columns.count, columns.count);

    bergy_view_definition *definition = BERGY_NEW(arena, bergy_view_definition);
    *definition = (bergy_view_definition){
        .sql = renaming_sql(arena, wanted, &columns),
        .dialect = BERGY_VIEW_DIALECT,
        .properties = bergy_json_size(wanted->properties) ? wanted->properties : NULL,
    };
    for (size_t i = 0; i < home.count; i++)
        BERGY_PUSH(arena, &definition->default_namespace, home.parts[i]);
    *out = definition;
    return make_schema(&definition->schema, arena, wanted, columns, err);
}

static bergy_status state_definition(bergy_arena *arena, const bergy_view *base, bergy_change *out,
                                     void *definition, bergy_error *err)
{
    (void)err;
    bergy_change_define_view(out, arena, base, definition);
    return BERGY_OK;
}

static bergy_status store(bergy_statement *statement, const request *wanted, bergy_name name,
                          bool exists, bergy_error *err)
{
    bergy_view_definition *definition;
    BERGY_TRY(define(&definition, statement, wanted, name, err));
    bergy_statement_report(statement, "view %s %s", bergy_name_text(statement->arena, name),
                           exists ? "replaced" : "created");
    if (exists)
        return bergy_txn_change_view(statement->txn, name, state_definition, definition, err);
    BERGY_TRY(bergy_txn_new_location(&definition->location, statement->txn, name, err));
    return bergy_txn_create_view(statement->txn, name, state_definition, definition, err);
}

static bergy_status meet_existing(bergy_statement *statement, const request *wanted,
                                  const char *kind, bergy_name name, bergy_error *err)
{
    const char *text = bergy_name_text(statement->arena, name);
    if (wanted->if_not_exists) {
        bergy_statement_report(statement, "%s %s already exists", kind, text);
        return BERGY_OK;
    }
    bergy_error_set(err, BERGY_EXISTS, "%s \"%s\" already exists", kind, text);
    return bergy_name_locate(wanted->name, err);
}

static bergy_status create_stored(bergy_statement *statement, const request *wanted,
                                  bergy_error *err)
{
    bergy_name name;
    const bergy_object *existing;
    BERGY_TRY(bergy_names_new(&name, &existing, statement, wanted->name, BERGY_OBJECT_VIEW, err));
    if (existing && (!wanted->replaces || existing->kind != BERGY_OBJECT_VIEW))
        return meet_existing(statement, wanted, bergy_object_kind_name(existing->kind), name, err);
    return store(statement, wanted, name, existing != NULL, err);
}

static bergy_status create_temporary(bergy_statement *statement, const request *wanted,
                                     bergy_error *err)
{
    bergy_name name = wanted->name;
    if (name.count > 1) {
        bergy_error_set(err, BERGY_INVALID, "a temporary view belongs to no schema");
        return bergy_name_locate(name, err);
    }
    bool exists = bergy_session_temporary_view(statement->session, name) != NULL;
    if (exists && !wanted->replaces)
        return meet_existing(statement, wanted, "temporary view", name, err);

    bergy_view_definition *definition;
    const bergy_view *view;
    bergy_change change = bergy_change_empty(statement->arena);
    BERGY_TRY(define(&definition, statement, wanted, name, err));
    definition->location = "temporary"; /* The metadata needs one. Nothing is written there. */
    bergy_change_define_view(&change, statement->arena, NULL, definition);
    BERGY_TRY(bergy_view_apply(&view, statement->arena, NULL, &change, err));
    bergy_statement_report(statement, "temporary view %s %s", name.parts[0],
                           exists ? "replaced" : "created");
    return bergy_session_set_temporary_view(statement->session, name.parts[0], view, err);
}

bergy_status bergy_sql_create_view(bergy_statement *statement, bergy_error *err)
{
    request wanted;
    BERGY_TRY(parse(&wanted, statement->parser, err));
    if (wanted.is_temporary)
        return create_temporary(statement, &wanted, err);
    return create_stored(statement, &wanted, err);
}

bergy_status bergy_view_redefine(bergy_statement *statement, bergy_name name, bergy_error *err)
{
    request wanted = {.name = name, .query = bergy_parser_rest(statement->parser)};
    return store(statement, &wanted, name, true, err);
}
