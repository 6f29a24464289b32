/*
 * Group commit: the writes of several threads go into one database transaction, and share its sync.
 *
 * Threads queue. The first leads: it does its own job and those of the threads behind it, which is
 * quicker than waking each in turn, and then ends the transaction. No thread waits for company.
 */
#ifndef BERGY_CATALOG_STORE_GROUP_H
#define BERGY_CATALOG_STORE_GROUP_H

#include <semaphore.h>
#include <sys/queue.h>

#include "base/buffer.h"

typedef struct bergy_group bergy_group;

typedef struct bergy_group_member {
    void *job;
    bergy_error *err;
    bergy_status status; /* Of its job, once the group has ended. */
    /* The rest is private. */
    STAILQ_ENTRY(bergy_group_member) in_queue;
    sem_t told;
    bool must_lead;
} bergy_group_member;

/** It lives as long as `arena`. */
bergy_group *bergy_group_new(bergy_arena *arena);

/** Wait until the caller must lead, which gives true, or until a leader has done its job. */
bool bergy_group_join(bergy_group *group, bergy_group_member *self);
/** Whether the calling thread leads. The functions below are only for that thread. */
bool bergy_group_is_writer(bergy_group *group);

/** Whether the transaction holds jobs before the current one. */
bool bergy_group_has_members(const bergy_group *group);
/** Make the next job the current one. NULL if none is queued, or if the group is full. */
bergy_group_member *bergy_group_next(bergy_group *group);

/**
 * Tell the current job's member `status`, and the earlier ones `failure`, which is NULL if the
 * transaction was committed. The next in the queue then leads.
 */
void bergy_group_end(bergy_group *group, bergy_status status, const bergy_error *failure);

#endif
