#include "catalog/store/group.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum {
    /* Bounds the wait of the first member, and of other processes. */
    MEMBERS_MAX = 32
};

typedef struct member {
    sem_t told;
    bergy_status status;
    bergy_error *err;
} member;

struct bergy_group {
    atomic_size_t queued;
    _Atomic pthread_t writer; /* Or 0. */
    pthread_mutex_t lock;     /* The writer holds it. */
    member *members[MEMBERS_MAX];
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
    bergy_arena_defer(arena, destroy, group);
    return group;
}

void bergy_group_enter(bergy_group *group)
{
    group->queued++;
    pthread_mutex_lock(&group->lock);
    group->queued--;
    group->writer = pthread_self();
}

bool bergy_group_is_writer(bergy_group *group)
{
    return pthread_equal(group->writer, pthread_self());
}

bool bergy_group_has_members(const bergy_group *group)
{
    return group->member_count > 0;
}

bool bergy_group_may_defer(bergy_group *group)
{
    return group->queued > 0 && group->member_count < MEMBERS_MAX;
}

static void make_way(bergy_group *group)
{
    group->writer = 0;
    pthread_mutex_unlock(&group->lock);
}

bergy_status bergy_group_await(bergy_group *group, bergy_error *err)
{
    member self = {.err = err};
    sem_init(&self.told, 0, 0);
    group->members[group->member_count++] = &self;
    make_way(group);
    while (sem_wait(&self.told) != 0)
        continue; /* A signal came. */
    sem_destroy(&self.told);
    return self.status;
}

void bergy_group_leave(bergy_group *group, const bergy_error *failure)
{
    for (size_t i = 0; i < group->member_count; i++) {
        member *waiting = group->members[i];
        waiting->status = failure ? failure->code : BERGY_OK;
        if (failure)
            *waiting->err = *failure;
        sem_post(&waiting->told);
    }
    group->member_count = 0;
    make_way(group);
}
