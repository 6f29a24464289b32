/* SHOW: the names in the catalog, and their properties. */
#include "engine/quote.h"
#include "sql/catalog/information_schema.h"
#include "sql/catalog/listing.h"
#include "sql/catalog/pattern.h"
#include "sql/catalog/statements.h"
#include "sql/names.h"
#include "sql/system/table.h"
#include "sql/table/settings.h"

static void list_names(bergy_statement *statement, const char *column, bergy_strings names,
                       const bergy_pattern *pattern)
{
    bergy_values *listing = BERGY_LISTING(statement, column);
    for (size_t i = 0; i < names.count; i++)
        if (bergy_pattern_matches(statement->arena, pattern, names.items[i]))
            BERGY_LISTING_ADD(listing, names.items[i]);
    bergy_statement_return(statement, listing);
}

bergy_status bergy_sql_show_catalogs(bergy_statement *statement, bergy_error *err)
{
    const char *name = bergy_catalog_name(statement->catalog);
    bergy_pattern pattern;
    statement->parser->at += 2;
    BERGY_TRY(bergy_pattern_parse(&pattern, statement->parser, err));
    list_names(statement, "catalog_name", (bergy_strings){&name, 1}, &pattern);
    return BERGY_OK;
}

bergy_status bergy_sql_show_current(bergy_statement *statement, bergy_error *err)
{
    statement->parser->at += 3;
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    bergy_name schema = bergy_session_namespace(statement->session);
    bergy_values *listing = BERGY_LISTING(statement, "catalog_name", "schema_name");
    BERGY_LISTING_ADD(listing, bergy_catalog_name(statement->catalog),
                      bergy_name_text(statement->arena, schema));
    bergy_statement_return(statement, listing);
    return BERGY_OK;
}

/* `[FROM name] [LIKE 'pattern']`. Without a name, `*scope` is empty. */
static bergy_status parse_scope(bergy_name *scope, bergy_pattern *pattern, bergy_parser *parser,
                                bergy_error *err)
{
    *scope = (bergy_name){0};
    if (bergy_parser_accept(parser, "FROM") || bergy_parser_accept(parser, "IN"))
        BERGY_TRY(bergy_parser_name(scope, parser, err));
    return bergy_pattern_parse(pattern, parser, err);
}

/* Make `*scope` exact. The catalog itself stands for `whole`. */
static bergy_status resolve_scope(bergy_name *scope, bergy_statement *statement, bergy_name whole,
                                  bergy_error *err)
{
    const bergy_object *schema = NULL;
    if (bergy_names_in_catalog(statement, *scope).count > 0)
        BERGY_TRY(bergy_names_resolve(&schema, statement, *scope, BERGY_OBJECT_NAMESPACE, err));
    *scope = schema ? schema->name : whole;
    return BERGY_OK;
}

bergy_status bergy_sql_show_schemas(bergy_statement *statement, bergy_error *err)
{
    bergy_name scope;
    bergy_pattern pattern;
    bergy_objects schemas;
    statement->parser->at += 2;
    BERGY_TRY(parse_scope(&scope, &pattern, statement->parser, err));
    BERGY_TRY(resolve_scope(&scope, statement, (bergy_name){0}, err));
    BERGY_TRY(bergy_txn_list(&schemas, statement->txn, scope, BERGY_OBJECT_NAMESPACE, err));
    BERGY_TRY(bergy_access_filter(&schemas, statement->access, statement->txn, err));
    bergy_strings names = {0};
    for (size_t i = 0; i < schemas.count; i++)
        BERGY_PUSH(statement->arena, &names,
                   bergy_name_text(statement->arena, schemas.items[i]->name));
    list_names(statement, "schema_name", names, &pattern);
    return BERGY_OK;
}

static bergy_status list_relations(bergy_strings *out, bergy_statement *statement, bergy_name scope,
                                   bergy_object_kind kinds, bergy_error *err)
{
    bergy_arena *arena = statement->arena;
    bergy_name inner = bergy_names_in_catalog(statement, scope);
    bergy_strings temporary = {0};
    *out = (bergy_strings){0};
    if (inner.count == 1 && bergy_text_equal_folded(inner.parts[0], BERGY_INFORMATION_SCHEMA)) {
        if (kinds & BERGY_OBJECT_TABLE)
            *out = bergy_information_schema_tables(arena);
        return BERGY_OK;
    }
    if (bergy_system_is_schema(statement, scope)) {
        const bergy_object *own;
        BERGY_TRY(bergy_names_find(&own, statement, scope, BERGY_OBJECT_NAMESPACE, err));
        if (kinds & BERGY_OBJECT_TABLE)
            *out = bergy_system_table_names(arena);
        if (!own)
            return BERGY_OK;
    }
    if (scope.count == 0) {
        scope = bergy_session_namespace(statement->session);
        temporary = bergy_session_temporary_views(arena, statement->session);
    } else {
        bergy_name whole = bergy_name_child(arena, (bergy_name){0}, BERGY_DEFAULT_NAMESPACE);
        BERGY_TRY(resolve_scope(&scope, statement, whole, err));
    }
    bergy_objects stored;
    BERGY_TRY(bergy_txn_list(&stored, statement->txn, scope, kinds, err));
    BERGY_TRY(bergy_access_filter(&stored, statement->access, statement->txn, err));
    for (size_t i = 0; i < stored.count; i++)
        BERGY_PUSH(arena, out, bergy_name_last(stored.items[i]->name));
    for (size_t i = 0; i < temporary.count; i++)
        BERGY_PUSH(arena, out, temporary.items[i]);
    return BERGY_OK;
}

bergy_status bergy_sql_show_tables(bergy_statement *statement, bergy_error *err)
{
    bool only_views = bergy_parser_peek(statement->parser, "SHOW VIEWS");
    bergy_name scope;
    bergy_pattern pattern;
    bergy_strings names;
    statement->parser->at += 2;
    BERGY_TRY(parse_scope(&scope, &pattern, statement->parser, err));
    BERGY_TRY(list_relations(&names, statement, scope,
                             only_views ? BERGY_OBJECT_VIEW : BERGY_OBJECT_RELATION, err));
    list_names(statement, only_views ? "view_name" : "table_name", names, &pattern);
    return BERGY_OK;
}

/* With the parts of a table's metadata that Spark shows as properties. */
static const bergy_json *shown_properties(bergy_arena *arena, const bergy_relation *relation)
{
    const bergy_metadata *table = relation->table;
    bergy_json *properties = bergy_json_extend(arena, relation->properties);
    if (!table)
        return properties;
    const bergy_snapshot *current = table->current_snapshot;
    bergy_json_set_string(properties, "format-version",
                          bergy_text_format(arena, "%d", table->format_version));
    bergy_json_set_string(properties, "current-snapshot-id",
                          current ? bergy_text_format(arena, "%lld", (long long)current->id)
                                  : "none");
    return properties;
}

bergy_status bergy_sql_show_properties(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_name name;
    const char *key = NULL;
    parser->at += 2;
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    if (bergy_parser_accept(parser, "(")) {
        BERGY_TRY(bergy_settings_parse_key(&key, parser, err));
        BERGY_TRY(bergy_parser_expect(parser, ")", err));
    }
    BERGY_TRY(bergy_parser_expect_end(parser, err));

    bergy_relation relation;
    BERGY_TRY(bergy_relation_find(&relation, statement, name, true, err));
    const bergy_json *properties = shown_properties(statement->arena, &relation);
    bergy_strings keys =
        key ? (bergy_strings){&key, 1} : bergy_listing_keys(statement->arena, properties);
    bergy_values *listing = BERGY_LISTING(statement, "key", "value");
    for (size_t i = 0; i < keys.count; i++)
        BERGY_LISTING_ADD(listing, keys.items[i], bergy_json_get_string(properties, keys.items[i]));
    bergy_statement_return(statement, listing);
    return BERGY_OK;
}

static void print_clauses(bergy_buffer *sql, const bergy_json *all)
{
    bergy_json *properties = bergy_json_extend(sql->arena, all);
    if (bergy_json_get(all, "comment"))
        bergy_quote(sql, "\nCOMMENT %L", bergy_json_get_string(all, "comment"));
    if (bergy_json_get(all, "location"))
        bergy_quote(sql, "\nLOCATION %L", bergy_json_get_string(all, "location"));
    bergy_json_remove(properties, "comment");
    bergy_json_remove(properties, "location");
    bergy_strings keys = bergy_listing_keys(sql->arena, properties);
    for (size_t i = 0; i < keys.count; i++)
        bergy_quote(sql, "%s%L = %L%s", i == 0 ? "\nWITH PROPERTIES (" : ", ", keys.items[i],
                    bergy_json_get_string(properties, keys.items[i]),
                    i + 1 == keys.count ? ")" : "");
}

bergy_status bergy_sql_show_create_schema(bergy_statement *statement, bergy_error *err)
{
    bergy_name name;
    const bergy_object *schema;
    statement->parser->at += 3;
    BERGY_TRY(bergy_parser_name(&name, statement->parser, err));
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    BERGY_TRY(bergy_names_resolve(&schema, statement, name, BERGY_OBJECT_NAMESPACE, err));
    bergy_buffer sql = {.arena = statement->arena};
    bergy_quote(&sql, "CREATE SCHEMA %s", bergy_names_sql(statement, schema->name));
    print_clauses(&sql, schema->properties);
    bergy_values *listing = BERGY_LISTING(statement, "statement");
    BERGY_LISTING_ADD(listing, bergy_buffer_text(&sql));
    bergy_statement_return(statement, listing);
    return BERGY_OK;
}
