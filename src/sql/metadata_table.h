/* Metadata tables, such as `t.snapshots` or `"t$files"`: a table's own metadata as rows. */
#ifndef BERGY_SQL_METADATA_TABLE_H
#define BERGY_SQL_METADATA_TABLE_H

#include "format/metadata.h"
#include "sql/statement.h"

typedef struct bergy_metadata_table bergy_metadata_table;

/** By its name in any case, such as "snapshots". NULL if there is none. */
const bergy_metadata_table *bergy_metadata_table_find(const char *name);
/** All their names, for suggestions. */
bergy_strings bergy_metadata_table_names(bergy_arena *arena);

/**
 * Its rows, in the statement's arena; bergy_values_sql() makes a query of them. `snapshot` is the
 * one that time travel chose, or NULL. Tables that list all of the history refuse time travel.
 */
bergy_status bergy_metadata_table_read(bergy_values **out, bergy_statement *statement,
                                       const bergy_metadata_table *table, bergy_name name,
                                       const bergy_metadata *metadata,
                                       const bergy_snapshot *snapshot, bergy_error *err);

#endif
