/*
 * Row filters and column masks. They are items under a table's id, so they are the same on every
 * branch. A clone follows its source's until it is given its own. Results live in `arena`.
 */
#ifndef BERGY_CATALOG_ACCESS_POLICY_H
#define BERGY_CATALOG_ACCESS_POLICY_H

#include "catalog/access/access.h"
#include "format/metadata.h"

/** Two branches may hand out one id, so a column is also known by the names that it has had. */
typedef struct bergy_policy_column {
    int32_t id;
    bergy_strings names;
} bergy_policy_column;

/** A stretch of an expression. With no `text` and no `column.id`, it is `current_user`. */
typedef struct bergy_policy_piece {
    const char *text;
    bergy_policy_column column;
} bergy_policy_piece;

typedef struct bergy_policy_rule {
    bergy_policy_column masked; /* Its id is 0 for the row filter. */
    BERGY_VECTOR(bergy_policy_piece) pieces;
} bergy_policy_rule;

typedef struct bergy_policy {
    const char *home; /* The id of the table whose owner controls it: a clone's source. */
    BERGY_VECTOR(bergy_policy_rule) rules; /* At most one for the rows, and one for each column. */
} bergy_policy;

/** The table's policy, whoever asks. `*out` is NULL if it has no rules. */
bergy_status bergy_policy_find(const bergy_policy **out, bergy_arena *arena, bergy_txn *txn,
                               const bergy_object *table, bergy_error *err);
/** The same, but also NULL for those whom it does not bind: administrators, and its owner. */
bergy_status bergy_policy_binding(const bergy_policy **out, bergy_arena *arena,
                                  bergy_access *access, bergy_txn *txn, const bergy_object *table,
                                  bergy_error *err);
/** BERGY_DENIED, noted for the audit log, if one binds the caller. `what` is a noun phrase. */
bergy_status bergy_policy_refuse(bergy_access *access, bergy_txn *txn, const bergy_object *table,
                                 const char *what, bergy_error *err);

/** Store `rule` at once, in place of its like. One with no pieces removes that. Checks no right. */
bergy_status bergy_policy_set(bergy_txn *txn, const bergy_object *table,
                              const bergy_policy_rule *rule, bergy_error *err);
/** Make a staged clone follow its source. It is stored at once, so it precedes the commit. */
bergy_status bergy_policy_inherit(bergy_txn *txn, const bergy_object *clone,
                                  const bergy_object *source, bergy_error *err);

bergy_policy_column bergy_policy_column_of(bergy_arena *arena, const bergy_metadata *metadata,
                                           int32_t id);

/** A rule as it reads in one state of its table. */
typedef struct bergy_policy_text {
    const bergy_field *masked; /* NULL for the row filter. */
    const char
        *sql; /* NULL if the state lacks a column for it: deny the rows, or mask with NULL. */
} bergy_policy_text;

typedef BERGY_VECTOR(bergy_policy_text) bergy_policy_texts;

/** Other names for the columns of `row`, and SQL for `current_user`. Either may be NULL. */
typedef struct bergy_policy_spelling {
    const char *const *columns;
    const char *user;
} bergy_policy_spelling;

/** The rules for `row`, a schema's root. Masks of columns that it does not have are left out. */
bergy_policy_texts bergy_policy_print(bergy_arena *arena, const bergy_policy *policy,
                                      const bergy_metadata *metadata, const bergy_type *row,
                                      bergy_policy_spelling spelling);

#endif
