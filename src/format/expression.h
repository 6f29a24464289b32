/*
 * Row filters as values. They never change once built, so threads share them freely.
 *
 * A filter is true, false or unknown for a row, and selects the rows for which it is true. There
 * is no NOT node: negation is carried down to the predicates. docs/pruning.md has the semantics.
 */
#ifndef BERGY_FORMAT_EXPRESSION_H
#define BERGY_FORMAT_EXPRESSION_H

#include "format/schema.h"
#include "format/value.h"

enum {
    /** How deep AND and OR may alternate. Chains of one of them are flat. */
    BERGY_EXPRESSION_DEPTH_MAX = 500,
};

typedef enum bergy_operation {
    BERGY_OP_TRUE,
    BERGY_OP_FALSE,
    /** A condition that we cannot express. Any row may pass or fail it, and so its negation. */
    BERGY_OP_OPAQUE,
    BERGY_OP_AND,
    BERGY_OP_OR,
    /* Predicates with no literal. */
    BERGY_OP_IS_NULL,
    BERGY_OP_NOT_NULL,
    BERGY_OP_IS_NAN,
    BERGY_OP_NOT_NAN,
    /* With one. */
    BERGY_OP_LT,
    BERGY_OP_GT_EQ,
    BERGY_OP_GT,
    BERGY_OP_LT_EQ,
    BERGY_OP_EQ,
    BERGY_OP_NOT_EQ,
    BERGY_OP_STARTS_WITH,
    BERGY_OP_NOT_STARTS_WITH,
    /* With any number. */
    BERGY_OP_IN,
    BERGY_OP_NOT_IN,
} bergy_operation;

typedef enum bergy_logic {
    /** DuckDB's: a comparison with NULL is unknown, NaN is above every number, -0 equals 0. */
    BERGY_LOGIC_SQL,
    /** The Iceberg expression specification's: NULL and NaN are unordered and unequal to all. */
    BERGY_LOGIC_ICEBERG,
} bergy_logic;

typedef enum bergy_truth {
    BERGY_TRUTH_FALSE = -1,
    BERGY_TRUTH_UNKNOWN = 0,
    BERGY_TRUTH_TRUE = 1,
} bergy_truth;

/** A column or a field inside structs: by its names, or by its id if there are none. */
typedef struct bergy_term {
    const char *const *names;
    size_t name_count;
    int32_t field_id;
} bergy_term;

typedef struct bergy_literal {
    const bergy_type *type;
    bergy_value value;
    const bergy_json *json; /* Instead of the two, a JSON single value of the column's type. */
} bergy_literal;

typedef struct bergy_expression bergy_expression;

/** Read it freely; make it only with the functions below. */
struct bergy_expression {
    bergy_operation op;
    int depth;
    /* AND and OR have two or more. */
    const bergy_expression *const *children;
    size_t child_count;

    /* The rest belongs to predicates. */
    bergy_logic logic;
    bergy_term term;
    const bergy_literal *literals;
    size_t literal_count;
    bool is_negated; /* `op` is the opposite of the one that it was made with. */

    /* Once bound: the type, else NULL. `op` and `values` then decide all but NULL and NaN. */
    const bergy_type *type;
    const bergy_value *values; /* Sorted and distinct, none NULL or NaN. */
    size_t value_count;
    bergy_truth on_null;
    bergy_truth on_nan;
    bool lists_null; /* IN and NOT IN are unknown for what is not among `values`. */
    bool in_optional_struct;
};

/* Making. Names and literals are copied; types and other expressions are borrowed. */
const bergy_expression *bergy_expression_constant(bool value);
const bergy_expression *bergy_expression_opaque(void);
const bergy_expression *bergy_expression_predicate(bergy_arena *arena, bergy_logic logic,
                                                   bergy_operation op, bergy_term term,
                                                   const bergy_literal *literals, size_t count);
const bergy_expression *bergy_expression_and(bergy_arena *arena, const bergy_expression *a,
                                             const bergy_expression *b);
const bergy_expression *bergy_expression_or(bergy_arena *arena, const bergy_expression *a,
                                            const bergy_expression *b);
/** `op` is BERGY_OP_AND or BERGY_OP_OR. For a long chain, quicker than joining pair by pair. */
const bergy_expression *bergy_expression_join(bergy_arena *arena, bergy_operation op,
                                              const bergy_expression *const *parts, size_t count);
/** True where `filter` is false, and unknown where it is unknown. Bound if `filter` is. */
const bergy_expression *bergy_expression_not(bergy_arena *arena, const bergy_expression *filter);

/**
 * Resolve terms to field ids, and turn literals into values of the fields' types. Predicates that
 * are bound already are kept. The result borrows from `filter` and `schema`.
 *
 * A literal must convert exactly: a string is parsed as the column's type; numbers convert among
 * themselves, but no float to a decimal; a date widens to a timestamp, and microseconds to
 * nanoseconds. Anything else is BERGY_INVALID, as is a field inside a list or map, so whoever only
 * prunes binds each predicate alone and takes bergy_expression_opaque() for a failure. NULL and NaN
 * literals are allowed under BERGY_LOGIC_SQL. An unknown column is BERGY_NOT_FOUND.
 */
bergy_status bergy_expression_bind(const bergy_expression **out, bergy_arena *arena,
                                   const bergy_expression *filter, const bergy_schema *schema,
                                   bergy_error *err);

typedef BERGY_VECTOR(int32_t) bergy_expression_ids;

/** The distinct fields that a bound filter names: the only statistics that it needs. */
bergy_expression_ids bergy_expression_field_ids(bergy_arena *arena, const bergy_expression *bound);

/** The REST specification's form, under BERGY_LOGIC_ICEBERG. The result is unbound. */
bergy_status bergy_expression_from_json(const bergy_expression **out, bergy_arena *arena,
                                        const bergy_json *json, bergy_error *err);

#endif
