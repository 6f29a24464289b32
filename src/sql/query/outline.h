/* What a query's syntax tree says of the names in it. */
#ifndef BERGY_SQL_QUERY_OUTLINE_H
#define BERGY_SQL_QUERY_OUTLINE_H

#include "base/json.h"
#include "sql/query/draft.h"

/** A name that stands where a table may, and is not that of a CTE in scope. */
typedef struct bergy_mention {
    bergy_name name;
    size_t first; /* The name's tokens. */
    size_t end;
    bool has_alias;
    bool is_argument; /* As in histogram(t, c), where no alias can follow. */
} bergy_mention;

typedef struct bergy_outline {
    BERGY_VECTOR(bergy_mention) tables;
    BERGY_VECTOR(size_t) columns; /* The first tokens of dotted column names, and of "t.*". */
    bergy_strings ctes;           /* Whatever their scope. */
    bergy_strings aliases;        /* Of tables, subqueries and table functions. */
    bool has_join;                /* Or a subquery in an expression, which becomes one. */
} bergy_outline;

/** `tree` was parsed from the last print of `draft`. Refuses what is not a plain query. */
bergy_status bergy_outline_read(bergy_outline *out, const bergy_draft *draft,
                                const bergy_json *tree, bergy_error *err);

#endif
