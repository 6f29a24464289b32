#include "format/property_check.h"
#include "sql/table/clause.h"
#include "sql/table/settings.h"
#include "sql/table/type_syntax.h"

static bergy_status change_version(bergy_change *change, const bergy_metadata *base,
                                   const bergy_json *properties, bergy_error *err)
{
    int64_t version = 0;

    BERGY_TRY(
        bergy_property_int(&version, properties, "format-version", base->format_version, 1, err));
    if (version != base->format_version)
        bergy_json_set_int(bergy_change_update(change, "upgrade-format-version"), "format-version",
                           version);
    return BERGY_OK;
}

static void change_properties(bergy_change *change, bergy_arena *arena, const bergy_metadata *base,
                              const bergy_json *properties)
{
    bergy_json *updates = bergy_json_object(arena);
    bergy_json *removals = bergy_json_array(arena);

    for (bergy_json_member property = {0}; bergy_json_next(&property, properties);) {
        if (bergy_property_is_reserved(property.key))
            continue;
        if (bergy_json_kind_of(property.value) != BERGY_JSON_NULL)
            bergy_json_set(updates, property.key, property.value);
        else if (bergy_json_get(base->properties, property.key))
            bergy_json_push_string(removals, property.key);
    }
    if (bergy_json_size(updates) > 0)
        bergy_json_set(bergy_change_update(change, "set-properties"), "updates", updates);
    if (bergy_json_size(removals) > 0)
        bergy_json_set(bergy_change_update(change, "remove-properties"), "removals", removals);
}

static bergy_status change_spec(bergy_change *change, bergy_arena *arena,
                                const bergy_metadata *base, const bergy_field_terms *terms,
                                bergy_error *err)
{
    bergy_spec_update update = bergy_spec_update_begin(arena, base);
    bergy_spec_update wanted;

    BERGY_TRY(bergy_terms_to_spec(&wanted, arena, base->schema, terms, err));
    BERGY_TRY(bergy_spec_update_assign(&update, &wanted, err));
    bergy_spec_update_finish(change, &update);
    return BERGY_OK;
}

static bergy_status change_order(bergy_change *change, bergy_arena *arena,
                                 const bergy_metadata *base, const bergy_field_terms *terms,
                                 bergy_error *err)
{
    const bergy_sort_order *order = NULL;

    BERGY_TRY(bergy_terms_to_sort_order(&order, arena, base->schema, terms, err));
    if (bergy_sort_order_same(order, base->sort_order))
        return BERGY_OK;
    bergy_change_require_definition(change, base);
    bergy_json_set(bergy_change_update(change, "add-sort-order"), "sort-order",
                   bergy_sort_order_to_json(arena, order));
    bergy_json_set_int(bergy_change_update(change, "set-default-sort-order"), "sort-order-id", -1);
    return BERGY_OK;
}

static bergy_status change_settings(bergy_change *change, bergy_arena *arena,
                                    const bergy_metadata *base, const bergy_settings *settings,
                                    bergy_error *err)
{
    BERGY_TRY(bergy_settings_check_columns(settings, arena, base->schema, err));
    BERGY_TRY(change_version(change, base, settings->properties, err));
    change_properties(change, arena, base, settings->properties);
    if (settings->location)
        bergy_json_set_string(bergy_change_update(change, "set-location"), "location",
                              settings->location);
    if (settings->has_partitioning)
        BERGY_TRY(change_spec(change, arena, base, &settings->partitioning, err));
    if (settings->has_order)
        BERGY_TRY(change_order(change, arena, base, &settings->order, err));
    return BERGY_OK;
}

bergy_status bergy_clause_write(bergy_change *change, bergy_parser *parser,
                                const bergy_metadata *base, bergy_error *err)
{
    bergy_settings settings = bergy_settings_empty(parser->arena);
    bool distributed = bergy_parser_accept(parser, "DISTRIBUTED BY PARTITION");
    bool local = bergy_parser_accept(parser, "LOCALLY ORDERED BY");
    const char *mode = NULL;

    if (local || bergy_parser_accept(parser, "ORDERED BY")) {
        BERGY_TRY(bergy_terms_parse(&settings.order, parser, bergy_term_parse_sort, err));
        mode = local ? NULL : "range";
    } else if (bergy_parser_accept(parser, "UNORDERED")) {
        mode = "none";
    } else if (!distributed) {
        return bergy_parser_expected(parser, "ORDERED BY, UNORDERED or DISTRIBUTED BY PARTITION",
                                     err);
    }
    if (distributed || bergy_parser_accept(parser, "DISTRIBUTED BY PARTITION"))
        mode = "hash";
    if (mode)
        bergy_json_set_string(settings.properties, "write.distribution-mode", mode);
    settings.has_order = true;
    return change_settings(change, parser->arena, base, &settings, err);
}

bergy_status bergy_clause_set_properties(bergy_change *change, bergy_parser *parser,
                                         const bergy_metadata *base, bergy_error *err)
{
    bergy_settings settings = bergy_settings_empty(parser->arena);

    BERGY_TRY(bergy_settings_parse_properties(&settings, parser, err));
    return change_settings(change, parser->arena, base, &settings, err);
}

bergy_status bergy_clause_set_options(bergy_change *change, bergy_parser *parser,
                                      const bergy_metadata *base, bergy_error *err)
{
    bergy_settings settings = bergy_settings_empty(parser->arena);

    BERGY_TRY(bergy_settings_parse_options(&settings, parser, err));
    return change_settings(change, parser->arena, base, &settings, err);
}

bergy_status bergy_clause_set_location(bergy_change *change, bergy_parser *parser,
                                       const bergy_metadata *base, bergy_error *err)
{
    bergy_settings settings = bergy_settings_empty(parser->arena);

    BERGY_TRY(bergy_settings_parse_location(&settings, parser, err));
    return change_settings(change, parser->arena, base, &settings, err);
}

static bergy_status check_is_set(bergy_arena *arena, const bergy_metadata *base, const char *key,
                                 bergy_error *err)
{
    bergy_strings keys = {0};

    if (bergy_json_get(base->properties, key))
        return BERGY_OK;
    for (bergy_json_member property = {0}; bergy_json_next(&property, base->properties);)
        BERGY_PUSH(arena, &keys, property.key);
    bergy_error_set(err, BERGY_NOT_FOUND, "property \"%s\" is not set", key);
    return bergy_suggest(err, key, keys.items, keys.count);
}

bergy_status bergy_clause_unset_properties(bergy_change *change, bergy_parser *parser,
                                           const bergy_metadata *base, bergy_error *err)
{
    bool if_exists = bergy_parser_accept(parser, "IF EXISTS");
    bergy_json *properties = bergy_json_object(parser->arena);

    BERGY_TRY(bergy_parser_expect(parser, "(", err));
    do {
        size_t at = parser->at;
        const char *key = NULL;
        BERGY_TRY(bergy_settings_parse_key(&key, parser, err));
        if (bergy_property_check(parser->arena, key, NULL, err) ||
            (!if_exists && check_is_set(parser->arena, base, key, err)))
            return bergy_parser_locate(parser, at, err);
        bergy_json_set(properties, key, NULL);
    } while (bergy_parser_accept(parser, ","));
    change_properties(change, parser->arena, base, properties);
    return bergy_parser_expect(parser, ")", err);
}

bergy_status bergy_clause_comment_on_table(bergy_change *change, bergy_parser *parser,
                                           const bergy_metadata *base, bergy_error *err)
{
    bergy_json *properties = bergy_json_object(parser->arena);
    const char *text = NULL;

    BERGY_TRY(bergy_parser_expect(parser, "IS", err));
    if (!bergy_parser_accept(parser, "NULL"))
        BERGY_TRY(bergy_syntax_text(&text, parser, err));
    bergy_json_set_string(properties, "comment", text);
    change_properties(change, parser->arena, base, properties);
    return BERGY_OK;
}
