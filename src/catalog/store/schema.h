/*
 * The store's tables. To add one, append a step here and its SQL in schema.c. Existing catalogs
 * gain it with their next write, and backups hold every table whose name starts with `bergy_`.
 * A step only adds tables, columns or indexes, since a restore puts old rows into the new schema.
 */
#ifndef BERGY_CATALOG_STORE_SCHEMA_H
#define BERGY_CATALOG_STORE_SCHEMA_H

#include "catalog/store/pool.h"

/* Catalogs record how many of these they have, so the numbers never change. */
enum {
    BERGY_STEP_BASE,
    BERGY_STEP_RECEIPTS,
    BERGY_STEP_RECEIPTS_BY_EXPIRY,
    BERGY_STEP_ITEMS,
    BERGY_STEP_COUNT,
};

/** The statements that make an empty catalog. */
const char *bergy_store_schema_script(bergy_arena *arena, const bergy_db_driver *driver);
/** Refuse a newer format. `*last_step` is the last step that the database has. */
bergy_status bergy_store_schema_check(int *last_step, bergy_lease *db, bergy_error *err);
/** The same, and take the missing steps. Only in a transaction that writes. */
bergy_status bergy_store_schema_update(bergy_lease *db, bergy_error *err);

#endif
