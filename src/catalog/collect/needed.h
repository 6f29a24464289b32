/* Whether some files are among those that a table, or any root, still leads to. */
#ifndef BERGY_CATALOG_COLLECT_NEEDED_H
#define BERGY_CATALOG_COLLECT_NEEDED_H

#include "catalog/collect/roots.h"

/** For resolved locations. A folder counts if a file in it does. `*out` is one of them, or NULL. */
bergy_status bergy_needed_by_roots(const char **out, bergy_catalog *catalog, bergy_arena *arena,
                                   bergy_strings locations, bergy_error *err);

/** Whether the table has that very file. */
bergy_status bergy_needed_by_table(bool *out, bergy_io *io, bergy_arena *arena,
                                   const bergy_metadata *table, const char *location,
                                   bergy_error *err);

#endif
