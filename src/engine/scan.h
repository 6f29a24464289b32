/* Scan tasks as SQL. */
#ifndef BERGY_ENGINE_SCAN_H
#define BERGY_ENGINE_SCAN_H

#include "engine/engine.h"
#include "format/bitmap.h"
#include "format/metadata.h"

struct bergy_io;
struct bergy_plan;

/** The field ids under which data files store row lineage. */
enum {
    BERGY_FIELD_ID_ROW_ID = 2147483540,
    BERGY_FIELD_ID_LAST_UPDATED_SEQUENCE_NUMBER = 2147483539,
};

/** The metadata columns. Those that are asked for follow the table's columns, in this order. */
enum {
    BERGY_SCAN_FILE = 1 << 0,
    BERGY_SCAN_POS = 1 << 1,
    BERGY_SCAN_PARTITION = 1 << 2, /* With the fields of every spec that the table has had. */
    BERGY_SCAN_SPEC_ID = 1 << 3,
    BERGY_SCAN_ROW_ID = 1 << 4,
    BERGY_SCAN_LAST_UPDATED_SEQUENCE_NUMBER = 1 << 5,
    BERGY_SCAN_TASK = 1 << 6, /* "_task": an index into the plan's tasks. It is not for users. */
};

/** The flag of the specification's metadata column of that name, in any case; or 0. */
unsigned bergy_scan_column_named(const char *name);
/** The name of one flag's column: "_file". */
const char *bergy_scan_column_name(unsigned column);

/** The struct `columns`, followed by the two columns in which a data file stores row lineage. */
const bergy_type *bergy_scan_type_with_lineage(bergy_arena *arena, const bergy_type *columns);

/** Zeroed, it asks for the table's columns and no others. */
typedef struct bergy_scan_options {
    /* For the name mapping, _partition, and dropped columns that equality deletes still name. */
    const bergy_metadata *metadata;
    /* The top-level columns to read, or NULL for all. The others are there, but null. */
    const int32_t *column_ids;
    size_t column_id_count;
    /* BERGY_SCAN_ flags. One is left out if a column of the table has its name. */
    unsigned metadata_columns;
    const char *metadata_prefix; /* Goes before each of their names; or NULL. */
    /* NULL, or for each task more positions to leave out, as if they were deleted. */
    bergy_bitmap *const *skipped;
    /*
     * The rows may go into a join, so tell DuckDB their number. Otherwise that is best left out:
     * with it, DuckDB no longer counts rows from footers.
     */
    bool is_joined;
} bergy_scan_options;

/**
 * A SELECT that gives the live rows of the plan's files as `schema`, matching columns by field id.
 * With no plan or no tasks it has the columns and no rows. `options` may be NULL.
 *
 * Equality deletes apply by partition and sequence number to every task that lists any of them.
 *
 * It works on `engine` until `arena` is released. Making it may run statements on `engine`.
 */
bergy_status bergy_engine_scan(const char **out, bergy_arena *arena, bergy_engine *engine,
                               struct bergy_io *io, const bergy_schema *schema,
                               const struct bergy_plan *plan, const bergy_scan_options *options,
                               bergy_error *err);

#endif
