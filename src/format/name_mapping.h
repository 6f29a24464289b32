/* Field ids for data files that were written without them. */
#ifndef BERGY_FORMAT_NAME_MAPPING_H
#define BERGY_FORMAT_NAME_MAPPING_H

#include "format/data_file.h"

/** One level of a mapping: an array of the specification's field mappings. */
typedef bergy_json bergy_name_mapping;

/** From the text of the table's property. NULL gives NULL. */
bergy_status bergy_name_mapping_parse(const bergy_name_mapping **out, bergy_arena *arena,
                                      const char *text, bergy_error *err);
/** From a table's properties. `*out` is NULL if they have none. */
bergy_status bergy_name_mapping_of(const bergy_name_mapping **out, bergy_arena *arena,
                                   const bergy_json *properties, bergy_error *err);

/** The mapping from the names that the fields of `type` have now. */
bergy_name_mapping *bergy_name_mapping_make(bergy_arena *arena, const bergy_type *type);

typedef struct bergy_mapped_field {
    int64_t id;                       /* Or BERGY_ABSENT. */
    const bergy_name_mapping *fields; /* Or NULL. */
} bergy_mapped_field;

/** Names match exactly. A list's is "element", and a map's "key" and "value". Takes NULL. */
bergy_mapped_field bergy_name_mapping_find(const bergy_name_mapping *mapping, const char *name);

#endif
