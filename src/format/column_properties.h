/* The table properties that name columns: the name mapping, and settings for one column. */
#ifndef BERGY_FORMAT_COLUMN_PROPERTIES_H
#define BERGY_FORMAT_COLUMN_PROPERTIES_H

#include "format/change.h"
#include "format/metadata.h"

#define BERGY_NAME_MAPPING_PROPERTY "schema.name-mapping.default"

/** Add the updates that keep them true once `schema` follows the current schema of `base`. */
bergy_status bergy_column_properties_follow(bergy_change *change, bergy_arena *arena,
                                            const bergy_metadata *base, const bergy_schema *schema,
                                            bergy_error *err);

/** The name of the column that a property such as "write.metadata.metrics.column.id" is about. */
const char *bergy_column_property_target(const char *key);
/** The field of `type` whose names, joined by dots, are exactly `name`; or NULL. */
const bergy_field *bergy_column_property_field(const bergy_type *type, const char *name);

#endif
