/* The locations in which a run may delete, and the files in them. */
#include <string.h>

#include "catalog/collect/record.h"
#include "catalog/collect/sweep.h"
#include "catalog/internal.h"
#include "storage/location.h"

enum {
    GENERATED_DIGITS = 32,
};

typedef struct listing {
    bergy_sweep *sweep;
    bergy_area *area;
} listing;

const char *bergy_sweep_path_of(const char *location)
{
    if (bergy_location_scheme(location) == BERGY_SCHEME_OTHER)
        return NULL;
    return strchr(strstr(location, "://") + strlen("://"), '/');
}

bool bergy_area_is_generated(const bergy_area *area)
{
    const char *mark = strrchr(area->claim.location, '-');
    return mark && strlen(mark + 1) == GENERATED_DIGITS &&
           strspn(mark + 1, "0123456789abcdef") == GENERATED_DIGITS;
}

static void put_tenant(bergy_sweep *self, const char *location, const char *id)
{
    const char *known = bergy_map_get(&self->tenants, bergy_bytes_of(location));
    if (!bergy_text_equal(known, id))
        bergy_map_put(&self->tenants, bergy_bytes_of(location),
                      known ? "" : bergy_text_copy(self->arena, id));
}

void bergy_sweep_add_tenant(bergy_sweep *self, const char *location, const char *id)
{
    const char *resolved;
    bergy_error ignored;
    /* What cannot be resolved is on no storage that a run can list. */
    if (bergy_location_resolve(&resolved, self->arena, location, &ignored) == BERGY_OK)
        put_tenant(self, bergy_real_location(self->arena, resolved), id);
}

bergy_status bergy_sweep_add_foreign(bergy_sweep *self, bergy_error *err)
{
    bergy_items items;
    if (bergy_catalog_is_rest(self->catalog))
        return BERGY_OK;
    BERGY_TRY(bergy_item_list(&items, self->catalog->store, self->arena,
                              (bergy_item_range){BERGY_ITEM_FOREIGN}, err));
    for (size_t i = 0; i < items.count; i++) {
        const char *location = bergy_json_get_string(items.items[i].value, "location");
        if (!location)
            return bergy_fail(err, BERGY_CORRUPT, "the catalog has lost a registered location");
        bergy_sweep_add_tenant(self, location, "");
    }
    return BERGY_OK;
}

bool bergy_sweep_owns(const bergy_sweep *self, const bergy_candidate *candidate)
{
    const bergy_area *area = candidate->area;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const char *real = bergy_text_format(&scratch, "%s%s", area->real_location,
                                         candidate->file.location + strlen(area->claim.location));
    bool owns = true;
    for (const char *end = strchr(real, '/'); end && owns; end = strchr(end + 1, '/')) {
        bergy_bytes folder = {(const uint8_t *)real, (size_t)(end - real)};
        const char *tenant = bergy_map_get(&self->tenants, folder);
        owns = !tenant || bergy_text_equal(tenant, area->claim.object_id);
    }
    bergy_arena_release(&scratch);
    return owns;
}

static bergy_status add_candidate(const bergy_io_file *file, void *context, bergy_error *err)
{
    const listing *into = context;
    bergy_sweep *self = into->sweep;
    into->area->file_count++;
    bergy_candidate *known = bergy_map_get(&self->candidates, bergy_bytes_of(file->location));
    /* Areas come in the order of their locations, so of two that nest the inner one decides. */
    if (known) {
        if (known->area->is_dead || !into->area->is_dead)
            known->area = into->area;
        return BERGY_OK;
    }
    bergy_candidate *candidate = BERGY_NEW(self->arena, bergy_candidate);
    bergy_bytes name = bergy_bytes_of(strrchr(file->location, '/') + 1);
    *candidate = (bergy_candidate){*file, into->area, bergy_map_get(&self->names, name),
                                   BERGY_GARBAGE_ORPHAN};
    candidate->file.location = bergy_text_copy(self->arena, file->location);
    if (!candidate->is_needed) {
        candidate->is_needed = BERGY_NEW(self->arena, bool);
        bergy_map_put(&self->names, name, candidate->is_needed);
    }
    bergy_map_put(&self->candidates, bergy_bytes_of(file->location), candidate);
    const char *path = bergy_sweep_path_of(file->location);
    if (path)
        bergy_map_put(&self->paths, bergy_bytes_of(path), candidate);
    return bergy_sweep_report(self, 0, err);
}

static bergy_status add_area(bergy_sweep *self, bergy_claim claim, bool is_dead, bergy_error *err)
{
    bergy_area *area = BERGY_NEW(self->arena, bergy_area);
    *area = (bergy_area){claim, bergy_real_location(self->arena, claim.location), is_dead};
    BERGY_PUSH(self->arena, &self->areas, area);
    return bergy_io_list(self->catalog->io, claim.location, add_candidate, &(listing){self, area},
                         err);
}

/* Another catalog records no claims. There a table's location stands for one. */
static bergy_status list_remote(bergy_sweep *self, const bergy_map *chosen, bergy_error *err)
{
    for (size_t i = 0; i < self->roots.count; i++) {
        const bergy_root *root = &self->roots.items[i];
        bergy_claim claim = {.object_id = root->object->id};
        bergy_contents contents;
        if (!bergy_map_has(chosen, bergy_bytes_of(claim.object_id)))
            continue;
        BERGY_TRY(bergy_root_load(&contents, self->catalog, self->arena, root, err));
        if (!contents.table)
            continue;
        BERGY_TRY(
            bergy_location_resolve(&claim.location, self->arena, contents.table->location, err));
        BERGY_TRY(add_area(self, claim, false, err));
    }
    return BERGY_OK;
}

bergy_status bergy_sweep_list(bergy_sweep *self, bergy_error *err)
{
    bergy_map chosen = {.arena = self->arena};
    bergy_map rooted = {.arena = self->arena};
    for (size_t i = 0; i < self->options.id_count; i++)
        bergy_map_put(&chosen, bergy_bytes_of(self->options.ids[i]), NULL);
    if (bergy_catalog_is_rest(self->catalog))
        return list_remote(self, &chosen, err);
    for (size_t i = 0; i < self->roots.count; i++)
        bergy_map_put(&rooted, bergy_bytes_of(self->roots.items[i].object->id), NULL);
    for (size_t i = 0; i < self->claims.count; i++) {
        bergy_claim claim = self->claims.items[i];
        bergy_bytes id = bergy_bytes_of(claim.object_id);
        bool is_dead = !bergy_map_has(&rooted, id);
        if (!bergy_text_equal(claim.home, self->home))
            bergy_sweep_add_tenant(self, claim.location, "");
        else if (bergy_map_has(&chosen, id) || (is_dead && self->options.takes_dropped))
            BERGY_TRY(add_area(self, claim, is_dead, err));
    }
    return BERGY_OK;
}
