#include "server/confine.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "storage/location.h"
#include "storage/proxy.h"
#include "table/reachable.h"

static const char *const FOLDER_KEYS[] = {"write.data.path", "write.metadata.path",
                                          "write.object-storage.path", "write.folder-storage.path"};

/* Readers differ on what ".." means after a link, and on what a relative path is relative to. */
static bool is_plain(const char *path)
{
    return path[0] == '/' && !strstr(path, "/../") && !bergy_text_ends_with(path, "/..");
}

/* With links followed as far as it exists, and a slash at its end. NULL if that is not certain. */
static const char *real_place(bergy_arena *arena, const char *location)
{
    const char *path;
    char real[PATH_MAX];
    struct stat link;
    bergy_error ignored;
    if (bergy_location_scheme(location) != BERGY_SCHEME_OTHER) {
        bool is_sound = bergy_location_resolve(&path, arena, location, &ignored) == BERGY_OK;
        return is_sound ? bergy_location_join(arena, path, "") : NULL;
    }
    if (bergy_location_to_path(&path, location, &ignored) != BERGY_OK || !is_plain(path) ||
        strlen(path) >= PATH_MAX)
        return NULL;
    char *known = bergy_text_copy(arena, path);
    while (!realpath(*known ? known : "/", real)) {
        if (errno != ENOENT || lstat(known, &link) == 0)
            return NULL;
        *strrchr(known, '/') = '\0';
    }
    return bergy_location_join(arena, bergy_location_join(arena, real, path + strlen(known)), "");
}

static bool holds(bergy_arena *arena, const char *folder, const char *place)
{
    /* Spares the system calls in the usual case: a folder with no link in its own path. */
    const char *path;
    bergy_error ignored;
    if (bergy_location_to_path(&path, folder, &ignored) == BERGY_OK &&
        bergy_text_starts_with(place, bergy_location_join(arena, path, "")))
        return true;
    const char *root = real_place(arena, folder);
    return root && bergy_text_starts_with(place, root);
}

bergy_status bergy_confine_location(const bergy_service *service, const char *location,
                                    bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const char *place = real_place(&scratch, location);
    bool is_allowed = place && holds(&scratch, bergy_catalog_warehouse(service->catalog), place);
    for (size_t i = 0; place && !is_allowed && i < service->allowed_locations.count; i++)
        is_allowed = holds(&scratch, service->allowed_locations.items[i], place);
    bergy_arena_release(&scratch);
    if (is_allowed)
        return BERGY_OK;
    return bergy_fail(err, BERGY_DENIED,
                      "location \"%s\" is denied: it must be an absolute one, without \"..\", in "
                      "the warehouse or in the server's \"allowed-locations\"",
                      location);
}

static bergy_status check_call(const char **location, bergy_io_call call, bergy_arena *scratch,
                               void *context, bergy_error *err)
{
    (void)call;
    (void)scratch;
    return bergy_confine_location(context, *location, err);
}

bergy_io *bergy_confine_io(bergy_arena *arena, const bergy_service *service)
{
    bergy_io_hooks hooks = {.before = check_call, .context = (void *)service};
    return bergy_io_proxy(arena, bergy_catalog_io(service->catalog), hooks);
}

bergy_status bergy_confine_writes(const bergy_service *service, const char *location,
                                  const bergy_json *properties, bergy_error *err)
{
    BERGY_TRY(bergy_confine_location(service, location, err));
    for (size_t i = 0; i < BERGY_COUNT(FOLDER_KEYS); i++) {
        const char *folder = bergy_json_get_string(properties, FOLDER_KEYS[i]);
        if (folder && bergy_confine_location(service, folder, err) != BERGY_OK)
            return bergy_wrap(err, "property \"%s\"", FOLDER_KEYS[i]);
    }
    if (bergy_json_get(properties, "write.metadata.path"))
        return BERGY_OK;
    /* The folder that the server itself writes to may be a link. */
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status =
        bergy_confine_location(service, bergy_location_join(&scratch, location, "metadata"), err);
    bergy_arena_release(&scratch);
    return status;
}

bool bergy_confine_is_same_place(const char *location, const bergy_json *properties,
                                 const char *old_location, const bergy_json *old_properties)
{
    for (size_t i = 0; i < BERGY_COUNT(FOLDER_KEYS); i++) {
        const char *folder = bergy_json_get_string(properties, FOLDER_KEYS[i]);
        if (folder &&
            !bergy_text_equal(folder, bergy_json_get_string(old_properties, FOLDER_KEYS[i])))
            return false;
    }
    return bergy_text_equal(location, old_location);
}

bool bergy_confine_is_own(const bergy_metadata *table, const char *location)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const char *place = real_place(&scratch, location);
    bool is_own = place && holds(&scratch, table->location, place);
    for (size_t i = 0; place && !is_own && i < BERGY_COUNT(FOLDER_KEYS); i++) {
        const char *folder = bergy_json_get_string(table->properties, FOLDER_KEYS[i]);
        is_own = folder && holds(&scratch, folder, place);
    }
    bergy_arena_release(&scratch);
    return is_own;
}

bergy_status bergy_blame_client(bergy_error *err)
{
    if (err->code == BERGY_NOT_FOUND || err->code == BERGY_CORRUPT)
        err->code = BERGY_INVALID;
    return bergy_failure(err);
}

typedef struct inspection {
    const bergy_service *service;
    const bergy_metadata *table;
    const bergy_metadata *base;
    bergy_io *io;
    bergy_avro_cache *cache;
    bergy_map known; /* Manifests that the table had, or that have passed. */
    bool is_administrator;
    bergy_map inherited; /* Every file of `base`, once one has been asked for. */
} inspection;

static bergy_status pass(const bergy_reachable *file, void *context, bergy_error *err)
{
    (void)file;
    (void)context;
    (void)err;
    return BERGY_OK;
}

/* Whoever could name another table's file in their own table could then read it. */
static bergy_status check_file(inspection *self, const char *location, bergy_error *err)
{
    BERGY_TRY(bergy_confine_location(self->service, location, err));
    if (self->is_administrator || bergy_confine_is_own(self->table, location))
        return BERGY_OK;
    if (self->base && self->inherited.entries.count == 0)
        BERGY_TRY(bergy_reachable_walk(self->io, self->base,
                                       &(bergy_walk){pass, .seen = &self->inherited}, err));
    if (bergy_map_has(&self->inherited, bergy_bytes_of(location)))
        return BERGY_OK;
    return bergy_fail(err, BERGY_DENIED,
                      "access denied: \"%s\" is outside the table's location, and only an "
                      "administrator may add such a file",
                      location);
}

static bergy_status check_entry(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    return check_file(context, entry->file.path, err);
}

/* Most of a snapshot's manifests are its parent's, and need not be read again. */
static void learn_parent(inspection *self, bergy_arena *scratch, const bergy_snapshot *snapshot)
{
    const bergy_snapshot *parent =
        self->base ? bergy_metadata_snapshot(self->base, snapshot->parent_id) : NULL;
    bergy_manifest_files manifests;
    bergy_error ignored;
    if (bergy_manifests_list(&manifests, scratch, self->io, parent, &ignored) != BERGY_OK)
        return;
    for (size_t i = 0; i < manifests.count; i++)
        bergy_map_put(&self->known, bergy_bytes_of(manifests.items[i].path), NULL);
}

static bergy_status check_manifests(inspection *self, bergy_arena *scratch,
                                    const bergy_snapshot *snapshot, bergy_error *err)
{
    bergy_manifest_query query = {.visit = check_entry, .context = self, .cache = self->cache};
    bergy_manifest_files manifests;
    if (snapshot->manifest_list)
        BERGY_TRY(check_file(self, snapshot->manifest_list, err));
    BERGY_TRY(bergy_manifests_list(&manifests, scratch, self->io, snapshot, err));
    if (manifests.count > 0)
        learn_parent(self, scratch, snapshot);
    for (size_t i = 0; i < manifests.count; i++) {
        if (!bergy_map_put(&self->known, bergy_bytes_of(manifests.items[i].path), NULL))
            continue;
        BERGY_TRY(check_file(self, manifests.items[i].path, err));
        BERGY_TRY(bergy_manifests_visit(self->io, self->table, &manifests.items[i], &query, err));
    }
    return BERGY_OK;
}

static bergy_status check_snapshot(inspection *self, const bergy_snapshot *snapshot,
                                   bergy_error *err)
{
    const bergy_snapshot *old =
        self->base ? bergy_metadata_snapshot(self->base, snapshot->id) : NULL;
    if (old && bergy_bytes_equal(old->text, snapshot->text))
        return BERGY_OK;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = check_manifests(self, &scratch, snapshot, err);
    bergy_arena_release(&scratch);
    if (status == BERGY_OK)
        return BERGY_OK;
    bergy_blame_client(err);
    return bergy_wrap(err, "checking snapshot %lld", (long long)snapshot->id);
}

static bergy_status check_statistics(inspection *self, const bergy_json *files,
                                     const bergy_json *old_files, bergy_error *err)
{
    if (old_files && files && bergy_json_equal(files, old_files))
        return BERGY_OK;
    for (size_t i = 0; i < bergy_json_size(files); i++) {
        const char *path = bergy_json_get_string(bergy_json_at(files, i), "statistics-path");
        BERGY_TRY(check_file(self, path ? path : "", err));
    }
    return BERGY_OK;
}

static bergy_status check_table(inspection *self, bergy_error *err)
{
    const bergy_metadata *table = self->table;
    const bergy_metadata *base = self->base;
    BERGY_TRY(bergy_confine_writes(self->service, table->location, table->properties, err));
    BERGY_TRY(check_statistics(self, table->statistics, base ? base->statistics : NULL, err));
    BERGY_TRY(check_statistics(self, table->partition_statistics,
                               base ? base->partition_statistics : NULL, err));
    for (size_t i = 0; !base && i < table->metadata_log_count; i++)
        BERGY_TRY(check_file(self, table->metadata_log[i].file, err));
    for (size_t i = 0; i < table->snapshot_count; i++)
        BERGY_TRY(check_snapshot(self, &table->snapshots[i], err));
    return BERGY_OK;
}

bergy_status bergy_confine_table(const bergy_service *service, const bergy_access *access,
                                 const bergy_metadata *table, const bergy_metadata *base,
                                 bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    inspection self = {
        .service = service,
        .table = table,
        .base = base,
        .io = bergy_confine_io(&scratch, service),
        .cache = bergy_avro_cache_new(&scratch),
        .known = {.arena = &scratch},
        .is_administrator = bergy_access_is_administrator(access),
        .inherited = {.arena = &scratch},
    };
    bergy_status status = check_table(&self, err);
    bergy_arena_release(&scratch);
    return status;
}
