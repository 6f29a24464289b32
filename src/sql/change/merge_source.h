/* What a MERGE is USING, and the rows of the target that it can match. */
#ifndef BERGY_SQL_CHANGE_MERGE_SOURCE_H
#define BERGY_SQL_CHANGE_MERGE_SOURCE_H

#include "sql/change/row_change.h"

typedef struct bergy_merge_source {
    bergy_span span;
    bergy_phrase relation; /* For a FROM clause. */
    const char *alias;     /* What qualifies its columns. NULL for a join in parentheses. */

    /* Set by resolving. */
    const char *sql;
    bergy_columns columns;

    bool is_stored;
} bergy_merge_source;

/** Parse up to ON, and find the source's columns. */
bergy_status bergy_merge_source_open(bergy_merge_source *out, const bergy_row_change *change,
                                     bergy_error *err);

/** The column of that name in any case, or NULL. */
const bergy_column *bergy_merge_source_column(const bergy_merge_source *source, const char *name);

/**
 * Set the change's filter from the source's values in the columns that `on` equates with the
 * target's. To read the source only once, this may store its rows and point `relation` at them.
 */
bergy_status bergy_merge_source_prune(bergy_merge_source *source, bergy_row_change *change,
                                      bergy_span on, bergy_error *err);

/** Free any stored rows now, rather than with the statement. */
void bergy_merge_source_release(const bergy_merge_source *source, const bergy_row_change *change);

#endif
