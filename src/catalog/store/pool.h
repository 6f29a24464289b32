/* Connections to the database under the SQL store, and transactions on them. */
#ifndef BERGY_CATALOG_STORE_POOL_H
#define BERGY_CATALOG_STORE_POOL_H

#include "catalog/store/driver.h"

typedef struct bergy_pool bergy_pool;

/** A borrowed connection, which is NULL if the database is not there, and where rows go. */
typedef struct bergy_lease {
    bergy_pool *pool;
    const bergy_db_driver *driver;
    bergy_db_connection *connection;
    bergy_arena *arena;
    bool is_untried; /* It has lain idle, so the database may have closed it. */
    bool is_marked;
} bergy_lease;

typedef BERGY_VECTOR(const bergy_db_value *) bergy_db_rows;
typedef bergy_status (*bergy_pool_work)(bergy_lease *db, void *context, bergy_error *err);

/** It lives as long as `arena`, and so must the driver. */
bergy_pool *bergy_pool_new(bergy_arena *arena, const bergy_db_driver *driver);
const bergy_db_driver *bergy_pool_driver(const bergy_pool *pool);

/** Whether the calling thread does work for bergy_pool_write(), and so reads what is not yet
 * committed. */
bool bergy_pool_is_writing(bergy_pool *pool);

/** Readers are bounded in number, so `work` must not borrow from the same pool. */
bergy_status bergy_pool_read(bergy_pool *pool, bergy_arena *arena, bergy_pool_work work,
                             void *context, bergy_error *err);
/** No rows if the database is not there, or lacks the schema's step `step`. */
bergy_status bergy_pool_select(bergy_db_rows *out, bergy_pool *pool, bergy_arena *arena, int step,
                               bergy_db_query query, bergy_error *err);
/**
 * Do `work` in one transaction that keeps out other writers, on a database that has every table.
 * It may read through the pool. BERGY_COMMIT_UNKNOWN if it may have been stored.
 *
 * Threads that queue here share a transaction, and one of them does the work of all while the
 * others wait. So work that may refuse after it has changed something must first call
 * bergy_lease_mark(). Any failure but BERGY_IO and BERGY_CORRUPT refuses.
 */
bergy_status bergy_pool_write(bergy_pool *pool, bergy_pool_work work, void *context,
                              bergy_error *err);

/** Remember the state that a refusal goes back to. */
bergy_status bergy_lease_mark(bergy_lease *db, bergy_error *err);
/** No rows if the database is not there. */
bergy_status bergy_lease_select(bergy_db_rows *out, bergy_lease *db, bergy_db_query query,
                                bergy_error *err);
bergy_status bergy_lease_execute(bergy_lease *db, bergy_db_query query, bergy_error *err);

/** A copy of the row in which each text or blob is followed by a zero byte. */
bergy_db_value *bergy_db_row_copy(bergy_arena *arena, const bergy_db_value *row, size_t count);

#endif
