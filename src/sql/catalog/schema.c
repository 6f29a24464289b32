/* CREATE, ALTER, COMMENT ON and DROP SCHEMA, and USE. A schema is a namespace of the catalog. */
#include "sql/catalog/information_schema.h"
#include "sql/catalog/listing.h"
#include "sql/catalog/statements.h"
#include "sql/names.h"
#include "sql/refs/statements.h"
#include "sql/table/settings.h"
#include "sql/table/type_syntax.h"
#include "storage/location.h"

static void report(bergy_statement *statement, bergy_name name, const char *outcome)
{
    bergy_statement_report(statement, "schema %s %s", bergy_name_text(statement->arena, name),
                           outcome);
}

/* A location is stored absolute, so that it means one place whatever the working folder. */
static bergy_status parse_value(bergy_json *properties, bergy_parser *parser, const char *key,
                                bergy_error *err)
{
    size_t start = parser->at;
    const char *value;
    if (bergy_json_get(properties, key))
        return bergy_parser_fail(parser, err, BERGY_INVALID, "\"%s\" is given twice", key);
    if (bergy_parser_token(parser, 0).kind == BERGY_TOKEN_QUOTED)
        BERGY_TRY(bergy_syntax_text(&value, parser, err));
    else
        BERGY_TRY(bergy_parser_literal(&value, parser, err));
    if (bergy_text_equal(key, "location") &&
        bergy_location_resolve(&value, parser->arena, value, err) != BERGY_OK)
        return bergy_parser_locate(parser, start, err);
    bergy_json_set_string(properties, key, value);
    return BERGY_OK;
}

/* Trino's names of properties are in any case, and `location` must not be missed for that. */
static bergy_status parse_key(const char **out, bergy_parser *parser, bergy_error *err)
{
    BERGY_TRY(bergy_settings_parse_key(out, parser, err));
    if (bergy_text_equal_folded(*out, "location") || bergy_text_equal_folded(*out, "comment"))
        *out = bergy_text_lower(parser->arena, *out);
    return BERGY_OK;
}

/* `key = value, ...`, or only keys to remove. Parentheses are optional. */
static bergy_status parse_properties(bergy_json *properties, bergy_parser *parser, bool removes,
                                     bergy_error *err)
{
    bool is_enclosed = bergy_parser_accept(parser, "(");
    do {
        const char *key;
        BERGY_TRY(parse_key(&key, parser, err));
        if (!removes)
            bergy_parser_accept(parser, "=");
        if (removes || bergy_parser_accept(parser, "DEFAULT"))
            bergy_json_set(properties, key, NULL);
        else
            BERGY_TRY(parse_value(properties, parser, key, err));
    } while (bergy_parser_accept(parser, ","));
    return is_enclosed ? bergy_parser_expect(parser, ")", err) : BERGY_OK;
}

static bool accept_properties(bergy_parser *parser)
{
    return bergy_parser_accept(parser, "PROPERTIES") || bergy_parser_accept(parser, "DBPROPERTIES");
}

static bergy_status refuse_clause(const bergy_parser *parser, const char *expected,
                                  bergy_error *err)
{
    if (bergy_parser_peek(parser, "AUTHORIZATION") || bergy_parser_peek(parser, "OWNER"))
        return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                 "AUTHORIZATION and OWNER are not supported; use GRANT OWNERSHIP");
    return bergy_parser_expected(parser, expected, err);
}

static bergy_status parse_create_clause(bergy_json *properties, bergy_parser *parser,
                                        bergy_error *err)
{
    if (bergy_parser_accept(parser, "COMMENT"))
        return parse_value(properties, parser, "comment", err);
    if (bergy_parser_accept(parser, "LOCATION"))
        return parse_value(properties, parser, "location", err);
    if (!bergy_parser_accept(parser, "WITH"))
        return refuse_clause(parser, "COMMENT, LOCATION, WITH or the end of the statement", err);
    accept_properties(parser);
    return parse_properties(properties, parser, false, err);
}

/* Queries could not tell a top-level schema of such a name from what the name stands for. */
static bergy_status check_not_reserved(const bergy_statement *statement, bergy_name exact,
                                       bergy_error *err)
{
    if (exact.count == 1 && (bergy_names_in_catalog(statement, exact).count == 0 ||
                             bergy_text_equal_folded(exact.parts[0], BERGY_INFORMATION_SCHEMA)))
        return bergy_fail(err, BERGY_INVALID, "the name \"%s\" is reserved", exact.parts[0]);
    return BERGY_OK;
}

bergy_status bergy_sql_create_schema(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_json *properties = bergy_json_object(statement->arena);
    bergy_name name;
    parser->at += 2;
    bool may_exist = bergy_parser_accept(parser, "IF NOT EXISTS");
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    while (!bergy_parser_at_end(parser))
        BERGY_TRY(parse_create_clause(properties, parser, err));

    const bergy_object *existing = NULL;
    bergy_name exact;
    BERGY_TRY(bergy_names_new(&exact, may_exist ? &existing : NULL, statement, name,
                              BERGY_OBJECT_NAMESPACE, err));
    report(statement, exact, existing ? "already exists" : "created");
    if (existing)
        return BERGY_OK;
    BERGY_TRY(check_not_reserved(statement, exact, err));
    if (may_exist)
        return bergy_txn_ensure_namespace(statement->txn, exact, properties, err);
    return bergy_txn_create_namespace(statement->txn, exact, properties, err);
}

/* Parse `[IF EXISTS] name`, and look it up. `*out` is NULL only with IF EXISTS. */
static bergy_status take_schema(const bergy_object **out, bergy_statement *statement,
                                bergy_error *err)
{
    bergy_name name;
    bool may_be_missing = bergy_parser_accept(statement->parser, "IF EXISTS");
    BERGY_TRY(bergy_parser_name(&name, statement->parser, err));
    if (!may_be_missing)
        return bergy_names_resolve(out, statement, name, BERGY_OBJECT_NAMESPACE, err);
    BERGY_TRY(bergy_names_find(out, statement, name, BERGY_OBJECT_NAMESPACE, err));
    if (!*out)
        report(statement, name, "does not exist");
    return BERGY_OK;
}

static bergy_status change_schema(bergy_statement *statement, const bergy_object *schema,
                                  const bergy_json *changes, bergy_error *err)
{
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    if (!schema)
        return BERGY_OK;
    report(statement, schema->name, "altered");
    return bergy_txn_change_namespace(statement->txn, schema->name, changes, err);
}

static bergy_status rename_schema(bergy_statement *statement, const bergy_object *schema,
                                  bergy_error *err)
{
    bergy_name name;
    bergy_name exact;
    BERGY_TRY(bergy_parser_name(&name, statement->parser, err));
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    if (!schema)
        return BERGY_OK;
    BERGY_TRY(bergy_names_renamed(&exact, statement, schema, name, err));
    BERGY_TRY(check_not_reserved(statement, exact, err));
    bergy_statement_report(statement, "schema %s renamed to %s",
                           bergy_name_text(statement->arena, schema->name),
                           bergy_name_text(statement->arena, exact));
    return bergy_txn_rename(statement->txn, schema->name, exact, BERGY_OBJECT_NAMESPACE, err);
}

static bergy_status parse_alter_clause(bergy_json *changes, bergy_parser *parser, bergy_error *err)
{
    bool removes = bergy_parser_accept(parser, "UNSET");
    if (!removes && !bergy_parser_accept(parser, "SET"))
        return refuse_clause(parser, "SET, UNSET or RENAME TO", err);
    if (!removes && bergy_parser_accept(parser, "LOCATION"))
        return parse_value(changes, parser, "location", err);
    if (!accept_properties(parser))
        return refuse_clause(parser, removes ? "PROPERTIES" : "PROPERTIES or LOCATION", err);
    if (removes)
        bergy_parser_accept(parser, "IF EXISTS");
    return parse_properties(changes, parser, removes, err);
}

bergy_status bergy_sql_alter_schema(bergy_statement *statement, bergy_error *err)
{
    bergy_json *changes = bergy_json_object(statement->arena);
    const bergy_object *schema;
    statement->parser->at += 2;
    BERGY_TRY(take_schema(&schema, statement, err));
    if (bergy_parser_accept(statement->parser, "RENAME TO"))
        return rename_schema(statement, schema, err);
    BERGY_TRY(parse_alter_clause(changes, statement->parser, err));
    return change_schema(statement, schema, changes, err);
}

bergy_status bergy_sql_comment_on_schema(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_json *changes = bergy_json_object(statement->arena);
    const bergy_object *schema;
    const char *comment = NULL;
    parser->at += 3;
    BERGY_TRY(take_schema(&schema, statement, err));
    BERGY_TRY(bergy_parser_expect(parser, "IS", err));
    if (!bergy_parser_accept(parser, "NULL"))
        BERGY_TRY(bergy_syntax_text(&comment, parser, err));
    bergy_json_set_string(changes, "comment", comment);
    return change_schema(statement, schema, changes, err);
}

/* Backwards, so that a namespace goes after those in it. */
static bergy_status drop_contents(bergy_txn *txn, bergy_name schema, bergy_object_kind kinds,
                                  bergy_error *err)
{
    bergy_objects inside;
    BERGY_TRY(bergy_txn_list_all(&inside, txn, schema, kinds, err));
    for (size_t i = inside.count; i-- > 0;)
        BERGY_TRY(bergy_txn_drop(txn, inside.items[i]->name, inside.items[i]->kind, err));
    return BERGY_OK;
}

bergy_status bergy_sql_drop_schema(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    const bergy_object *schema;
    parser->at += 2;
    BERGY_TRY(take_schema(&schema, statement, err));
    bool cascades =
        !bergy_parser_accept(parser, "RESTRICT") && bergy_parser_accept(parser, "CASCADE");
    BERGY_TRY(bergy_parser_expect_end(parser, err));
    if (!schema)
        return BERGY_OK;
    if (cascades) {
        BERGY_TRY(drop_contents(statement->txn, schema->name, BERGY_OBJECT_MEMBER, err));
        BERGY_TRY(drop_contents(statement->txn, schema->name, BERGY_OBJECT_NAMESPACE, err));
    }
    report(statement, schema->name, "dropped");
    bergy_status status = bergy_txn_drop(statement->txn, schema->name, BERGY_OBJECT_NAMESPACE, err);
    if (status == BERGY_NOT_EMPTY)
        return bergy_fail(err, status, "%s; CASCADE drops all that is in it", err->message);
    return status;
}

bergy_status bergy_sql_use(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_name name;
    if (bergy_sql_controls_refs(parser))
        return bergy_sql_use_reference(statement, err);
    parser->at++;
    bool is_catalog = bergy_listing_accept(parser, "CATALOG");
    if (!is_catalog)
        bergy_listing_accept_schema(parser);
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    BERGY_TRY(bergy_parser_expect_end(parser, err));

    bergy_name default_name = BERGY_NAME(BERGY_DEFAULT_NAMESPACE);
    if (bergy_names_in_catalog(statement, name).count == 0)
        name = default_name;
    else if (is_catalog)
        return bergy_fail(err, BERGY_NOT_FOUND, "there is no catalog \"%s\", only \"%s\"",
                          bergy_name_text(statement->arena, name),
                          bergy_catalog_name(statement->catalog));
    const bergy_object *schema;
    BERGY_TRY(bergy_names_resolve(&schema, statement, name, BERGY_OBJECT_NAMESPACE, err));
    bergy_session_use(statement->session, schema->name);
    report(statement, schema->name, "in use");
    return BERGY_OK;
}
