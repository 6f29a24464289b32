/* A merge of two commits, for the files that plan and stage it. */
#ifndef BERGY_CATALOG_MERGE_STATE_H
#define BERGY_CATALOG_MERGE_STATE_H

#include "catalog/merge.h"
#include "table/merge.h"

/** One object that the source changed. It is NULL in a state that lacks it. */
typedef struct bergy_merge_item {
    const bergy_object *base;
    const bergy_object *source;
    const bergy_object *target;
    const bergy_object *result; /* Takes the target's place. */
    bergy_table_merge *table;   /* What is then done to it, or NULL. */
    const char *conflict;       /* Or NULL. */
    bergy_merge_choice choice;  /* What was done about that. */
} bergy_merge_item;

typedef struct bergy_merger {
    bergy_txn *txn;
    bergy_arena *arena;
    const bergy_merge_options *options;
    bergy_merge_engine *engine;
    BERGY_VECTOR(bergy_merge_item *) items;
    bergy_map by_id; /* The items, by their ids in any state. */
} bergy_merger;

/** Decide the item's result, or note its conflict and do what the options say about that. */
bergy_status bergy_merge_item_plan(bergy_merger *merger, bergy_merge_item *item, bergy_error *err);
/** The second half of that. */
bergy_status bergy_merge_item_settle(bergy_merger *merger, bergy_merge_item *item,
                                     const char *conflict, bergy_error *err);
/** Whether `side`, which may be NULL, holds something else than `base`. Names do not count. */
bergy_status bergy_merge_contents_differ(bool *out, const bergy_merger *merger,
                                         const bergy_object *base, const bergy_object *side,
                                         bergy_error *err);
/** Whether the rule names the item, in any state. */
bool bergy_merge_rule_matches(const bergy_merge_rule *rule, const bergy_merge_item *item);

#endif
