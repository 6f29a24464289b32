/* What a statement says of a table besides its columns, in Spark's spelling or in Trino's. */
#ifndef BERGY_SQL_TABLE_SETTINGS_H
#define BERGY_SQL_TABLE_SETTINGS_H

#include "sql/table/term.h"

typedef struct bergy_settings {
    bergy_json *properties; /* Iceberg's. A null removes one. May hold "format-version". */
    const char *location;   /* Resolved; or NULL. */
    bool has_partitioning;
    bergy_field_terms partitioning;
    bool has_order;
    bergy_field_terms order;
} bergy_settings;

bergy_settings bergy_settings_empty(bergy_arena *arena);

/** A property's key: a string, or a bare name such as write.format.default. */
bergy_status bergy_settings_parse_key(const char **out, bergy_parser *parser, bergy_error *err);

/** What follows TBLPROPERTIES: `('key' = 'value', ...)`. */
bergy_status bergy_settings_parse_properties(bergy_settings *settings, bergy_parser *parser,
                                             bergy_error *err);

/**
 * What follows WITH or SET PROPERTIES: `name = value, ...`, which may stand in parentheses. A name
 * is one of Trino's; a string, or a name with a dot or a hyphen, is an Iceberg property.
 */
bergy_status bergy_settings_parse_options(bergy_settings *settings, bergy_parser *parser,
                                          bergy_error *err);

/** The string after LOCATION. */
bergy_status bergy_settings_parse_location(bergy_settings *settings, bergy_parser *parser,
                                           bergy_error *err);

/** Refuse a property that is about a column that `schema` lacks. */
bergy_status bergy_settings_check_columns(const bergy_settings *settings, bergy_arena *arena,
                                          const bergy_schema *schema, bergy_error *err);

#endif
