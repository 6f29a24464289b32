/* The commits that a merge into some branch would take for its base. */
#ifndef BERGY_CATALOG_COLLECT_BASES_H
#define BERGY_CATALOG_COLLECT_BASES_H

#include "catalog/refs.h"

/** Each is given as one of the branches that need it, with the base for its head. */
bergy_status bergy_bases_find(bergy_refs *out, bergy_catalog *catalog, bergy_arena *arena,
                              bergy_refs refs, bergy_error *err);

#endif
