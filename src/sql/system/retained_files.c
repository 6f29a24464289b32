/*
 * system.retained_files: the files that their own table no longer reads on the session's branch,
 * once for each root of garbage collection that still holds them.
 */
#include <string.h>

#include "base/system.h"
#include "catalog/collect/roots.h"
#include "catalog/history.h"
#include "sql/system/table.h"

/* A table, on whatever branch. */
typedef struct owner {
    const char *name;
    bergy_map current; /* The files of its current snapshot on the session's branch. */
} owner;

typedef struct survey {
    bergy_values *out;
    bergy_statement *statement;
    bergy_arena *arena;
    bergy_map by_id; /* These two hold owners. */
    bergy_map by_location;

    /* What is being walked. */
    const bergy_root *root;
    owner *holder;
    const char *holder_name;
    const char *ref;
    const bergy_snapshot *snapshot;
    const char *snapshot_ref;
} survey;

typedef bergy_status root_step(survey *self, const bergy_metadata *table, bergy_arena *scratch,
                               bergy_error *err);

static bool is_at_own_ref(const survey *self)
{
    return self->root->kind <= BERGY_ROOT_TAG &&
           bergy_text_equal(self->root->ref, bergy_txn_ref(self->statement->txn));
}

static bergy_status ignore_file(const bergy_reachable *file, void *context, bergy_error *err)
{
    (void)file;
    return bergy_statement_check_cancelled(context, err);
}

static void add_current_statistics(owner *table, const bergy_json *files, int64_t snapshot_id)
{
    for (size_t i = 0; i < bergy_json_size(files); i++) {
        const bergy_json *file = bergy_json_at(files, i);
        if (bergy_json_as_int(bergy_json_get(file, "snapshot-id")) == snapshot_id)
            bergy_map_put(&table->current,
                          bergy_json_as_bytes(bergy_json_get(file, "statistics-path")), NULL);
    }
}

static bergy_status note_owner(survey *self, const bergy_metadata *table, bergy_arena *scratch,
                               bergy_error *err)
{
    const bergy_object *object = self->root->object;
    owner *found = bergy_map_get(&self->by_id, bergy_bytes_of(object->id));
    (void)scratch;
    if (!found) {
        found = BERGY_NEW(self->arena, owner);
        found->current.arena = self->arena;
        bergy_map_put(&self->by_id, bergy_bytes_of(object->id), found);
    }
    if (!found->name || is_at_own_ref(self))
        found->name = bergy_name_text(self->out->arena, object->name);
    if (is_at_own_ref(self) || !bergy_map_has(&self->by_location, bergy_bytes_of(table->location)))
        bergy_map_put(&self->by_location, bergy_bytes_of(table->location), found);
    if (!is_at_own_ref(self) || !table->current_snapshot)
        return BERGY_OK;
    bergy_walk walk = {ignore_file, .context = self->statement, .seen = &found->current};
    add_current_statistics(found, table->statistics, table->current_snapshot->id);
    add_current_statistics(found, table->partition_statistics, table->current_snapshot->id);
    return bergy_reachable_walk_snapshot(bergy_txn_io(self->statement->txn), table,
                                         table->current_snapshot, &walk, err);
}

/* The table in whose location it lies; else the one that holds it. */
static owner *owner_of(const survey *self, const char *location)
{
    for (size_t size = strlen(location); size-- > 0;) {
        owner *found = NULL;
        if (location[size] == '/')
            found =
                bergy_map_get(&self->by_location, (bergy_bytes){(const uint8_t *)location, size});
        if (found)
            return found;
    }
    return self->holder;
}

static const char *kind_of(const bergy_reachable *file)
{
    static const char *const kinds[] = {"manifest list", "manifest", NULL, "statistics"};
    static const char *const contents[] = {"data", "position deletes", "equality deletes"};
    return file->kind == BERGY_REACHABLE_CONTENT ? contents[file->file->content]
                                                 : kinds[file->kind];
}

static const char *held_by(const survey *self, const owner *table)
{
    if (!is_at_own_ref(self))
        return bergy_root_kind_name(self->root->kind);
    return table == self->holder ? "snapshot" : "clone";
}

static bergy_status add_file(const bergy_reachable *file, void *context, bergy_error *err)
{
    survey *self = context;
    const owner *table = owner_of(self, file->location);
    if (file->kind == BERGY_REACHABLE_OLD_METADATA ||
        bergy_map_has(&table->current, bergy_bytes_of(file->location)))
        return BERGY_OK;
    bergy_cell row[] = {
        bergy_cell_text(table->name),
        bergy_cell_text(bergy_text_copy(self->out->arena, file->location)),
        bergy_cell_text(kind_of(file)),
        bergy_cell_optional(file->size_bytes),
        bergy_cell_text(held_by(self, table)),
        bergy_cell_text(self->holder_name),
        bergy_cell_text(self->ref),
        self->snapshot ? bergy_cell_integer(self->snapshot->id) : bergy_cell_null(),
        bergy_cell_text(self->snapshot_ref),
    };
    bergy_values_add(self->out, row);
    return bergy_statement_check_cancelled(self->statement, err);
}

/* These two kinds of root hold only what is left of them. */
static bergy_status excuse_loss(void *context, bergy_error *err)
{
    const survey *self = context;
    bool may_lose =
        self->root->kind == BERGY_ROOT_MERGE_BASE || self->root->kind == BERGY_ROOT_DROPPED;
    return may_lose && err->code == BERGY_NOT_FOUND ? BERGY_OK : bergy_failure(err);
}

static bergy_status walk_snapshot(survey *self, const bergy_metadata *table, const bergy_walk *walk,
                                  const bergy_snapshot *snapshot, const char *ref, bergy_error *err)
{
    self->snapshot = snapshot;
    self->snapshot_ref = bergy_text_copy(self->out->arena, ref);
    if (!snapshot)
        return BERGY_OK;
    return bergy_reachable_walk_snapshot(bergy_txn_io(self->statement->txn), table, snapshot, walk,
                                         err);
}

/* A file is listed with the first snapshot to reach it, so those that will stay longest lead. */
static bergy_status list_held(survey *self, const bergy_metadata *table, bergy_arena *scratch,
                              bergy_error *err)
{
    const bergy_root *root = self->root;
    bergy_map seen = {.arena = scratch};
    bergy_walk walk = {add_file, excuse_loss, self, &seen};
    self->holder = bergy_map_get(&self->by_id, bergy_bytes_of(root->object->id));
    self->holder_name =
        bergy_name_text(self->out->arena, (root->stream ? root->stream : root->object)->name);
    self->ref = bergy_text_copy(self->out->arena, root->ref);
    if (!self->holder)
        return BERGY_OK;
    if (root->stream)
        return walk_snapshot(self, table, &walk, root->offset, NULL, err);
    BERGY_TRY(walk_snapshot(self, table, &walk, table->current_snapshot, BERGY_MAIN_BRANCH, err));
    for (size_t i = 0; i < table->ref_count; i++)
        BERGY_TRY(walk_snapshot(self, table, &walk,
                                bergy_metadata_snapshot(table, table->refs[i].snapshot_id),
                                table->refs[i].name, err));
    for (size_t i = table->snapshot_count; i-- > 0;)
        BERGY_TRY(walk_snapshot(self, table, &walk, &table->snapshots[i], NULL, err));
    BERGY_TRY(walk_snapshot(self, table, &walk, NULL, NULL, err));
    return bergy_reachable_walk(bergy_txn_io(self->statement->txn), table, &walk, err);
}

static bergy_status visit_roots(survey *self, bergy_roots roots, root_step *step, bergy_error *err)
{
    for (size_t i = 0; i < roots.count; i++) {
        bergy_contents contents;
        bergy_arena scratch;
        self->root = &roots.items[i];
        bergy_arena_init(&scratch);
        bergy_status status =
            bergy_root_load(&contents, self->statement->catalog, &scratch, self->root, err);
        if (status == BERGY_OK && contents.table)
            status = step(self, contents.table, &scratch, err);
        bergy_arena_release(&scratch);
        if (status != BERGY_OK)
            return bergy_wrap(err, "%s", bergy_root_label(self->arena, self->root));
    }
    return BERGY_OK;
}

static bergy_status survey_roots(survey *self, bergy_error *err)
{
    bergy_roots roots;
    bergy_root_finder *finder =
        bergy_root_finder_new(self->arena, self->statement->catalog, bergy_clock_now_ms());
    BERGY_TRY(bergy_roots_find(&roots, finder, err));
    BERGY_TRY(visit_roots(self, roots, note_owner, err));
    return visit_roots(self, roots, list_held, err);
}

static bergy_status read_retained(bergy_values *out, bergy_statement *statement, bergy_error *err)
{
    bergy_arena arena;
    BERGY_TRY(bergy_catalog_require_own(statement->catalog, "system.retained_files", err));
    bergy_arena_init(&arena);
    survey self = {out, statement, &arena, {.arena = &arena}, {.arena = &arena}};
    bergy_status status = survey_roots(&self, err);
    bergy_arena_release(&arena);
    return status;
}

const bergy_system_table bergy_system_retained_files = {
    "retained_files",
    read_retained,
    {
        {"table_name", BERGY_TYPE_STRING},
        {"file_path", BERGY_TYPE_STRING},
        {"kind", BERGY_TYPE_STRING},
        {"size_bytes", BERGY_TYPE_LONG},
        {"held_by", BERGY_TYPE_STRING},
        {"holder", BERGY_TYPE_STRING},
        {"ref", BERGY_TYPE_STRING},
        {"snapshot_id", BERGY_TYPE_LONG},
        {"snapshot_ref", BERGY_TYPE_STRING},
    },
};
