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
    bergy_bytes bytes;
} bergy_db_value;

typedef struct bergy_db_query {
    const char *sql; /* With $1, $2 and so on first used in that order. Connections keep it. */
    const bergy_db_value *parameters;
    size_t parameter_count;
} bergy_db_query;

#define BERGY_DB_QUERY(sql, ...)                                  \
    ((bergy_db_query){sql, (const bergy_db_value[]){__VA_ARGS__}, \
                      BERGY_COUNT(((const bergy_db_value[]){__VA_ARGS__}))})

/** The row is valid only during the call. */
typedef bergy_status (*bergy_db_visitor)(const bergy_db_value *row, size_t count, void *context,
                                         bergy_error *err);

struct bergy_db_driver {
    const char *label;       /* Names the database in messages. It holds no secret. */
    const char *serial_type; /* Of a 64-bit primary key. */
    const char *key_type;    /* Of text that sorts by its bytes. */
    const char *bytes_type;
    const char *begin_read;   /* Starts a transaction that sees one state, and delays no writer. */
    const char *begin_write;  /* Starts a transaction that keeps out other writers. */
    const char *self_check;   /* A query that gives "ok", or a row for each fault. */
    const char *list_columns; /* A query for table and column of all our tables, by table. */
    size_t readers_max;       /* How many connections may read at once. */
    bool may_rewind;          /* A failover can lose commits that running processes have seen. */

    /** `*out` is NULL if the database is not there. One thread uses a connection at a time. */
    bergy_status (*connect)(bergy_db_connection **out, const bergy_db_driver *driver,
                            bergy_error *err);
    /** Atomically make the database by running `script`, unless another process just has. */
    bergy_status (*create)(const bergy_db_driver *driver, const char *script, bergy_error *err);
    /** Visit each row as it comes. Its own failures are BERGY_IO or BERGY_CORRUPT, and final. */
    bergy_status (*run)(bergy_db_connection *connection, bergy_db_query query,
                        bergy_db_visitor visit, void *context, bergy_error *err);
    /** Whether a failure was that of the connection itself. NULL if it cannot be. */
    bool (*is_lost)(const bergy_db_connection *connection);
    /** Rolls back a transaction that is open. */
    void (*disconnect)(bergy_db_connection *connection);
    /** These two are as in `bergy_store_ops`. */
    void (*take_turn)(const bergy_db_driver *driver, bergy_arena *arena, const uint32_t *keys,
                      size_t count);
    bergy_status (*read_home)(const char **out, const bergy_db_driver *driver, bergy_arena *arena,
                              bergy_error *err);
};

/** The store lives as long as `arena`, and so must the driver. */
bergy_store *bergy_store_sql(bergy_arena *arena, const bergy_db_driver *driver);

/** A SQLite store that is one file, with no log beside it: the form of a backup. It has no turns
 * and no home. */
bergy_store *bergy_store_sqlite_file(bergy_arena *arena, const char *path);

static inline bergy_db_value bergy_db_integer(int64_t value)
{
    return (bergy_db_value){.kind = BERGY_DB_INTEGER, .integer = value};
}

static inline bergy_db_value bergy_db_text(const char *value)
{
    if (!value)
        return (bergy_db_value){.kind = BERGY_DB_NULL};
    return (bergy_db_value){.kind = BERGY_DB_TEXT, .bytes = bergy_bytes_of(value)};
}

static inline bergy_db_value bergy_db_bytes(bergy_bytes value)
{
    /* Both databases take a null pointer for NULL. */
    return (bergy_db_value){.kind = BERGY_DB_BYTES,
                            .bytes = value.data ? value : bergy_bytes_of("")};
}

static inline const char *bergy_db_as_text(bergy_db_value value)
{
    return (const char *)value.bytes.data;
}

#endif
