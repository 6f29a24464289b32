/* MERGE BRANCH, and the same for callers that have no statement. */
#ifndef BERGY_SQL_REFS_MERGE_H
#define BERGY_SQL_REFS_MERGE_H

#include "catalog/merge.h"
#include "sql/statement.h"

typedef struct bergy_merge_request {
    bergy_merge_options options;
    const char *source_name; /* For messages. */
    const char *target;      /* A branch. */
    const char *author;      /* These two may be NULL. */
    const char *message;
    bergy_access *access; /* It needs MERGE on the target, and nothing on what is merged. */
} bergy_merge_request;

typedef struct bergy_merge_result {
    bergy_merge_report report; /* Also filled in when objects conflict. */
    bergy_commit before;       /* The target's head that was merged into. */
    const char *commit_id;     /* NULL if none was made. */
} bergy_merge_result;

/**
 * Merge and commit, and merge again if another commit comes first. `out` lives in `arena`.
 * `engine` is started only if rows must be read or written.
 */
bergy_status bergy_merge_run(bergy_merge_result *out, bergy_arena *arena, bergy_catalog *catalog,
                             bergy_engine *engine, const bergy_merge_request *request,
                             bergy_error *err);

bergy_status bergy_sql_merge_branch(bergy_statement *statement, bergy_error *err);

#endif
