/* Whether files that were written for one state of a table fit a later one. Else BERGY_CONFLICT. */
#ifndef BERGY_TABLE_COMPATIBLE_H
#define BERGY_TABLE_COMPATIBLE_H

#include "format/metadata.h"

/**
 * It is the same table, was not replaced by one of other columns, and requires no value that the
 * rows may lack. The heads are those of the branch being written, and may be NULL.
 */
bergy_status bergy_compatible_table(const bergy_metadata *written,
                                    const bergy_snapshot *written_head, const bergy_metadata *base,
                                    const bergy_snapshot *base_head, bergy_error *err);

/** `base` has that spec, and it means what it did in `written`, if it was there. */
bergy_status bergy_compatible_spec(const bergy_metadata *written, const bergy_metadata *base,
                                   int32_t spec_id, bergy_error *err);

#endif
