/* Where a table's new files go. */
#ifndef BERGY_TABLE_LAYOUT_H
#define BERGY_TABLE_LAYOUT_H

#include "format/metadata.h"

/**
 * Such as "region=a%2Fb/ts_day=2024-01-31", escaped as in a URL's query; "" for a spec with no
 * fields. `partition_type` is from bergy_partition_type_of().
 */
const char *bergy_layout_partition_path(bergy_arena *arena, const bergy_spec *spec,
                                        const bergy_type *partition_type,
                                        const bergy_value *partition);

/** The location of a data or delete file called `name`. Overlong folder names are cut short. */
const char *bergy_layout_data_file(bergy_arena *arena, const bergy_metadata *metadata,
                                   const char *partition_path, const char *name);

/** `name` under `write.metadata.path`, or else in `metadata` under the table's location. */
const char *bergy_layout_metadata_path(bergy_arena *arena, const bergy_metadata *metadata,
                                       const char *name);

/**
 * A fresh "00001-UUID.metadata.json" there, numbered after `previous` (a location, or NULL) and
 * named for `write.metadata.compression-codec`.
 */
bergy_status bergy_layout_metadata_file(const char **out, bergy_arena *arena,
                                        const bergy_metadata *metadata, const char *previous,
                                        bergy_error *err);
/** The same for a view, from its location and properties (an object of strings, or NULL). */
bergy_status bergy_layout_view_file(const char **out, bergy_arena *arena, const char *location,
                                    const bergy_json *properties, const char *previous,
                                    bergy_error *err);

#endif
