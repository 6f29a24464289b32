#include "sql/table/settings.h"

#include <string.h>

#include "format/column_properties.h"
#include "format/property_check.h"
#include "sql/table/type_syntax.h"
#include "storage/location.h"

bergy_settings bergy_settings_empty(bergy_arena *arena)
{
    return (bergy_settings){.properties = bergy_json_object(arena)};
}

/* `value` is NULL to remove it. `at` is the token that an error points to. */
static bergy_status put(bergy_settings *settings, const bergy_parser *parser, size_t at,
                        const char *key, const char *value, bergy_error *err)
{
    if (bergy_json_get(settings->properties, key)) {
        bergy_error_set(err, BERGY_INVALID, "property \"%s\" is given twice", key);
        return bergy_parser_locate(parser, at, err);
    }
    if (bergy_property_check(parser->arena, key, value, err))
        return bergy_parser_locate(parser, at, err);
    bergy_json_set_string(settings->properties, key, value);
    return BERGY_OK;
}

bergy_status bergy_settings_parse_key(const char **out, bergy_parser *parser, bergy_error *err)
{
    bergy_buffer key = {.arena = parser->arena};

    if (bergy_parser_token(parser, 0).kind == BERGY_TOKEN_STRING)
        return bergy_parser_string(out, parser, err);
    for (;;) {
        const char *word = NULL;
        BERGY_TRY(bergy_parser_identifier(&word, parser, err));
        bergy_buffer_print(&key, word);
        if (bergy_parser_accept(parser, "."))
            bergy_buffer_put(&key, '.');
        else if (bergy_parser_token(parser, 1).kind == BERGY_TOKEN_WORD &&
                 bergy_parser_accept(parser, "-"))
            bergy_buffer_put(&key, '-');
        else
            break;
    }
    *out = bergy_buffer_text(&key);
    return BERGY_OK;
}

static bergy_status parse_value(const char **out, bergy_parser *parser, bergy_error *err)
{
    if (bergy_parser_token(parser, 0).kind == BERGY_TOKEN_QUOTED)
        return bergy_syntax_text(out, parser, err);
    return bergy_parser_literal(out, parser, err);
}

bergy_status bergy_settings_parse_properties(bergy_settings *settings, bergy_parser *parser,
                                             bergy_error *err)
{
    BERGY_TRY(bergy_parser_expect(parser, "(", err));
    do {
        size_t at = parser->at;
        const char *key = NULL;
        const char *value = NULL;
        BERGY_TRY(bergy_settings_parse_key(&key, parser, err));
        bergy_parser_accept(parser, "=");
        BERGY_TRY(parse_value(&value, parser, err));
        BERGY_TRY(put(settings, parser, at, key, value, err));
    } while (bergy_parser_accept(parser, ","));
    return bergy_parser_expect(parser, ")", err);
}

bergy_status bergy_settings_parse_location(bergy_settings *settings, bergy_parser *parser,
                                           bergy_error *err)
{
    size_t at = parser->at;
    const char *text = NULL;

    if (settings->location)
        return bergy_parser_fail(parser, err, BERGY_INVALID, "the location is given twice");
    BERGY_TRY(bergy_syntax_text(&text, parser, err));
    if (bergy_location_resolve(&settings->location, parser->arena, text, err))
        return bergy_parser_locate(parser, at, err);
    return BERGY_OK;
}

/* ARRAY['a', 'b'], or DuckDB's ['a', 'b']. */
static bergy_status parse_strings(bergy_strings *out, bergy_parser *parser, bergy_error *err)
{
    *out = (bergy_strings){0};
    if (!bergy_parser_accept(parser, "ARRAY [") && !bergy_parser_accept(parser, "["))
        return bergy_parser_expected(parser, "ARRAY['...']", err);
    if (bergy_parser_accept(parser, "]"))
        return BERGY_OK;
    do {
        const char *text = NULL;
        BERGY_TRY(bergy_parser_string(&text, parser, err));
        BERGY_PUSH(parser->arena, out, text);
    } while (bergy_parser_accept(parser, ","));
    return bergy_parser_expect(parser, "]", err);
}

static bergy_status parse_terms(bergy_field_terms *out, bool *given, bergy_parser *parser,
                                bergy_term_parser *each, bergy_error *err)
{
    bergy_strings texts = {0};

    if (*given)
        return bergy_parser_fail(parser, err, BERGY_INVALID, "this is given twice");
    *given = true;
    size_t offset = bergy_parser_token(parser, 0).offset;
    if (!bergy_parser_accept(parser, "DEFAULT"))
        BERGY_TRY(parse_strings(&texts, parser, err));
    for (size_t i = 0; i < texts.count; i++) {
        if (bergy_terms_parse_text(out, parser->arena, texts.items[i], each, err)) {
            bergy_error_locate(err, parser->text, offset);
            return bergy_failure(err);
        }
    }
    for (size_t i = 0; i < out->count; i++) {
        out->items[i].column.text = parser->text;
        out->items[i].column.offset = offset;
    }
    return BERGY_OK;
}

static bergy_status parse_partitioning(bergy_settings *settings, bergy_parser *parser,
                                       bergy_error *err)
{
    return parse_terms(&settings->partitioning, &settings->has_partitioning, parser,
                       bergy_term_parse_partition, err);
}

static bergy_status parse_sorted_by(bergy_settings *settings, bergy_parser *parser,
                                    bergy_error *err)
{
    return parse_terms(&settings->order, &settings->has_order, parser, bergy_term_parse_sort, err);
}

static bergy_status parse_bloom_filters(bergy_settings *settings, bergy_parser *parser,
                                        bergy_error *err)
{
    size_t at = parser->at;
    bergy_strings columns;

    BERGY_TRY(parse_strings(&columns, parser, err));
    for (size_t i = 0; i < columns.count; i++) {
        const char *key = bergy_text_format(
            parser->arena, "write.parquet.bloom-filter-enabled.column.%s", columns.items[i]);
        BERGY_TRY(put(settings, parser, at, key, "true", err));
    }
    return BERGY_OK;
}

/* MAP(ARRAY['key', ...], ARRAY['value', ...]) */
static bergy_status parse_extra(bergy_settings *settings, bergy_parser *parser, bergy_error *err)
{
    size_t at = parser->at;
    bergy_strings keys;
    bergy_strings values;

    if (!bergy_parser_accept(parser, "MAP ("))
        return bergy_parser_expected(parser, "MAP(ARRAY['key'], ARRAY['value'])", err);
    BERGY_TRY(parse_strings(&keys, parser, err));
    BERGY_TRY(bergy_parser_expect(parser, ",", err));
    BERGY_TRY(parse_strings(&values, parser, err));
    if (keys.count != values.count)
        return bergy_parser_fail(parser, err, BERGY_INVALID, "the map has %zu keys and %zu values",
                                 keys.count, values.count);
    for (size_t i = 0; i < keys.count; i++)
        BERGY_TRY(put(settings, parser, at, keys.items[i], values.items[i], err));
    return bergy_parser_expect(parser, ")", err);
}

/* Each of Trino's options stands for an Iceberg property, or has a parser of its own. */
static const struct option {
    const char *name;
    const char *property;
    bergy_status (*parse)(bergy_settings *settings, bergy_parser *parser, bergy_error *err);
    bool is_keyword; /* Trino writes its value in upper case, and Iceberg in lower. */
} OPTIONS[] = {
    {"partitioning", .parse = parse_partitioning},
    {"sorted_by", .parse = parse_sorted_by},
    {"location", .parse = bergy_settings_parse_location},
    {"parquet_bloom_filter_columns", .parse = parse_bloom_filters},
    {"extra_properties", .parse = parse_extra},
    {"format", "write.format.default", .is_keyword = true},
    {"compression_codec", "write.parquet.compression-codec", .is_keyword = true},
    {"format_version", "format-version"},
    {"data_location", "write.data.path"},
    {"max_commit_retry", "commit.retry.num-retries"},
    {"max_previous_versions", "write.metadata.previous-versions-max"},
    {"delete_after_commit_enabled", "write.metadata.delete-after-commit.enabled"},
    {"object_store_layout_enabled", "write.object-storage.enabled"},
};

static bergy_status find_option(struct option *out, const char *name, bergy_error *err)
{
    const char *candidates[BERGY_COUNT(OPTIONS)];

    for (size_t i = 0; i < BERGY_COUNT(OPTIONS); i++) {
        *out = OPTIONS[i];
        candidates[i] = out->name;
        if (bergy_text_equal_folded(name, out->name))
            return BERGY_OK;
    }
    bergy_error_set(err, BERGY_INVALID, "there is no table option \"%s\"", name);
    return bergy_suggest(err, name, candidates, BERGY_COUNT(candidates));
}

static bergy_status parse_option(bergy_settings *settings, bergy_parser *parser, bergy_error *err)
{
    bool is_string = bergy_parser_token(parser, 0).kind == BERGY_TOKEN_STRING;
    size_t at = parser->at;
    struct option option = {0};
    const char *value = NULL;

    BERGY_TRY(bergy_settings_parse_key(&option.property, parser, err));
    if (!is_string && !strpbrk(option.property, ".-") && find_option(&option, option.property, err))
        return bergy_parser_locate(parser, at, err);
    BERGY_TRY(bergy_parser_expect(parser, "=", err));
    if (option.parse)
        return option.parse(settings, parser, err);
    if (!bergy_parser_accept(parser, "DEFAULT"))
        BERGY_TRY(parse_value(&value, parser, err));
    if (value && option.is_keyword)
        value = bergy_text_equal_folded(value, "none") ? "uncompressed"
                                                       : bergy_text_lower(parser->arena, value);
    return put(settings, parser, at, option.property, value, err);
}

bergy_status bergy_settings_parse_options(bergy_settings *settings, bergy_parser *parser,
                                          bergy_error *err)
{
    bool enclosed = bergy_parser_accept(parser, "(");

    do {
        BERGY_TRY(parse_option(settings, parser, err));
    } while (bergy_parser_accept(parser, ","));
    return enclosed ? bergy_parser_expect(parser, ")", err) : BERGY_OK;
}

bergy_status bergy_settings_check_columns(const bergy_settings *settings, bergy_arena *arena,
                                          const bergy_schema *schema, bergy_error *err)
{
    for (bergy_json_member property = {0}; bergy_json_next(&property, settings->properties);) {
        const char *column = bergy_column_property_target(property.key);
        if (!column || !bergy_json_as_string(property.value) ||
            bergy_column_property_field(schema->root, column))
            continue;
        bergy_strings names = {0};
        for (size_t i = 0; i < schema->root->field_count; i++)
            BERGY_PUSH(arena, &names, schema->root->fields[i].name);
        bergy_error_set(err, BERGY_INVALID, "property \"%s\": column \"%s\" does not exist",
                        property.key, column);
        return bergy_suggest(err, column, names.items, names.count);
    }
    return BERGY_OK;
}
