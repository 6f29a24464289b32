/* What garbage collection keeps in the store. docs/catalog.md has the format. */
#ifndef BERGY_CATALOG_COLLECT_RECORD_H
#define BERGY_CATALOG_COLLECT_RECORD_H

#include "base/map.h"
#include "catalog/store/pool.h"
#include "catalog/txn.h"

/* Kinds of items. */
#define BERGY_ITEM_PURGED "purged"   /* By "COMMIT TABLE-ID": that drop retains nothing. */
#define BERGY_ITEM_FOREIGN "foreign" /* By object id: a "location" that is never the lake's. */
#define BERGY_ITEM_SHARER "sharer"   /* By "SOURCE ID": a clone or stream, after its source. */

/** It changes whenever files are condemned, and is BERGY_ITEM_ABSENT if none ever were. */
bergy_status bergy_epoch_read(int64_t *out, bergy_store *store, bergy_error *err);
/** An edit that conflicts unless the epoch is still that. */
bergy_item_edit bergy_epoch_check(int64_t epoch);

/** Record resolved locations under `key`, and start a new epoch, in the open transaction. */
bergy_status bergy_condemned_write(bergy_lease *db, const char *key, bergy_strings locations,
                                   bergy_error *err);
/** Add the locations that may be there now, but are about to go. */
bergy_status bergy_condemned_read(bergy_map *out, bergy_store *store, bergy_error *err);
/** Forget the record `key`, whose files are gone. */
bergy_status bergy_condemned_forget(bergy_store *store, const char *key, bergy_error *err);
/** Forget those of killed runs whose files have gone since. */
bergy_status bergy_condemned_tidy(bergy_store *store, bergy_io *io, bergy_arena *arena,
                                  bergy_error *err);

bergy_status bergy_claim_forget(bergy_store *store, const bergy_claim *claim, bergy_error *err);

/** Visit every object that any commit ever had, as often as it was stored. */
typedef bergy_status bergy_object_visitor(const bergy_object *object, void *context,
                                          bergy_error *err);
bergy_status bergy_objects_ever(bergy_store *store, bergy_object_visitor *visit, void *context,
                                bergy_error *err);

#endif
