/* Local folders, for files that are not written through a `bergy_io`. */
#ifndef BERGY_STORAGE_LOCAL_H
#define BERGY_STORAGE_LOCAL_H

#include "base/error.h"

/** Durably create the missing folders above the file `path`. */
bergy_status bergy_local_make_parents(const char *path, bergy_error *err);

/** Make the entry of `path` in its folder durable. */
bergy_status bergy_local_sync_parent(const char *path, bergy_error *err);

#endif
