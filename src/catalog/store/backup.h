/* Copying a whole store, whatever tables it has. A backup is one SQLite file. */
#ifndef BERGY_CATALOG_STORE_BACKUP_H
#define BERGY_CATALOG_STORE_BACKUP_H

#include "catalog/store/store.h"

/**
 * Write the store as of one moment to the new file `path`, while others go on using it. The file
 * is whole or absent. `*commits` is how many it holds.
 */
bergy_status bergy_store_backup(int64_t *commits, bergy_store *store, const char *path,
                                bergy_error *err);

/**
 * Atomically fill an empty store from a backup; BERGY_NOT_EMPTY for any other. With `takes_over`,
 * the locations that the backup's lake had claimed become this one's.
 */
bergy_status bergy_store_restore(int64_t *commits, bergy_store *store, const char *path,
                                 bool takes_over, bergy_error *err);

#endif
