/*
 * Group commit: threads write in turn into one database transaction, and share its one sync.
 *
 * A thread enters and writes. If it may defer, it awaits the outcome. Otherwise it ends the
 * transaction, and leaves with the outcome for all who await it. No thread waits for company.
 */
#ifndef BERGY_CATALOG_STORE_GROUP_H
#define BERGY_CATALOG_STORE_GROUP_H

#include "base/buffer.h"

typedef struct bergy_group bergy_group;

/** It lives as long as `arena`. */
bergy_group *bergy_group_new(bergy_arena *arena);

/** Wait to be the only writer. */
void bergy_group_enter(bergy_group *group);
/** Whether the calling thread is. The functions below are only for that thread. */
bool bergy_group_is_writer(bergy_group *group);

/** Whether other threads await the outcome. */
bool bergy_group_has_members(const bergy_group *group);
/** Whether another thread is sure to enter, and the group has room. */
bool bergy_group_may_defer(bergy_group *group);

/** Make way for the next writer, and return what the last one leaves with. */
bergy_status bergy_group_await(bergy_group *group, bergy_error *err);
/** `failure` is NULL if the transaction was committed. */
void bergy_group_leave(bergy_group *group, const bergy_error *failure);

#endif
