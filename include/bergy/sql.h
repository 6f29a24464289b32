/*
 * libbergy-sql: SQL, and rows as Arrow C streams. It holds all of libbergy too, and the conventions
 * of bergy/bergy.h apply.
 *
 * The caller releases a stream that it gets through `out`; after a failure it is released already.
 * A stream may outlive the handle that made it, and its schemas and arrays may outlive the stream.
 * One thread uses a stream at a time. Reading may fail at any batch, and then stays failed.
 */
#ifndef BERGY_SQL_H
#define BERGY_SQL_H

#include "bergy/arrow.h"
#include "bergy/bergy.h"

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Exactly the rows that pass the scan's filter, with deletes applied, in no promised order.
 * `columns` names top-level or metadata columns, such as "_file", or is NULL for the table's own.
 * Each call reads from the start, whatever bergy_scan_next() or other streams do. There are no
 * options yet.
 */
BERGY_API bergy_status bergy_scan_read(struct ArrowArrayStream *out, bergy_scan *scan,
                                       const char *const *columns, const char *const *options,
                                       bergy_error *err);

/**
 * A run of statements, with its own settings and temporary views. Use it from one thread at a
 * time. Connections to one lake may work at once. Don't free it, or a stream, in an exit handler.
 */
typedef struct bergy_connection bergy_connection;

/** Options: "ref" to start on, and "user" whose rights apply. */
BERGY_API bergy_status bergy_connection_open(bergy_connection **out, bergy_lake *lake,
                                             const char *const *options, bergy_error *err);
BERGY_API void bergy_connection_free(bergy_connection *connection);

/**
 * Run statements, and stop at the first that fails. Each commits, unless a BEGIN is open: that
 * lasts over calls and appends until COMMIT or ROLLBACK, and freeing the connection rolls it back.
 * `out` gives the last one's rows, and has no columns if that gives none; it may be NULL. Reading
 * it fails once the connection has begun another statement. There are no options yet.
 */
BERGY_API bergy_status bergy_connection_execute(struct ArrowArrayStream *out,
                                                bergy_connection *connection, const char *sql,
                                                const char *const *options, bergy_error *err);

/**
 * The same, with a value for each `?` outside quotes and comments. `parameters` is a JSON array of
 * them: null, booleans, numbers, strings, arrays, and {"type": "date", "value": "2026-01-05"} for
 * the other types.
 */
BERGY_API bergy_status bergy_connection_execute_with(struct ArrowArrayStream *out,
                                                     bergy_connection *connection, const char *sql,
                                                     const char *parameters,
                                                     const char *const *options, bergy_error *err);

/**
 * Append all of `rows` to a table in one commit, or none, as INSERT ... BY NAME does. `table` is
 * the parts of a name, which resolves as in SQL. `row_count` may be NULL. There are no options yet.
 *
 * This releases `rows`, even on failure. It may read them from other threads, one at a time.
 */
BERGY_API bergy_status bergy_connection_append(int64_t *row_count, bergy_connection *connection,
                                               const char *const *table,
                                               struct ArrowArrayStream *rows,
                                               const char *const *options, bergy_error *err);

/** Make the running statement, or the reading of its rows, fail. Any thread may call this. */
BERGY_API void bergy_connection_cancel(bergy_connection *connection);

#ifdef __cplusplus
}
#endif

#endif
