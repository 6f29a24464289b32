#include "catalog/collect/needed.h"

#include "base/system.h"
#include "storage/location.h"

typedef struct search {
    bergy_arena *arena;
    bergy_map wanted; /* Each location, under itself. */
    bool takes_folders;
    const char *found;
} search;

static void look_at(search *self, const char *location)
{
    const char *resolved;
    bergy_error ignored;
    if (self->found)
        return;
    if (bergy_location_resolve(&resolved, self->arena, location, &ignored) != BERGY_OK)
        resolved = location;
    self->found = bergy_map_get(&self->wanted, bergy_bytes_of(resolved));
    for (size_t size = 0; self->takes_folders && !self->found && resolved[size]; size++)
        if (resolved[size] == '/')
            self->found =
                bergy_map_get(&self->wanted, (bergy_bytes){(const uint8_t *)resolved, size});
}

static bergy_status visit(const bergy_reachable *file, void *context, bergy_error *err)
{
    (void)err;
    look_at(context, file->location);
    return BERGY_OK;
}

bergy_status bergy_needed_by_roots(const char **out, bergy_catalog *catalog, bergy_arena *arena,
                                   bergy_strings locations, bergy_error *err)
{
    search self = {arena, {.arena = arena}, .takes_folders = true};
    bergy_roots roots;
    for (size_t i = 0; i < locations.count; i++)
        bergy_map_put(&self.wanted, bergy_bytes_of(locations.items[i]), (void *)locations.items[i]);
    BERGY_TRY(
        bergy_roots_find(&roots, bergy_root_finder_new(arena, catalog, bergy_clock_now_ms()), err));
    bergy_walk walk = {visit, NULL, &self, &(bergy_map){.arena = arena}};
    for (size_t i = 0; i < roots.count && !self.found; i++) {
        const bergy_root *root = &roots.items[i];
        bergy_contents contents;
        look_at(&self, root->object->metadata_location);
        BERGY_TRY(bergy_root_load(&contents, catalog, arena, root, err));
        if (contents.table)
            BERGY_TRY(bergy_root_walk(catalog, root, contents.table, walk, err));
    }
    *out = self.found;
    return BERGY_OK;
}

bergy_status bergy_needed_by_table(bool *out, bergy_io *io, bergy_arena *arena,
                                   const bergy_metadata *table, const char *location,
                                   bergy_error *err)
{
    search self = {arena, {.arena = arena}};
    bergy_walk walk = {visit, NULL, &self, &(bergy_map){.arena = arena}};
    bergy_map_put(&self.wanted, bergy_bytes_of(location), (void *)location);
    /* The newest first, since that is what most readers want. */
    for (size_t i = table->snapshot_count; i > 0 && !self.found; i--)
        BERGY_TRY(bergy_reachable_walk_snapshot(io, table, &table->snapshots[i - 1], &walk, err));
    if (!self.found)
        BERGY_TRY(bergy_reachable_walk(io, table, &walk, err));
    *out = self.found != NULL;
    return BERGY_OK;
}
