#include "engine/publication.h"

#include <pthread.h>

#include "base/system.h"
#include "base/text.h"

typedef struct publication {
    int64_t id;
    size_t part_count;
    const char *kind;
    const void *object;
    struct publication *next;
    struct publication **link; /* What points at this one. */
} publication;

static pthread_mutex_t publications_lock = PTHREAD_MUTEX_INITIALIZER;
static publication *publications;

static void withdraw(void *resource)
{
    publication *entry = resource;
    pthread_mutex_lock(&publications_lock);
    *entry->link = entry->next;
    if (entry->next)
        entry->next->link = entry->link;
    pthread_mutex_unlock(&publications_lock);
}

int64_t bergy_publish_parts(bergy_arena *arena, const char *kind, const void *object, size_t count)
{
    publication *entry = BERGY_NEW(arena, publication);
    /* Halved, so that the last part's number cannot overflow. */
    *entry = (publication){bergy_random_id() / 2, count, kind, object, .link = &publications};
    pthread_mutex_lock(&publications_lock);
    entry->next = publications;
    if (entry->next)
        entry->next->link = &entry->next;
    publications = entry;
    pthread_mutex_unlock(&publications_lock);
    bergy_arena_defer(arena, withdraw, entry);
    return entry->id;
}

int64_t bergy_publish(bergy_arena *arena, const char *kind, const void *object)
{
    return bergy_publish_parts(arena, kind, object, 1);
}

const void *bergy_published_part(size_t *part, const char *kind, int64_t id)
{
    pthread_mutex_lock(&publications_lock);
    const publication *entry = publications;
    while (entry && (id < entry->id || (size_t)(id - entry->id) >= entry->part_count))
        entry = entry->next;
    const void *object = entry && bergy_text_equal(entry->kind, kind) ? entry->object : NULL;
    *part = object ? (size_t)(id - entry->id) : 0;
    pthread_mutex_unlock(&publications_lock);
    return object;
}

const void *bergy_published(const char *kind, int64_t id)
{
    size_t part;
    return bergy_published_part(&part, kind, id);
}

void bergy_published_visit(const char *kind, void (*visit)(const void *object, void *context),
                           void *context)
{
    pthread_mutex_lock(&publications_lock);
    for (const publication *entry = publications; entry; entry = entry->next) {
        if (bergy_text_equal(entry->kind, kind))
            visit(entry->object, context);
    }
    pthread_mutex_unlock(&publications_lock);
}
