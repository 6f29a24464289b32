/* Putting rows in the place of a table's, as INSERT OVERWRITE does. */
#ifndef BERGY_SQL_OVERWRITE_H
#define BERGY_SQL_OVERWRITE_H

#include "engine/source.h"
#include "sql/target.h"

/**
 * Write the rows, and stage them in the place of those that have the source's constants; or, in a
 * session that overwrites dynamically, in the place of the partitions that they go to.
 */
bergy_status bergy_overwrite(int64_t *row_count, bergy_statement *statement,
                             const bergy_target *target, const bergy_source *source,
                             bergy_error *err);

#endif
