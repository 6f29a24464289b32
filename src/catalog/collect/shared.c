#include "catalog/collect/shared.h"

#include <string.h>

#include "base/system.h"
#include "catalog/collect/record.h"
#include "catalog/collect/roots.h"
#include "catalog/history.h"
#include "catalog/internal.h"
#include "catalog/store/ref.h"
#include "storage/location.h"

static bergy_status add_sharers(bergy_strings *ids, bergy_txn *txn, const char *source,
                                bergy_error *err)
{
    bergy_items items;
    bergy_item_range range = {BERGY_ITEM_SHARER, bergy_text_format(&txn->arena, "%s ", source)};
    BERGY_TRY(bergy_item_list(&items, txn->catalog->store, &txn->arena, range, err));
    for (size_t i = 0; i < items.count; i++)
        BERGY_PUSH(&txn->arena, ids, items.items[i].key + strlen(range.prefix));
    return BERGY_OK;
}

bergy_status bergy_table_seems_shared(bool *out, bergy_txn *txn, const bergy_object *object,
                                      const char *uuid, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    bergy_store *store = txn->catalog->store;
    bergy_strings ids = {0};
    bergy_stored_refs refs;
    *out = false;
    if (txn->mirror)
        return BERGY_OK;
    BERGY_PUSH(arena, &ids, object->id);
    BERGY_TRY(add_sharers(&ids, txn, object->id, err));
    if (uuid)
        BERGY_TRY(add_sharers(&ids, txn, uuid, err));
    BERGY_TRY(bergy_store_read_refs(&refs, store, arena, NULL, err));
    for (size_t i = 0; i < refs.count && !*out; i++) {
        size_t first =
            !txn->options.commit && bergy_text_equal(refs.items[i].name, txn->options.ref);
        bergy_commit head;
        if (first == ids.count)
            continue;
        BERGY_TRY(bergy_history_commit(&head, txn->catalog, arena, refs.items[i].commit_id, err));
        for (size_t j = first; j < ids.count && !*out; j++) {
            bergy_tree_entries found;
            BERGY_TRY(bergy_tree_scan(&found, arena, store, head.root,
                                      bergy_key_of_id(arena, ids.items[j]), err));
            *out = found.count > 0;
        }
    }
    return BERGY_OK;
}

typedef struct comparison {
    bergy_map names; /* The last parts of the locations of the table's files. */
    bergy_map paths; /* The same in full. Only a file with one of the names is looked up here. */
    bergy_io *io;
    bool overlaps;
} comparison;

static bergy_bytes name_of(const bergy_reachable *file)
{
    const char *slash = strrchr(file->location, '/');
    return bergy_bytes_of(slash ? slash + 1 : file->location);
}

/* Without scheme and authority, which have several spellings: a doubt counts as sharing. */
static bergy_bytes path_of(bergy_arena *arena, const bergy_reachable *file)
{
    const char *location;
    bergy_error ignored;
    if (bergy_location_resolve(&location, arena, file->location, &ignored) != BERGY_OK)
        location = file->location;
    location = bergy_real_location(arena, location);
    const char *authority = strstr(location, "://");
    const char *path = authority ? strchr(authority + strlen("://"), '/') : NULL;
    return bergy_bytes_of(path ? path : location);
}

static bergy_status add_name(const bergy_reachable *file, void *context, bergy_error *err)
{
    comparison *self = context;
    (void)err;
    if (file->kind == BERGY_REACHABLE_OLD_METADATA)
        return BERGY_OK;
    bergy_map_put(&self->names, name_of(file), NULL);
    bergy_map_put(&self->paths, path_of(self->paths.arena, file), NULL);
    return BERGY_OK;
}

/* A file that is surely not there cannot be taken from the other root. */
static bergy_status compare_name(const bergy_reachable *file, void *context, bergy_error *err)
{
    comparison *self = context;
    bergy_io_file found;
    if (!self->overlaps && bergy_map_has(&self->names, name_of(file)) &&
        bergy_map_has(&self->paths, path_of(self->paths.arena, file)))
        self->overlaps = bergy_io_stat(&found, self->io, file->location, err) != BERGY_NOT_FOUND;
    return BERGY_OK;
}

static bergy_status compare_root(bergy_catalog *catalog, const bergy_root *root, bergy_walk walk,
                                 bergy_error *err)
{
    bergy_contents contents;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = bergy_root_load(&contents, catalog, &scratch, root, err);
    if (status == BERGY_OK && contents.table)
        status = bergy_root_walk(catalog, root, contents.table, walk, err);
    bergy_arena_release(&scratch);
    return status;
}

bergy_status bergy_table_find_sharer(const char **out, bergy_txn *txn, const bergy_object *object,
                                     const bergy_metadata *table, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    bergy_catalog *catalog = txn->catalog;
    comparison self = {{.arena = arena}, {.arena = arena}, catalog->io};
    bergy_roots roots;
    *out = NULL;
    if (txn->mirror)
        return BERGY_OK;
    /* A snapshot that has lost its files can share none, and may well be what is to be removed. */
    bergy_walk own = {add_name, bergy_walk_pass_missing, &self, &(bergy_map){.arena = arena}};
    bergy_walk other = {compare_name, NULL, &self, &(bergy_map){.arena = arena}};
    BERGY_TRY(bergy_reachable_walk(catalog->io, table, &own, err));
    BERGY_TRY(
        bergy_roots_find(&roots, bergy_root_finder_new(arena, catalog, bergy_clock_now_ms()), err));
    for (size_t i = 0; i < roots.count && !*out; i++) {
        const bergy_root *root = &roots.items[i];
        if (root->kind == BERGY_ROOT_BRANCH && bergy_text_equal(root->ref, txn->options.ref) &&
            bergy_text_equal(root->object->id, object->id))
            continue;
        if (compare_root(catalog, root, other, err) != BERGY_OK)
            return bergy_wrap(err, "finding the files of %s", bergy_root_label(arena, root));
        if (self.overlaps)
            *out = bergy_root_label(arena, root);
    }
    return BERGY_OK;
}
