/* A WHERE expression over one table, which needs no catalog. */
#ifndef BERGY_SQL_WHERE_H
#define BERGY_SQL_WHERE_H

#include "engine/engine.h"
#include "format/expression.h"
#include "format/metadata.h"
#include "sql/parser.h"
#include "storage/io.h"

typedef struct bergy_where {
    const bergy_expression *filter; /* Bound. It selects at least the rows that the SQL does. */
    bool is_exact;                  /* It selects no other row. */
} bergy_where;

/**
 * `alias` may qualify the columns, or is NULL. An expression that does not bind is an error, with
 * its position, unless it has a subquery: that is left unchecked, and gives an opaque filter.
 * now() keeps the value that it has here for the rest of the statement.
 */
bergy_status bergy_where_read(bergy_where *out, bergy_arena *arena, bergy_engine *engine,
                              const bergy_schema *schema, const char *alias, bergy_span expression,
                              bergy_error *err);

/**
 * Start "SELECT * FROM table WHERE expression", reading only the files that may match.
 * `expression` may be NULL. Free `*out` with bergy_rows_free() before releasing `arena`.
 */
bergy_status bergy_where_select(bergy_rows **out, bergy_arena *arena, bergy_engine *engine,
                                bergy_io *io, const bergy_metadata *metadata,
                                const bergy_snapshot *snapshot, const bergy_schema *schema,
                                const bergy_span *expression, bergy_error *err);

#endif
