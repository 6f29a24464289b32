/* Which of a run's files the roots need, and what the others were. */
#include <inttypes.h>
#include <string.h>

#include "catalog/collect/record.h"
#include "catalog/collect/sweep.h"
#include "catalog/internal.h"
#include "storage/location.h"

#define MARKING_SHARE 0.5

bergy_status bergy_sweep_report(const bergy_sweep *self, double done, bergy_error *err)
{
    const bergy_collect_options *options = &self->options;
    return options->progress ? options->progress(done, options->context, err) : BERGY_OK;
}

static bergy_candidate *find_candidate(const bergy_sweep *self, const char *location)
{
    bergy_candidate *found = bergy_map_get(&self->candidates, bergy_bytes_of(location));
    const char *resolved;
    bergy_error ignored;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    if (!found && bergy_location_resolve(&resolved, &scratch, location, &ignored) == BERGY_OK)
        found = bergy_map_get(&self->candidates, bergy_bytes_of(resolved));
    bergy_arena_release(&scratch);
    return found;
}

/* By its name alone, so that no spelling of a scheme, host or linked folder can hide it. */
static bergy_status keep(bergy_sweep *self, const char *location, bergy_error *err)
{
    const char *slash = strrchr(location, '/');
    bool *is_needed = bergy_map_get(&self->names, bergy_bytes_of(slash ? slash + 1 : location));
    if (!is_needed)
        return BERGY_OK;
    *is_needed = true;
    const char *path = bergy_sweep_path_of(location);
    const bergy_candidate *twin = path ? bergy_map_get(&self->paths, bergy_bytes_of(path)) : NULL;
    if (twin && !self->options.ignores_mismatch && !find_candidate(self, location))
        return bergy_fail(err, BERGY_INVALID, "cannot tell whether \"%s\" is \"%s\"", location,
                          twin->file.location);
    return BERGY_OK;
}

static bergy_status keep_reached(const bergy_reachable *file, void *context, bergy_error *err)
{
    bergy_sweep *self = context;
    /* Another catalog looks after the metadata files that it still lists. */
    if (file->kind == BERGY_REACHABLE_OLD_METADATA && !bergy_catalog_is_rest(self->catalog))
        return BERGY_OK;
    return keep(self, file->location, err);
}

/*
 * States have one time if they came within a millisecond, or after one by a clock that was ahead.
 * A branch then decides, or else the later commit. Where nothing tells, the more careful does.
 */
static bool is_overruled(const bergy_wishes *wishes, const bergy_wishes *by)
{
    if (wishes->updated_ms != by->updated_ms)
        return wishes->updated_ms < by->updated_ms;
    return wishes->found != BERGY_FOUND_ON_BRANCH && by->found == BERGY_FOUND_ON_BRANCH;
}

static void take_wishes(bergy_wishes *held, bergy_wishes next)
{
    bool is_later = held->found == BERGY_FOUND_IN_HISTORY && next.found == BERGY_FOUND_IN_HISTORY;
    if (!is_later && !is_overruled(held, &next)) {
        next.forbids |= held->forbids;
        next.grace_ms = held->grace_ms > next.grace_ms ? held->grace_ms : next.grace_ms;
        next.found = held->found > next.found ? held->found : next.found;
    }
    next.a_branch_forbids = held->a_branch_forbids;
    *held = next;
}

static bergy_wishes *wishes_of(bergy_sweep *self, const char *id)
{
    bergy_wishes *wishes = bergy_map_get(&self->wishes, bergy_bytes_of(id));
    if (!wishes) {
        wishes = BERGY_NEW(self->arena, bergy_wishes);
        wishes->updated_ms = INT64_MIN;
        bergy_map_put(&self->wishes, bergy_bytes_of(id), wishes);
    }
    return wishes;
}

static bergy_status note_wishes(bergy_sweep *self, const char *id, bergy_contents contents,
                                bergy_finding found, bergy_error *err)
{
    const bergy_metadata *table = contents.table;
    bergy_error ignored;
    bergy_wishes *wishes = wishes_of(self, id);
    bergy_wishes next = {
        .updated_ms = table ? table->last_updated_ms : contents.view->version->timestamp_ms,
        .found = found,
        .forbids = table && bergy_collect_check_enabled(self->catalog, table, &ignored) != BERGY_OK,
    };
    wishes->a_branch_forbids |= next.forbids && found == BERGY_FOUND_ON_BRANCH;
    if (!is_overruled(&next, wishes)) {
        BERGY_TRY(bergy_collect_grace(&next.grace_ms,
                                      table ? table->properties : contents.view->properties, err));
        take_wishes(wishes, next);
    }
    return BERGY_OK;
}

/* Until then readers were given the earlier file, however long ago that was written. */
static void note_succession(const bergy_sweep *self, const bergy_metadata *table)
{
    size_t count = table->metadata_log_count;
    bergy_candidate *earlier =
        count ? find_candidate(self, table->metadata_log[count - 1].file) : NULL;
    int64_t now_ms = self->options.now_ms;
    if (earlier && earlier->replaced_ms < table->last_updated_ms)
        earlier->replaced_ms = table->last_updated_ms < now_ms ? table->last_updated_ms : now_ms;
}

static bool is_pretended(const bergy_sweep *self, const bergy_root *root)
{
    const bergy_expired *expired = self->expired;
    return expired && self->options.is_dry_run && expired->after != expired->before &&
           root->kind == BERGY_ROOT_BRANCH && bergy_text_equal(root->ref, expired->ref) &&
           bergy_text_equal(root->object->id, expired->id);
}

static bergy_status mark_root(bergy_sweep *self, bergy_arena *scratch, const bergy_root *root,
                              bergy_error *err)
{
    const bergy_object *object = root->object;
    bergy_contents contents = {0};
    if (is_pretended(self, root)) {
        contents.table = self->expired->after;
    } else {
        const char *key = bergy_text_format(
            scratch, "%d %s %s %" PRId64, root->kind == BERGY_ROOT_BRANCH, object->id,
            object->metadata_location, root->offset ? root->offset->id : BERGY_NO_SNAPSHOT);
        if (!bergy_map_put(&self->marked, bergy_bytes_of(key), NULL))
            return BERGY_OK;
        BERGY_TRY(bergy_root_load(&contents, self->catalog, scratch, root, err));
        if (!root->offset)
            BERGY_TRY(keep(self, object->metadata_location, err));
    }
    if (!contents.table && !contents.view)
        return BERGY_OK;
    bergy_sweep_add_tenant(
        self, contents.table ? contents.table->location : contents.view->location, object->id);
    bergy_finding found =
        root->kind == BERGY_ROOT_BRANCH ? BERGY_FOUND_ON_BRANCH : BERGY_FOUND_AS_ROOT;
    BERGY_TRY(note_wishes(self, object->id, contents, found, err));
    if (!contents.table)
        return BERGY_OK;
    note_succession(self, contents.table);
    /* What it writes there and has not yet committed is no other table's orphan. */
    static const char *const folders[] = {"write.data.path", "write.metadata.path"};
    for (size_t i = 0; i < BERGY_COUNT(folders); i++) {
        const char *folder = bergy_property_string(contents.table->properties, folders[i], NULL);
        if (folder)
            bergy_sweep_add_tenant(self, folder, object->id);
    }
    bergy_walk walk = {keep_reached, .context = self, .seen = &self->seen};
    return bergy_root_walk(self->catalog, root, contents.table, walk, err);
}

bergy_status bergy_sweep_mark(bergy_sweep *self, bergy_error *err)
{
    bool is_first = self->marked.entries.count == 0;
    BERGY_TRY(bergy_roots_find(&self->roots, self->finder, err));
    for (size_t i = 0; i < self->roots.count; i++) {
        const bergy_root *root = &self->roots.items[i];
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        bergy_status status = mark_root(self, &scratch, root, err);
        bergy_arena_release(&scratch);
        if (status != BERGY_OK)
            return bergy_wrap(err, "finding the files of %s", bergy_root_label(self->arena, root));
        if (is_first)
            BERGY_TRY(bergy_sweep_report(
                self, MARKING_SHARE * (double)i / (double)self->roots.count, err));
    }
    return bergy_sweep_add_foreign(self, err);
}

typedef struct classifier {
    bergy_sweep *sweep;
    bergy_map seen;
    bergy_map dead; /* The areas that are, by the id of their object. */
} classifier;

static bergy_garbage_kind kind_of(const bergy_reachable *file)
{
    static const bergy_garbage_kind kinds[] = {
        [BERGY_REACHABLE_MANIFEST_LIST] = BERGY_GARBAGE_MANIFEST_LIST,
        [BERGY_REACHABLE_MANIFEST] = BERGY_GARBAGE_MANIFEST,
        [BERGY_REACHABLE_STATISTICS] = BERGY_GARBAGE_STATISTICS,
        [BERGY_REACHABLE_OLD_METADATA] = BERGY_GARBAGE_METADATA,
    };
    static const bergy_garbage_kind contents[] = {
        [BERGY_CONTENT_DATA] = BERGY_GARBAGE_DATA,
        [BERGY_CONTENT_POSITION_DELETES] = BERGY_GARBAGE_POSITION_DELETES,
        [BERGY_CONTENT_EQUALITY_DELETES] = BERGY_GARBAGE_EQUALITY_DELETES,
    };
    return file->file ? contents[file->file->content] : kinds[file->kind];
}

static bergy_status classify_reached(const bergy_reachable *file, void *context, bergy_error *err)
{
    const classifier *self = context;
    bergy_candidate *candidate = find_candidate(self->sweep, file->location);
    (void)err;
    if (candidate && file->kind != BERGY_REACHABLE_OLD_METADATA)
        candidate->kind = kind_of(file);
    return BERGY_OK;
}

/* An old state may have lost files, or be damaged. What it led to is then taken for orphans. */
static bergy_status pass_if_lost(void *context, bergy_error *err)
{
    (void)context;
    bool is_lost = err->code == BERGY_NOT_FOUND || err->code == BERGY_CORRUPT;
    return is_lost ? BERGY_OK : bergy_failure(err);
}

static bergy_status classify_table(classifier *self, const bergy_metadata *table, bergy_error *err)
{
    note_succession(self->sweep, table);
    bergy_walk walk = {classify_reached, pass_if_lost, self, &self->seen};
    return bergy_reachable_walk(self->sweep->catalog->io, table, &walk, err);
}

static bergy_status classify_state(classifier *self, bergy_arena *scratch,
                                   const bergy_object *object, bergy_error *err)
{
    bergy_contents contents;
    size_t size;
    if (bergy_contents_read(&contents, &size, scratch, self->sweep->catalog->io, object, err) !=
        BERGY_OK)
        return pass_if_lost(NULL, err);
    BERGY_TRY(note_wishes(self->sweep, object->id, contents, BERGY_FOUND_IN_HISTORY, err));
    return contents.table ? classify_table(self, contents.table, err) : BERGY_OK;
}

/* A dropped table may have kept its last states elsewhere. While one is unknown, its files stay. */
static bergy_status heed_outside(classifier *self, const bergy_object *object, bergy_error *err)
{
    const bergy_area *area = bergy_map_get(&self->dead, bergy_bytes_of(object->id));
    if (!area)
        return BERGY_OK;
    bergy_contents contents;
    size_t size;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    const char *inside = bergy_location_join(&scratch, area->claim.location, "");
    bergy_status status = BERGY_OK;
    if (bergy_text_starts_with(object->metadata_location, inside))
        goto done;
    if (bergy_contents_read(&contents, &size, &scratch, self->sweep->catalog->io, object, err) ==
        BERGY_OK)
        status = note_wishes(self->sweep, object->id, contents, BERGY_FOUND_IN_HISTORY, err);
    else if (pass_if_lost(NULL, err) != BERGY_OK)
        *wishes_of(self->sweep, object->id) = (bergy_wishes){INT64_MAX, .forbids = true};
done:
    bergy_arena_release(&scratch);
    return status;
}

static bergy_status classify_object(const bergy_object *object, void *context, bergy_error *err)
{
    classifier *self = context;
    const char *location = object->metadata_location;
    if (!location)
        return BERGY_OK;
    bergy_candidate *candidate = find_candidate(self->sweep, location);
    if (!candidate)
        return heed_outside(self, object, err);
    if (*candidate->is_needed || candidate->kind == BERGY_GARBAGE_METADATA)
        return BERGY_OK;
    candidate->kind = BERGY_GARBAGE_METADATA;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = classify_state(self, &scratch, object, err);
    bergy_arena_release(&scratch);
    BERGY_TRY(status);
    return bergy_sweep_report(self->sweep, MARKING_SHARE, err);
}

bergy_status bergy_sweep_classify(bergy_sweep *self, bergy_error *err)
{
    /* A copy, since what is garbage now may have a root by the last marking. */
    classifier state = {self, {.arena = self->arena}, {.arena = self->arena}};
    for (size_t i = 0; i < self->seen.entries.count; i++)
        bergy_map_put(&state.seen, self->seen.entries.items[i].key, NULL);
    if (self->expired)
        BERGY_TRY(classify_table(&state, self->expired->before, err));
    if (bergy_catalog_is_rest(self->catalog))
        return BERGY_OK;
    for (size_t i = 0; i < self->areas.count; i++) {
        const bergy_area *area = self->areas.items[i];
        if (area->is_dead)
            bergy_map_put(&state.dead, bergy_bytes_of(area->claim.object_id), area);
    }
    return bergy_objects_ever(self->catalog->store, classify_object, &state, err);
}
