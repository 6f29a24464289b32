/* A WHEN NOT MATCHED clause sees one side of the join, so a name that both have is no clash. */
#ifndef BERGY_SQL_CHANGE_MERGE_SCOPE_H
#define BERGY_SQL_CHANGE_MERGE_SCOPE_H

#include "sql/change/merge_source.h"

/**
 * Qualify the bare columns of `expression` that both sides have, as the source's or the target's.
 * Where a name may be something else it is left, and is ambiguous if it is a column after all.
 * Fails if a column is qualified as the other side's.
 */
bergy_status bergy_merge_scope(bergy_phrase *expression, const bergy_row_change *change,
                               const bergy_merge_source *source, bool sees_source,
                               bergy_error *err);

#endif
