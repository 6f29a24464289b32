/* Statements that reach beyond the session's ref: "table@ref", and writes to another branch. */
#ifndef BERGY_SQL_REFS_SWITCH_H
#define BERGY_SQL_REFS_SWITCH_H

#include "catalog/refs.h"
#include "sql/statement.h"

/** A transaction of the running statement, other than the one that it will commit. */
typedef struct bergy_side {
    const char *key; /* The ref's name or, if it is pinned, the commit's id. */
    bergy_txn *txn;
    struct bergy_side *next;
} bergy_side;

/**
 * For a name that is read. If it ends in "@ref", take that off, and give a copy of the statement
 * that resolves names there. Otherwise `*out` resolves them at the session's ref.
 */
bergy_status bergy_switch_for_reading(bergy_statement **out, bergy_name *name,
                                      bergy_statement *statement, bergy_error *err);

/** For the name of what the statement changes: take off any "@ref", and write to that branch. */
bergy_status bergy_switch_for_writing(bergy_name *name, bergy_statement *statement,
                                      bergy_error *err);

/** `name` was not found. If it has the form "table@ref", add to `err` why that did not help. */
void bergy_switch_explain(bergy_statement *statement, bergy_name name, bergy_error *err);
/** Refuse a new object whose name would read as "table@ref". */
bergy_status bergy_switch_check_new(bergy_statement *statement, bergy_name name, bergy_error *err);

/* For the session. */

/** Options for a transaction at the session's ref. */
bergy_txn_options bergy_switch_options(const bergy_session *session);
/** Set the statement's transaction aside, under `key`, and begin one at the session's ref. */
bergy_status bergy_switch_back(bergy_statement *statement, const char *key, bergy_error *err);

#endif
