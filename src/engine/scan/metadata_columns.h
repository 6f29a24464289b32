/* The values of metadata columns. `column` is one BERGY_SCAN_ flag. */
#ifndef BERGY_ENGINE_SCAN_METADATA_COLUMNS_H
#define BERGY_ENGINE_SCAN_METADATA_COLUMNS_H

#include "engine/scan.h"
#include "engine/scan/relation.h"

/** Its name and type. If data files may store it, it has their field id; otherwise 0. */
bergy_status bergy_metadata_column_field(bergy_field *out, bergy_arena *arena, unsigned column,
                                         const bergy_metadata *metadata, bergy_error *err);

/** An expression over `relation`, for rows that store no value of their own. */
const char *bergy_metadata_column_sql(bergy_arena *arena, unsigned column, const bergy_type *type,
                                      const bergy_metadata *metadata, const bergy_plan *plan,
                                      const bergy_relation *relation);

#endif
