/* Merging one catalog commit into a branch. docs/merging.md has the rules. */
#ifndef BERGY_CATALOG_MERGE_H
#define BERGY_CATALOG_MERGE_H

#include "catalog/history.h"

struct bergy_merge_engine;

/** What to do about an object that conflicts. */
typedef enum bergy_merge_choice {
    BERGY_MERGE_REFUSE,
    BERGY_MERGE_TAKE_SOURCE,
    BERGY_MERGE_TAKE_TARGET,
} bergy_merge_choice;

typedef struct bergy_merge_rule {
    bergy_name name; /* With its namespace, as either side has it. ASCII case does not count. */
    bergy_merge_choice choice;
} bergy_merge_rule;

typedef struct bergy_merge_options {
    bergy_commit source;
    bergy_merge_choice choice; /* For the objects that no rule names. */
    BERGY_VECTOR(bergy_merge_rule) rules;
    bool is_dry_run;
} bergy_merge_options;

/** What becomes of one object that the source changed. */
typedef struct bergy_merge_outcome {
    bergy_object_kind kind;
    bergy_name name;
    /* "create", "drop", "change", "take source", "take target" or "conflict". */
    const char *action;
    const char *conflict; /* The cause, even if a side was taken; or NULL. */
    bool is_refused;
} bergy_merge_outcome;

typedef struct bergy_merge_report {
    bergy_commit base;
    bool is_up_to_date; /* The target already has the source, so no commit is needed. */
    BERGY_VECTOR(bergy_merge_outcome) outcomes;
    size_t refused_count;
} bergy_merge_report;

/**
 * Stage the merge in `txn`, which is at the target and has nothing staged. `out` lives in the
 * transaction's arena. After a failure or a dry run, the transaction must not be committed. If its
 * commit is overtaken, merge again.
 *
 * @return BERGY_CONFLICT, with `out` filled in, if an object is refused and it is no dry run; or
 * if there are several merge bases.
 */
bergy_status bergy_merge_stage(bergy_merge_report *out, bergy_txn *txn,
                               const bergy_merge_options *options,
                               struct bergy_merge_engine *engine, bergy_error *err);

#endif
