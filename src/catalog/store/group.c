#include "catalog/store/group.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    /* Bounds the wait of the first member, and of other processes. */
    MEMBERS_MAX = 32
};

struct bergy_group {
    pthread_mutex_t lock; /* Guards the next two. */
    STAILQ_HEAD(, bergy_group_member) queue;
    bool has_leader;
    _Atomic pthread_t writer; /* Or 0. */
    /* Only the leader uses these. The first is itself, and the last has the current job. */
    bergy_group_member *members[MEMBERS_MAX];
    size_t member_count;
};

static void destroy(void *group)
{
    pthread_mutex_destroy(&((bergy_group *)group)->lock);
}

bergy_group *bergy_group_new(bergy_arena *arena)
{
    bergy_group *group = BERGY_NEW(arena, bergy_group);
    pthread_mutex_init(&group->lock, NULL);
    STAILQ_INIT(&group->queue);
    bergy_arena_defer(arena, destroy, group);
    return group;
}

bool bergy_group_join(bergy_group *group, bergy_group_member *self)
{
    sem_init(&self->told, 0, 0);
    pthread_mutex_lock(&group->lock);
    bool must_wait = group->has_leader;
    self->must_lead = !must_wait;
    group->has_leader = true;
    if (must_wait)
        STAILQ_INSERT_TAIL(&group->queue, self, in_queue);
    pthread_mutex_unlock(&group->lock);

    while (must_wait && sem_wait(&self->told) != 0)
        continue; /* A signal came. */
    sem_destroy(&self->told);
    if (!self->must_lead)
        return false;
    group->writer = pthread_self();
    group->members[0] = self;
    group->member_count = 1;
    return true;
}

bool bergy_group_is_writer(bergy_group *group)
{
    return pthread_equal(group->writer, pthread_self());
}

bool bergy_group_has_members(const bergy_group *group)
{
    return group->member_count > 1;
}

static bergy_group_member *dequeue_locked(bergy_group *group)
{
    bergy_group_member *first = STAILQ_FIRST(&group->queue);
    if (first)
        STAILQ_REMOVE_HEAD(&group->queue, in_queue);
    return first;
}

bergy_group_member *bergy_group_next(bergy_group *group)
{
    if (group->member_count == MEMBERS_MAX)
        return NULL;
    pthread_mutex_lock(&group->lock);
    bergy_group_member *next = dequeue_locked(group);
    pthread_mutex_unlock(&group->lock);
    if (next)
        group->members[group->member_count++] = next;
    return next;
}

static void hand_over(bergy_group *group)
{
    group->writer = 0;
    pthread_mutex_lock(&group->lock);
    bergy_group_member *successor = dequeue_locked(group);
    group->has_leader = successor != NULL;
    pthread_mutex_unlock(&group->lock);
    if (!successor)
        return;
    successor->must_lead = true;
    sem_post(&successor->told);
}

void bergy_group_end(bergy_group *group, bergy_status status, const bergy_error *failure)
{
    /* The successor starts first, and then owns the group's own list. */
    bergy_group_member *members[MEMBERS_MAX];
    size_t count = group->member_count;
    memcpy(members, group->members, sizeof members);
    for (size_t i = 0; i + 1 < count; i++) {
        members[i]->status = failure ? failure->code : BERGY_OK;
        if (failure)
            *members[i]->err = *failure;
    }
    members[count - 1]->status = status;
    hand_over(group);
    for (size_t i = 1; i < count; i++)
        sem_post(&members[i]->told);
}
