#include "catalog/client/vended.h"

#include <pthread.h>
#include <string.h>

#include "base/map.h"
#include "base/system.h"
#include "storage/router.h"
#include "storage/storage.h"

#define EXPIRY_KEY "s3.session-token-expires-at-ms"

enum {
    RENEWAL_MARGIN_MS = 5 * 60 * 1000,
    RENEWAL_PAUSE_MS = 1000,
};

/* How to reach the locations that start with one prefix. */
typedef struct grant {
    bergy_arena arena;
    const bergy_json *settings;
    bergy_io *io;
    bergy_name table;
    int64_t renew_at_ms;
} grant;

struct bergy_vended {
    bergy_io *io;
    bergy_client *client;
    const bergy_json *settings; /* The catalog's and the user's. */
    bergy_io *plain;            /* For what no grant covers. */
    pthread_mutex_t lock;
    bergy_arena arena;
    bergy_map grants;    /* By prefix. */
    bergy_arena retired; /* Of replaced grants, which other threads may still be using. */
    size_t holders;
};

/* A catalog says where tables are and how to get in, but has no say over this machine. */
static void overlay(bergy_json *settings, const bergy_json *given)
{
    static const char *const keys[] = {
        "s3.endpoint",      "s3.path-style-access", "s3.region",        "client.region",
        "s3.access-key-id", "s3.secret-access-key", "s3.session-token", EXPIRY_KEY};
    if (bergy_json_get_string(given, "s3.access-key-id")) {
        bergy_json_remove(settings, "s3.session-token");
        bergy_json_remove(settings, EXPIRY_KEY);
    }
    for (size_t i = 0; i < BERGY_COUNT(keys); i++)
        if (bergy_json_get_string(given, keys[i]))
            bergy_json_set(settings, keys[i], bergy_json_get(given, keys[i]));
}

static int64_t renewal_time_ms(const bergy_json *settings)
{
    const char *text = bergy_json_get_string(settings, EXPIRY_KEY);
    int64_t expiry_ms;
    int64_t now_ms = bergy_clock_now_ms();
    if (!text || !bergy_text_to_int64(&expiry_ms, text))
        return INT64_MAX;
    if (expiry_ms <= now_ms)
        return now_ms + RENEWAL_PAUSE_MS;
    int64_t half_ms = (expiry_ms - now_ms) / 2;
    return expiry_ms - (half_ms < RENEWAL_MARGIN_MS ? half_ms : RENEWAL_MARGIN_MS);
}

static void put_grant(bergy_vended *self, const char *prefix, bergy_name table,
                      const bergy_json *settings)
{
    pthread_mutex_lock(&self->lock);
    grant *kept = bergy_map_get(&self->grants, bergy_bytes_of(prefix));
    if (!kept && !bergy_json_equal(settings, self->settings)) {
        kept = BERGY_NEW(&self->arena, grant);
        bergy_arena_init(&kept->arena);
        bergy_map_put(&self->grants, bergy_bytes_of(prefix), kept);
    }
    if (kept && !(kept->settings && bergy_json_equal(settings, kept->settings))) {
        bergy_arena_adopt(&self->retired, &kept->arena);
        kept->settings = bergy_json_deep_copy(&kept->arena, settings);
        kept->io = bergy_storage_new(&kept->arena, settings);
        kept->table = bergy_name_copy(&kept->arena, table);
        kept->renew_at_ms = renewal_time_ms(settings);
    }
    pthread_mutex_unlock(&self->lock);
}

static bergy_json *settings_for(const char *prefix, bergy_arena *arena, const bergy_json *base,
                                const bergy_json *credentials)
{
    const bergy_json *best = NULL;
    size_t best_size = 0;
    for (size_t i = 0; i < bergy_json_size(credentials); i++) {
        const bergy_json *credential = bergy_json_at(credentials, i);
        const char *covered = bergy_json_get_string(credential, "prefix");
        if (covered && bergy_text_starts_with(prefix, covered) && strlen(covered) >= best_size) {
            best = credential;
            best_size = strlen(covered);
        }
    }
    bergy_json *settings = bergy_json_copy(arena, base);
    overlay(settings, bergy_json_get(best, "config"));
    return settings;
}

static void add_folder(bergy_strings *out, bergy_arena *arena, const char *folder)
{
    if (folder && *folder)
        BERGY_PUSH(arena, out,
                   bergy_text_ends_with(folder, "/") ? folder
                                                     : bergy_text_format(arena, "%s/", folder));
}

/*
 * A catalog may vend each table's credentials under one wide prefix, such as "s3", so the table's
 * own folders get grants too, which those of the next table do not replace.
 */
void bergy_vended_accept(bergy_vended *vended, bergy_name table, const bergy_json *reply)
{
    const bergy_json *metadata = bergy_json_get(reply, "metadata");
    const bergy_json *properties = bergy_json_get(metadata, "properties");
    const bergy_json *credentials = bergy_json_get(reply, "storage-credentials");
    bergy_strings prefixes = {0};
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_json *base = bergy_json_deep_copy(&scratch, vended->settings);
    overlay(base, bergy_json_get(reply, "config"));
    add_folder(&prefixes, &scratch, bergy_json_get_string(metadata, "location"));
    add_folder(&prefixes, &scratch, bergy_json_get_string(properties, "write.data.path"));
    add_folder(&prefixes, &scratch, bergy_json_get_string(properties, "write.metadata.path"));
    for (size_t i = 0; i < bergy_json_size(credentials); i++) {
        const char *prefix = bergy_json_get_string(bergy_json_at(credentials, i), "prefix");
        if (prefix)
            BERGY_PUSH(&scratch, &prefixes, prefix);
    }
    for (size_t i = 0; i < prefixes.count; i++)
        put_grant(vended, prefixes.items[i], table,
                  settings_for(prefixes.items[i], &scratch, base, credentials));
    bergy_arena_release(&scratch);
}

/* If this fails, the old credentials serve while they last, and then the storage says why not. */
static void renew(bergy_vended *self, bergy_name table)
{
    const bergy_json *reply;
    bergy_error ignored;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_client_request request = {"GET", BERGY_ROUTE_TABLE, table, "snapshots=refs"};
    if (bergy_client_send(&reply, self->client, &scratch, &request, &ignored) == BERGY_OK)
        bergy_vended_accept(self, table, reply);
    bergy_arena_release(&scratch);
}

/* The one with the longest prefix. A folder may be named without its last slash. */
static grant *find_grant(const bergy_vended *self, const char *location)
{
    grant *best = NULL;
    size_t best_size = 0;
    size_t size = strlen(location);
    for (size_t i = 0; i < self->grants.entries.count; i++) {
        const bergy_map_entry *entry = &self->grants.entries.items[i];
        size_t shared = entry->key.size;
        if (shared == size + 1 && entry->key.data[size] == '/')
            shared = size;
        if (shared <= size && entry->key.size >= best_size &&
            memcmp(location, entry->key.data, shared) == 0) {
            best = entry->value;
            best_size = entry->key.size;
        }
    }
    return best;
}

static bergy_status route(bergy_io **out, const char *location, void *context, bergy_error *err)
{
    (void)err;
    bergy_vended *self = context;
    int64_t now_ms = bergy_clock_now_ms();
    pthread_mutex_lock(&self->lock);
    grant *found = find_grant(self, location);
    if (found && now_ms >= found->renew_at_ms) {
        bergy_name table = found->table;
        found->renew_at_ms = now_ms + RENEWAL_PAUSE_MS;
        pthread_mutex_unlock(&self->lock);
        renew(self, table);
        pthread_mutex_lock(&self->lock);
    }
    *out = found ? found->io : self->plain;
    pthread_mutex_unlock(&self->lock);
    return BERGY_OK;
}

static void close_vended(void *resource)
{
    bergy_vended *self = resource;
    for (size_t i = 0; i < self->grants.entries.count; i++)
        bergy_arena_release(&((grant *)self->grants.entries.items[i].value)->arena);
    bergy_arena_release(&self->retired);
    bergy_arena_release(&self->arena);
    pthread_mutex_destroy(&self->lock);
}

bergy_vended *bergy_vended_new(bergy_arena *arena, bergy_client *client, const bergy_json *settings)
{
    bergy_vended *self = BERGY_NEW(arena, bergy_vended);
    bergy_json *merged = bergy_json_object(arena);
    overlay(merged, bergy_client_config(client, "defaults"));
    overlay(merged, settings);
    for (bergy_json_member member = {0}; bergy_json_next(&member, settings);)
        bergy_json_set(merged, member.key, member.value);
    overlay(merged, bergy_client_config(client, "overrides"));
    self->io = bergy_io_router(arena, route, self);
    self->client = client;
    self->settings = merged;
    self->plain = bergy_storage_new(arena, merged);
    self->grants.arena = &self->arena;
    pthread_mutex_init(&self->lock, NULL);
    bergy_arena_init(&self->arena);
    bergy_arena_init(&self->retired);
    bergy_arena_defer(arena, close_vended, self);
    return self;
}

bergy_io *bergy_vended_io(bergy_vended *vended)
{
    return vended->io;
}

void bergy_vended_hold(bergy_vended *vended)
{
    pthread_mutex_lock(&vended->lock);
    vended->holders++;
    pthread_mutex_unlock(&vended->lock);
}

void bergy_vended_release(bergy_vended *vended)
{
    pthread_mutex_lock(&vended->lock);
    if (--vended->holders == 0)
        bergy_arena_release(&vended->retired);
    pthread_mutex_unlock(&vended->lock);
}
