/* Reading the bound expressions of a plan that DuckDB printed as JSON. */
#ifndef BERGY_ENGINE_PROBE_BOUND_H
#define BERGY_ENGINE_PROBE_BOUND_H

#include "format/expression.h"

/** Where a table's columns are among the inputs of an operator. */
typedef struct bergy_layout {
    const bergy_field *const *columns; /* NULL for an input that is something else. */
    size_t count;
    size_t first; /* The position of columns[0]. */
} bergy_layout;

/** The table that expressions are over. */
typedef struct bergy_bound_scope {
    bergy_arena *arena;
    const bergy_schema *schema;
    bergy_layout layout;
    bool is_utc; /* The session's time zone. */
} bergy_bound_scope;

bool bergy_bound_is(const bergy_json *node, const char *type);
/** Whether it is a call of DuckDB's own function of that name. */
bool bergy_bound_calls(const bergy_json *node, const char *function);
const bergy_json *bergy_bound_child(const bergy_json *node, size_t index);

/** The column that `node` refers to; else NULL. */
const bergy_field *bergy_bound_column(const bergy_bound_scope *scope, const bergy_json *node);

/** The column or struct field that `node` is, untouched; else NULL. */
const bergy_field *bergy_bound_field(const bergy_bound_scope *scope, const bergy_json *node);

/** False unless `node` is a constant that an Iceberg type holds. It may borrow from `node`. */
bool bergy_bound_constant(bergy_literal *out, bergy_arena *arena, const bergy_json *node);

/** A bound predicate; opaque if `field` is NULL, or the literals do not fit it. */
const bergy_expression *bergy_bound_predicate(const bergy_bound_scope *scope, bergy_operation op,
                                              const bergy_field *field,
                                              const bergy_literal *literals, size_t count);

/** A condition of which we know only that `necessary` holds wherever it does. */
const bergy_expression *bergy_bound_implying(const bergy_bound_scope *scope,
                                             const bergy_expression *necessary);

#endif
