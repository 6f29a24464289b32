/* The first metadata of a table that starts from another's files. */
#ifndef BERGY_FORMAT_CLONE_H
#define BERGY_FORMAT_CLONE_H

#include "format/metadata.h"

/* The property in which a clone has the UUID of its source. */
#define BERGY_CLONED_FROM "bergy.cloned-from"

/**
 * A new table at `location` whose one snapshot is `snapshot`, or which has none if that is NULL.
 * `schema` is one of the source's. Every id that the source's files hold keeps its meaning.
 */
bergy_status bergy_metadata_clone(const bergy_metadata **out, bergy_arena *arena,
                                  const bergy_metadata *source, const bergy_snapshot *snapshot,
                                  const bergy_schema *schema, const char *location,
                                  bergy_error *err);

#endif
