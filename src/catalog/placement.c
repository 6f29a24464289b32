/* Where new tables and views go, and which of those places are the lake's own. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "catalog/client/mirror.h"
#include "catalog/internal.h"
#include "catalog/receipt.h"
#include "storage/location.h"

enum {
    FOLDER_NAME_SIZE_MAX = 64,
    RESERVATION_MS = 7 * 24 * 60 * 60 * 1000,
};

/* Only a hint to people, so it keeps just what every store and every engine's URIs take. */
static const char *folder_name(bergy_arena *arena, const char *part)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    char *name = bergy_text_slice(arena, part, strnlen(part, FOLDER_NAME_SIZE_MAX));
    for (char *at = name; *at; at++)
        if (!strchr(plain, *at))
            *at = '_';
    return name;
}

bergy_status bergy_txn_namespace_location(const char **out, bergy_txn *txn, bergy_name name,
                                          bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    *out = txn->catalog->warehouse;
    if (txn->catalog->is_warehouse_lost)
        return bergy_fail(err, BERGY_CORRUPT,
                          "the catalog is damaged, and cannot tell where its warehouse is");
    for (size_t i = 0; i < name.count; i++) {
        const bergy_object *level;
        BERGY_TRY(bergy_txn_require(&level, txn, (bergy_name){name.parts, i + 1},
                                    BERGY_OBJECT_NAMESPACE, err));
        const char *chosen = bergy_json_get_string(level->properties, "location");
        *out =
            chosen ? chosen : bergy_location_join(arena, *out, folder_name(arena, name.parts[i]));
    }
    return BERGY_OK;
}

bergy_status bergy_txn_new_location(const char **out, bergy_txn *txn, bergy_name name,
                                    bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    const char *folder;
    BERGY_TRY(bergy_name_check(name, err));
    if (txn->mirror) {
        *out = BERGY_LOCATION_OPEN;
        return BERGY_OK;
    }
    BERGY_TRY(bergy_txn_namespace_location(&folder, txn, bergy_name_parent(name), err));
    const char *own = bergy_text_format(arena, "%s-%s", folder_name(arena, bergy_name_last(name)),
                                        bergy_catalog_new_id(arena));
    return bergy_location_resolve(out, arena, bergy_location_join(arena, folder, own), err);
}

static bergy_status stop_at_file(const bergy_io_file *file, void *context, bergy_error *err)
{
    (void)context;
    return bergy_fail(err, BERGY_NOT_EMPTY, "found \"%s\"", file->location);
}

static bool contains(bergy_arena *arena, const char *folder, const char *location)
{
    return bergy_text_starts_with(bergy_location_join(arena, location, ""),
                                  bergy_location_join(arena, folder, ""));
}

static const char *reservation_key(bergy_txn *txn, const char *resolved, const char *uuid)
{
    return bergy_text_format(&txn->arena, "location %s %s", uuid, resolved);
}

bergy_status bergy_txn_claim(const char **out, bergy_txn *txn, const char *location,
                             const char *uuid, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    const bergy_catalog *catalog = txn->catalog;
    const char *resolved;
    *out = NULL;
    BERGY_TRY(bergy_location_resolve(&resolved, arena, location, err));
    /* These may be empty now, but will hold the catalog and other tables. */
    if (contains(arena, resolved, catalog->folder_location) ||
        contains(arena, resolved, catalog->warehouse))
        return BERGY_OK;
    bergy_status status = bergy_io_list(catalog->io, resolved, stop_at_file, NULL, err);
    if (status == BERGY_OK)
        *out = resolved;
    if (status != BERGY_NOT_EMPTY)
        return status;
    bergy_receipt reservation = {0};
    if (uuid)
        BERGY_TRY(bergy_receipt_read(&reservation, txn->catalog, arena,
                                     reservation_key(txn, resolved, uuid), err));
    const char *home;
    BERGY_TRY(bergy_catalog_home(&home, catalog, arena, err));
    if (bergy_text_equal(reservation.body, home))
        *out = resolved;
    return BERGY_OK;
}

bergy_status bergy_txn_reserve_location(bergy_txn *txn, const bergy_metadata *table,
                                        bergy_error *err)
{
    const char *resolved;
    BERGY_TRY(bergy_txn_claim(&resolved, txn, table->location, NULL, err));
    if (!resolved)
        return BERGY_OK;
    bergy_receipt reservation = {.key = reservation_key(txn, resolved, table->uuid),
                                 .expires_ms = bergy_clock_now_ms() + RESERVATION_MS};
    BERGY_TRY(bergy_catalog_home(&reservation.body, txn->catalog, &txn->arena, err));
    return bergy_receipt_write(txn->catalog, &reservation, err);
}

/* A symbolic link must not hide that two locations are one place, even if they do not exist. */
static const char *real_place(bergy_arena *arena, const char *location)
{
    const char *path;
    char real[PATH_MAX];
    bergy_error ignored;
    if (bergy_location_to_path(&path, location, &ignored) != BERGY_OK)
        return location;
    if (realpath(path, real))
        return bergy_text_copy(arena, real);
    char *folder = bergy_text_copy(arena, path);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (realpath(folder, real))
            return bergy_location_join(arena, real, path + (slash - folder));
    }
    return path;
}

const char *bergy_real_location(bergy_arena *arena, const char *location)
{
    const char *place = real_place(arena, location);
    return *place == '/' ? bergy_text_format(arena, "file://%s", place) : place;
}

bergy_status bergy_claims_cover(bool *out, bergy_arena *arena, const bergy_claims *claims,
                                const char *location, bergy_error *err)
{
    BERGY_TRY(bergy_location_resolve(&location, arena, location, err));
    const char *place = real_place(arena, location);
    *out = false;
    for (size_t i = 0; i < claims->count && !*out; i++)
        *out = contains(arena, real_place(arena, claims->items[i].location), place);
    return BERGY_OK;
}

static bergy_status check_claims(bergy_txn *txn, bergy_arena *scratch, const char *location,
                                 bool of_dropped_objects, bergy_error *err)
{
    bergy_store *store = txn->catalog->store;
    bergy_claims claims;
    BERGY_TRY(store->ops->read_claims(&claims, store, scratch, err));
    const char *place = real_place(scratch, location);
    for (size_t i = 0; i < claims.count; i++) {
        const bergy_claim *claim = &claims.items[i];
        const char *claimed = real_place(scratch, claim->location);
        if (!contains(scratch, claimed, place) && !contains(scratch, place, claimed))
            continue;
        const bergy_object *owner;
        BERGY_TRY(bergy_txn_get(&owner, txn, bergy_key_of_id(scratch, claim->object_id), err));
        if (owner)
            return bergy_fail(err, BERGY_INVALID,
                              "\"%s\" overlaps the location that this lake created for %s \"%s\"",
                              location, bergy_object_kind_name(owner->kind),
                              bergy_name_text(scratch, owner->name));
        if (of_dropped_objects)
            return bergy_fail(err, BERGY_INVALID,
                              "\"%s\" overlaps the location that this lake created for a table or "
                              "view that was dropped",
                              location);
    }
    return BERGY_OK;
}

static bergy_status check_place(bergy_txn *txn, const char *location, bool of_dropped_objects,
                                bergy_error *err)
{
    if (txn->mirror) /* No location of a REST catalog is the lake's own. */
        return BERGY_OK;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = check_claims(txn, &scratch, location, of_dropped_objects, err);
    bergy_arena_release(&scratch);
    return status;
}

bergy_status bergy_txn_check_foreign(bergy_txn *txn, const char *location, bergy_error *err)
{
    return check_place(txn, location, true, err);
}

bergy_status bergy_txn_check_unused(bergy_txn *txn, const char *location, bergy_error *err)
{
    return check_place(txn, location, false, err);
}
