/* The little that differs between the databases under the SQL store. */
#ifndef BERGY_CATALOG_STORE_DRIVER_H
#define BERGY_CATALOG_STORE_DRIVER_H

#include "catalog/store/store.h"

typedef struct bergy_db_driver bergy_db_driver;
typedef struct bergy_db_connection bergy_db_connection;

typedef enum bergy_db_kind {
    BERGY_DB_NULL,
    BERGY_DB_INTEGER,
    BERGY_DB_TEXT,
    BERGY_DB_BYTES,
} bergy_db_kind;

typedef struct bergy_db_value {
    bergy_db_kind kind;
    int64_t integer;
    bergy_bytes bytes; /* In a result, followed by a zero byte. */
} bergy_db_value;

typedef BERGY_VECTOR(const bergy_db_value *) bergy_db_rows;

typedef struct bergy_db_query {
    const char *sql; /* Static, with $1, $2 and so on first used in that order. */
    const bergy_db_value *parameters;
} bergy_db_query;

struct bergy_db_driver {
    const char *label;       /* Names the database in messages. */
    const char *serial_type; /* Of a 64-bit primary key. */
    const char *bytes_type;
    const char *begin_write; /* Starts a transaction that keeps out other writers. */
    const char *self_check;  /* A query that gives "ok", or a row for each fault. */

    /** `*out` is NULL if the database is not there. One thread uses a connection at a time. */
    bergy_status (*connect)(bergy_db_connection **out, const bergy_db_driver *driver,
                            bergy_error *err);
    /** Atomically make the database by running `script`, unless another process just has. */
    bergy_status (*create)(const bergy_db_driver *driver, const char *script, bergy_error *err);
    /** Append the rows to `out`, which may be NULL if none. Fails with BERGY_IO or BERGY_CORRUPT.
     */
    bergy_status (*run)(bergy_db_rows *out, bergy_db_connection *connection, bergy_arena *arena,
                        bergy_db_query query, bergy_error *err);
    /** Rolls back a transaction that is open. */
    void (*disconnect)(bergy_db_connection *connection);
    /** As in `bergy_store_ops`. */
    void (*take_turn)(const bergy_db_driver *driver, bergy_arena *arena, const uint32_t *keys,
                      size_t count);
};

/** The store lives as long as `arena`, and so must the driver. */
bergy_store *bergy_store_sql(bergy_arena *arena, const bergy_db_driver *driver);

#endif
