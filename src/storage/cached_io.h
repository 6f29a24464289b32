/* Storage for reading metadata and manifests, which keeps remote ones in the cache. */
#ifndef BERGY_STORAGE_CACHED_IO_H
#define BERGY_STORAGE_CACHED_IO_H

#include "storage/io.h"

/**
 * It offers only reading and bergy_io_stat(). A remote file that is read whole is fetched once for
 * each `owner`, which tells apart the tables that have had one location. A cache that cannot be
 * used is passed by.
 *
 * A copy outlives its file, and a damaged one outlives the repair. So read through it only what is
 * known to be retained, and meet BERGY_CORRUPT by reading again from `inner`.
 */
bergy_io *bergy_io_cached(bergy_arena *arena, bergy_io *inner, const char *owner);

#endif
