#include "engine/publication.h"

#include <pthread.h>

#include "base/system.h"
#include "base/text.h"

typedef struct publication {
    int64_t id;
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

int64_t bergy_publish(bergy_arena *arena, const char *kind, const void *object)
{
    publication *entry = BERGY_NEW(arena, publication);
    *entry = (publication){
        .id = bergy_random_id(), .kind = kind, .object = object, .link = &publications};
    pthread_mutex_lock(&publications_lock);
    entry->next = publications;
    if (entry->next)
        entry->next->link = &entry->next;
    publications = entry;
    pthread_mutex_unlock(&publications_lock);
    bergy_arena_defer(arena, withdraw, entry);
    return entry->id;
}

const void *bergy_published(const char *kind, int64_t id)
{
    pthread_mutex_lock(&publications_lock);
    const publication *entry = publications;
    while (entry && entry->id != id)
        entry = entry->next;
    const void *object = entry && bergy_text_equal(entry->kind, kind) ? entry->object : NULL;
    pthread_mutex_unlock(&publications_lock);
    return object;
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
