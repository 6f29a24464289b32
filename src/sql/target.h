/* Where a statement writes: a table, and the branch that its name or the session chooses. */
#ifndef BERGY_SQL_TARGET_H
#define BERGY_SQL_TARGET_H

#include "format/metadata.h"
#include "sql/statement.h"

/** All of it lives as long as the statement's transaction. */
typedef struct bergy_target {
    bergy_name table; /* Exact. */
    const bergy_metadata *metadata;
    /* The rows to change, to be read with the table's current schema. NULL if there are none. */
    const bergy_snapshot *snapshot;
    /* For the operation that makes the snapshot. A "wap.id" in the summary only stages it. */
    const char *branch;        /* NULL for main. */
    const bergy_json *summary; /* Or NULL. */
} bergy_target;

/** `name` is `t` or `t.branch_NAME`, as the user spelt it. Errors have its position. */
bergy_status bergy_target_resolve(bergy_target *out, bergy_statement *statement, bergy_name name,
                                  bergy_error *err);

/** `name` less its last part, if that selects a branch or version of a table that exists. */
bergy_status bergy_target_table_name(bergy_name *out, bergy_statement *statement, bergy_name name,
                                     bergy_error *err);

/** The main branch of the table with this exact name, whatever the session says. */
bergy_status bergy_target_main(bergy_target *out, bergy_statement *statement, bergy_name table,
                               bergy_error *err);

/** The snapshot that a query of the table's plain name reads in this session, or NULL. */
bergy_status bergy_target_visible_snapshot(const bergy_snapshot **out, const bergy_session *session,
                                           const bergy_metadata *metadata, bergy_error *err);

#endif
