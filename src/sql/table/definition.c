#include "sql/table/definition.h"

#include "format/column_properties.h"
#include "sql/access/rule.h"
#include "sql/create.h"
#include "sql/names.h"
#include "sql/refs/switch.h"
#include "sql/table/type_syntax.h"

static bergy_status parse_like(const bergy_metadata **out, bergy_draft *draft,
                               bergy_statement *statement, bergy_error *err)
{
    bergy_name name;
    bergy_name exact;

    BERGY_TRY(bergy_parser_name(&name, statement->parser, err));
    statement = bergy_rule_needing(statement, BERGY_MAY_SEE);
    BERGY_TRY(bergy_switch_for_reading(&statement, &name, statement, err));
    BERGY_TRY(bergy_names_table(&exact, out, statement, name, err));
    const bergy_type *root = (*out)->schema->root;
    for (size_t i = 0; i < root->field_count; i++)
        BERGY_PUSH(statement->arena, &draft->columns, root->fields[i]);
    return BERGY_OK;
}

/* These hold field ids or locations, which are true of one table only. */
static bool is_own_property(const char *key)
{
    return bergy_text_equal(key, BERGY_NAME_MAPPING_PROPERTY) ||
           (bergy_text_starts_with(key, "write.") && bergy_text_ends_with(key, ".path"));
}

/* Take from `model` whatever the statement has not said itself. */
static bergy_status inherit(bergy_settings *settings, bergy_arena *arena,
                            const bergy_metadata *model, bergy_error *err)
{
    bergy_buffer spec = {.arena = arena};
    bergy_buffer order = {.arena = arena};

    for (bergy_json_member property = {0}; bergy_json_next(&property, model->properties);) {
        if (!is_own_property(property.key) && !bergy_json_get(settings->properties, property.key))
            bergy_json_set(settings->properties, property.key, property.value);
    }
    if (!bergy_json_get(settings->properties, "format-version"))
        bergy_json_set_string(settings->properties, "format-version",
                              bergy_text_format(arena, "%d", model->format_version));
    bergy_terms_print_spec(&spec, model->schema, model->spec);
    if (!settings->has_partitioning && spec.size > 0)
        BERGY_TRY(bergy_terms_parse_text(&settings->partitioning, arena, bergy_buffer_text(&spec),
                                         bergy_term_parse_partition, err));
    bergy_terms_print_sort_order(&order, model->schema, model->sort_order);
    if (!settings->has_order && order.size > 0)
        BERGY_TRY(bergy_terms_parse_text(&settings->order, arena, bergy_buffer_text(&order),
                                         bergy_term_parse_sort, err));
    return BERGY_OK;
}

static bergy_status parse_key(bergy_draft *draft, bergy_parser *parser, bergy_error *err)
{
    if (draft->key.count > 0)
        return bergy_parser_fail(parser, err, BERGY_INVALID, "the primary key is given twice");
    BERGY_TRY(bergy_parser_expect(parser, "(", err));
    do {
        bergy_field_term term = {0};
        BERGY_TRY(bergy_parser_name(&term.column, parser, err));
        BERGY_PUSH(parser->arena, &draft->key, term);
    } while (bergy_parser_accept(parser, ","));
    BERGY_TRY(bergy_parser_expect(parser, ")", err));
    if (!bergy_parser_accept(parser, "NOT ENFORCED"))
        return bergy_parser_expected(parser, "NOT ENFORCED, since keys are not kept unique", err);
    return BERGY_OK;
}

/* `*model` is set by LIKE ... INCLUDING PROPERTIES. */
static bergy_status parse_element(bergy_draft *draft, const bergy_metadata **model,
                                  bergy_statement *statement, bergy_error *err)
{
    static const char *const REFUSED[] = {"CONSTRAINT", "FOREIGN KEY", "UNIQUE (", "CHECK ("};
    bergy_parser *parser = statement->parser;
    const char *name = NULL;
    bergy_field field;

    for (size_t i = 0; i < BERGY_COUNT(REFUSED); i++) {
        if (bergy_parser_peek(parser, REFUSED[i]))
            return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                     "the only constraints supported are NOT NULL and "
                                     "PRIMARY KEY (...) NOT ENFORCED");
    }
    if (bergy_parser_accept(parser, "PRIMARY KEY"))
        return parse_key(draft, parser, err);
    if (bergy_parser_accept(parser, "LIKE")) {
        const bergy_metadata *source = NULL;
        BERGY_TRY(parse_like(&source, draft, statement, err));
        if (bergy_parser_accept(parser, "INCLUDING PROPERTIES"))
            *model = source;
        else
            bergy_parser_accept(parser, "EXCLUDING PROPERTIES");
        return BERGY_OK;
    }
    BERGY_TRY(bergy_parser_identifier(&name, parser, err));
    bool untyped = bergy_parser_peek(parser, ",") || bergy_parser_peek(parser, ")");
    if (draft->aliases.count > 0 || (untyped && draft->columns.count == 0)) {
        if (!untyped)
            return bergy_parser_fail(parser, err, BERGY_INVALID, "column \"%s\" has no type",
                                     draft->aliases.items[0]);
        BERGY_PUSH(parser->arena, &draft->aliases, name);
        return BERGY_OK;
    }
    BERGY_TRY(bergy_syntax_column(&field, parser, name, err));
    BERGY_PUSH(parser->arena, &draft->columns, field);
    return BERGY_OK;
}

static bergy_status claim(bool *given, const bergy_parser *parser, const char *what,
                          bergy_error *err)
{
    if (*given)
        return bergy_parser_fail(parser, err, BERGY_INVALID, "the %s is given twice", what);
    *given = true;
    return BERGY_OK;
}

/* Hive's spelling declares a column here: PARTITIONED BY (region STRING). */
static bergy_status parse_partition(bergy_field_term *out, bergy_parser *parser, bergy_error *err)
{
    BERGY_TRY(bergy_term_parse_partition(out, parser, err));
    if (out->transform.kind == BERGY_TRANSFORM_IDENTITY && out->column.count == 1 &&
        bergy_parser_token(parser, 0).kind == BERGY_TOKEN_WORD)
        return bergy_syntax_type(&out->type, parser, err);
    return BERGY_OK;
}

static bergy_status parse_partitioned_by(bergy_draft *draft, bergy_parser *parser, bergy_error *err)
{
    bergy_field_terms *terms = &draft->settings.partitioning;

    BERGY_TRY(claim(&draft->settings.has_partitioning, parser, "partitioning", err));
    if (!bergy_parser_peek(parser, "("))
        return bergy_parser_expected(parser, "\"(\"", err);
    BERGY_TRY(bergy_terms_parse(terms, parser, parse_partition, err));
    for (size_t i = 0; i < terms->count; i++) {
        bergy_field column = {.name = terms->items[i].column.parts[0],
                              .type = terms->items[i].type};
        if (column.type)
            BERGY_PUSH(parser->arena, &draft->columns, column);
    }
    return BERGY_OK;
}

static bergy_status parse_sorted_by(bergy_draft *draft, bergy_parser *parser, bergy_error *err)
{
    BERGY_TRY(claim(&draft->settings.has_order, parser, "sort order", err));
    return bergy_terms_parse(&draft->settings.order, parser, bergy_term_parse_sort, err);
}

static bergy_status parse_using(bergy_parser *parser, bergy_error *err)
{
    if (!bergy_parser_accept(parser, "iceberg"))
        return bergy_parser_expected(parser, "iceberg, the only kind of table supported", err);
    return BERGY_OK;
}

static bergy_status parse_comment(bergy_draft *draft, bergy_parser *parser, bergy_error *err)
{
    const char *text = NULL;

    if (bergy_json_get(draft->settings.properties, "comment"))
        return bergy_parser_fail(parser, err, BERGY_INVALID, "the comment is given twice");
    BERGY_TRY(bergy_syntax_text(&text, parser, err));
    bergy_json_set_string(draft->settings.properties, "comment", text);
    return BERGY_OK;
}

static bergy_status parse_clauses(bergy_draft *draft, bergy_parser *parser, bergy_error *err)
{
    for (;;) {
        if (bergy_parser_accept(parser, "USING"))
            BERGY_TRY(parse_using(parser, err));
        else if (bergy_parser_accept(parser, "PARTITIONED BY"))
            BERGY_TRY(parse_partitioned_by(draft, parser, err));
        else if (bergy_parser_accept(parser, "SORTED BY"))
            BERGY_TRY(parse_sorted_by(draft, parser, err));
        else if (bergy_parser_accept(parser, "COMMENT"))
            BERGY_TRY(parse_comment(draft, parser, err));
        else if (bergy_parser_accept(parser, "LOCATION"))
            BERGY_TRY(bergy_settings_parse_location(&draft->settings, parser, err));
        else if (bergy_parser_accept(parser, "TBLPROPERTIES"))
            BERGY_TRY(bergy_settings_parse_properties(&draft->settings, parser, err));
        else if (bergy_parser_peek(parser, "WITH (") && bergy_parser_accept(parser, "WITH"))
            BERGY_TRY(bergy_settings_parse_options(&draft->settings, parser, err));
        else if (bergy_parser_peek(parser, "CLUSTERED BY"))
            return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                     "CLUSTERED BY is not supported; use "
                                     "PARTITIONED BY (bucket(16, column))");
        else
            return BERGY_OK;
    }
}

bergy_status bergy_draft_parse(bergy_draft *out, bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    const bergy_metadata *model = NULL;

    *out = (bergy_draft){.settings = bergy_settings_empty(statement->arena)};
    if (bergy_parser_accept(parser, "LIKE")) {
        BERGY_TRY(parse_like(&model, out, statement, err));
    } else if (!bergy_parser_at_query(parser) && bergy_parser_accept(parser, "(")) {
        do {
            BERGY_TRY(parse_element(out, &model, statement, err));
        } while (bergy_parser_accept(parser, ","));
        BERGY_TRY(bergy_parser_expect(parser, ")", err));
    }
    BERGY_TRY(parse_clauses(out, parser, err));
    return model ? inherit(&out->settings, statement->arena, model, err) : BERGY_OK;
}

static bergy_status define_schema(const bergy_schema **out, bergy_arena *arena,
                                  const bergy_draft *draft, bergy_error *err)
{
    bergy_field *columns = BERGY_NEW_ARRAY(arena, bergy_field, draft->columns.count);
    int32_t *ids = BERGY_NEW_ARRAY(arena, int32_t, draft->key.count);
    bergy_schema *schema = BERGY_NEW(arena, bergy_schema);
    const bergy_schema *plain = NULL;

    /* As in SQL, a column of the key is NOT NULL without saying so. */
    for (size_t i = 0; i < draft->columns.count; i++) {
        columns[i] = draft->columns.items[i];
        for (size_t k = 0; k < draft->key.count; k++)
            columns[i].required |=
                bergy_text_equal_folded(draft->key.items[k].column.parts[0], columns[i].name);
    }
    const bergy_type *root =
        bergy_type_nested(arena, BERGY_TYPE_STRUCT, columns, draft->columns.count);
    BERGY_TRY(bergy_create_schema(&plain, arena, root, err));
    *schema = (bergy_schema){.root = plain->root, .identifier_ids = ids};
    for (size_t i = 0; i < draft->key.count; i++) {
        const bergy_field *field = NULL;
        BERGY_TRY(bergy_syntax_resolve(&field, schema, draft->key.items[i].column, err));
        if (!bergy_schema_is_identifier(schema, field->id))
            ids[schema->identifier_count++] = field->id;
    }
    *out = schema;
    return BERGY_OK;
}

bergy_status bergy_draft_define(bergy_table_definition *out, bergy_arena *arena,
                                const bergy_draft *draft, bergy_error *err)
{
    const bergy_settings *settings = &draft->settings;
    bergy_json *properties = bergy_json_object(arena);
    bergy_spec_update spec;

    for (bergy_json_member property = {0}; bergy_json_next(&property, settings->properties);) {
        if (bergy_json_kind_of(property.value) != BERGY_JSON_NULL)
            bergy_json_set(properties, property.key, property.value);
    }
    *out = (bergy_table_definition){.location = settings->location, .properties = properties};
    BERGY_TRY(define_schema(&out->schema, arena, draft, err));
    BERGY_TRY(bergy_settings_check_columns(settings, arena, out->schema, err));
    BERGY_TRY(bergy_terms_to_spec(&spec, arena, out->schema, &settings->partitioning, err));
    out->spec = bergy_spec_update_spec(&spec);
    return bergy_terms_to_sort_order(&out->sort_order, arena, out->schema, &settings->order, err);
}
