/* In what two states of one table differ, their histories apart. */
#ifndef BERGY_FORMAT_ASPECT_H
#define BERGY_FORMAT_ASPECT_H

#include "format/metadata.h"

enum {
    BERGY_ASPECT_ROWS = 1, /* The current snapshot. */
    BERGY_ASPECT_SCHEMA = 2,
    BERGY_ASPECT_SPEC = 4,
    BERGY_ASPECT_SORT_ORDER = 8,
    BERGY_ASPECT_PROPERTIES = 16,
    BERGY_ASPECT_REFS = 32, /* But for the snapshot that main names. */
    BERGY_ASPECT_LOCATION = 64,
    BERGY_ASPECT_FORMAT_VERSION = 128,
};

/** BERGY_ASPECT_ flags. */
unsigned bergy_aspects_differing(const bergy_metadata *a, const bergy_metadata *b);
/** Such as "rows, schema". */
const char *bergy_aspects_text(bergy_arena *arena, unsigned aspects);

/** Either may be NULL. Names are not compared. */
bool bergy_snapshot_ref_equal(const bergy_snapshot_ref *a, const bergy_snapshot_ref *b);

#endif
