/*
 * A manifest that both states list holds the same files in both, so it is read only if a delete
 * file that came or went may reach it. An append therefore costs its own manifests and no others.
 */
#include "table/diff.h"

#include "format/predicate.h"

enum {
    IN_BEFORE = 1,
    IN_AFTER = 2,
    IN_BOTH = IN_BEFORE | IN_AFTER,
};

typedef struct listed_manifest {
    const bergy_manifest_file *file;
    unsigned states;
    bool is_needed;
} listed_manifest;

typedef struct listed_delete {
    bergy_manifest_entry entry; /* First, so that a task's delete leads back here. */
    unsigned states;
} listed_delete;

typedef struct side {
    bergy_diff_state state;
    bergy_delete_index *index;
    bergy_delete_list found; /* For the data file at hand. */
    /* Of the manifest that is being read. */
    const bergy_spec *spec;
    const bergy_type *partition_type;
} side;

/* A file of the first state that waits for its match. A table may list a path twice. */
typedef struct unmatched {
    size_t index;
    struct unmatched *next;
} unmatched;

typedef struct differ {
    bergy_diff *diff;
    bergy_arena *arena;
    bergy_arena *scratch;
    bergy_io *io;
    unsigned parts;
    side before;
    side after;
    BERGY_VECTOR(listed_manifest *) manifests; /* Those of the first state come first. */
    bergy_map deletes;                         /* Of listed_delete. */
    bergy_map unmatched;                       /* By path. */
    bergy_buffer key;
    unsigned states; /* Of the manifest that is being read. */
} differ;

static bergy_bytes key_of(differ *self, const char *path, int64_t first, int64_t second)
{
    self->key.size = 0;
    bergy_buffer_append(&self->key, &first, sizeof first);
    bergy_buffer_append(&self->key, &second, sizeof second);
    bergy_buffer_print(&self->key, path);
    return bergy_buffer_bytes(&self->key);
}

static bergy_status list_manifests(differ *self, bergy_map *known, const side *of, unsigned state,
                                   bergy_error *err)
{
    bergy_manifest_files files;
    BERGY_TRY(bergy_manifests_list(&files, self->scratch, self->io, of->state.snapshot, err));
    for (size_t i = 0; i < files.count; i++) {
        const bergy_manifest_file *file = &files.items[i];
        if (!bergy_manifest_file_may_be_live(file))
            continue;
        /* Entries inherit both numbers from the list. */
        bergy_bytes key = key_of(self, file->path, file->sequence_number, file->first_row_id);
        listed_manifest *listed = bergy_map_get(known, key);
        if (!listed || (listed->states & state)) {
            listed = BERGY_NEW(self->scratch, listed_manifest);
            listed->file = file;
            bergy_map_put(known, key, listed);
            BERGY_PUSH(self->scratch, &self->manifests, listed);
        }
        listed->states |= state;
    }
    return BERGY_OK;
}

static bergy_status enter_spec(side *of, bergy_arena *arena, const bergy_manifest_file *manifest,
                               bergy_error *err)
{
    if (of->spec && of->spec->id == manifest->spec_id)
        return BERGY_OK;
    BERGY_TRY(bergy_manifests_spec(&of->spec, of->state.metadata, manifest, err));
    of->partition_type = bergy_partition_type_of(arena, of->state.metadata, of->spec);
    return BERGY_OK;
}

/* The state whose metadata decodes the manifest that is being read. */
static const side *reader_of(const differ *self)
{
    return self->states & IN_AFTER ? &self->after : &self->before;
}

static bergy_status read_manifest(differ *self, const listed_manifest *manifest,
                                  bergy_manifest_query query, bergy_error *err)
{
    self->states = manifest->states;
    if (self->states & IN_BEFORE)
        BERGY_TRY(enter_spec(&self->before, self->arena, manifest->file, err));
    if (self->states & IN_AFTER)
        BERGY_TRY(enter_spec(&self->after, self->arena, manifest->file, err));
    query.parts |= self->parts | BERGY_READ_PARTITION;
    query.live_only = true;
    query.context = self;
    self->diff->manifests_read++;
    return bergy_manifests_visit(self->io, reader_of(self)->state.metadata, manifest->file, &query,
                                 err);
}

static bergy_status add_delete(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    (void)err;
    differ *self = context;
    const bergy_data_file *file = &entry->file;
    bergy_bytes key = key_of(self, file->path, entry->sequence_number, file->content_offset);
    listed_delete *listed = bergy_map_get(&self->deletes, key);
    if (!listed) {
        listed = BERGY_NEW(self->arena, listed_delete);
        listed->entry = *entry;
        listed->entry.file =
            bergy_data_file_copy(self->arena, file, reader_of(self)->partition_type);
        bergy_map_put(&self->deletes, key, listed);
    }
    listed->states |= self->states;
    return BERGY_OK;
}

static bergy_status read_deletes(differ *self, const listed_manifest *manifest, bergy_error *err)
{
    bergy_manifest_query query = {BERGY_READ_COUNTS | BERGY_READ_BOUNDS, .visit = add_delete};
    return read_manifest(self, manifest, query, err);
}

static bergy_status find_changed_deletes(differ *self, bergy_error *err)
{
    for (size_t i = 0; i < self->manifests.count; i++) {
        const listed_manifest *manifest = self->manifests.items[i];
        if (manifest->file->content == BERGY_MANIFEST_DELETES && manifest->states != IN_BOTH)
            BERGY_TRY(read_deletes(self, manifest, err));
    }
    for (size_t i = 0; i < self->deletes.entries.count; i++) {
        const listed_delete *listed = self->deletes.entries.items[i].value;
        if (listed->states == IN_BEFORE)
            BERGY_PUSH(self->arena, &self->diff->removed_deletes, &listed->entry);
        if (listed->states == IN_AFTER)
            BERGY_PUSH(self->arena, &self->diff->added_deletes, &listed->entry);
    }
    return BERGY_OK;
}

static bool may_hold(const bergy_partition_summary *summary, const bergy_type *type,
                     const bergy_value *value)
{
    bergy_value lower;
    bergy_value upper;
    /* Bounds leave out NaN, and Java has ordered UUIDs in another way. */
    if (value->is_null || !bergy_type_is_ordered(type) || bergy_type_is_real(type) ||
        type->kind == BERGY_TYPE_UUID || !summary->lower_bound.data || !summary->upper_bound.data ||
        !bergy_value_decode(&lower, type, summary->lower_bound) ||
        !bergy_value_decode(&upper, type, summary->upper_bound) ||
        bergy_value_compare(type, &lower, &upper) > 0)
        return true;
    return bergy_value_compare(type, &lower, value) <= 0 &&
           bergy_value_compare(type, value, &upper) <= 0;
}

/* `of` is the state that has the delete file, and has entered the manifest's spec. */
static bool may_reach(const bergy_manifest_entry *deletes, const side *of,
                      const bergy_manifest_file *manifest)
{
    const bergy_data_file *file = &deletes->file;
    if (deletes->sequence_number < manifest->min_sequence_number)
        return false;
    if (bergy_spec_is_unpartitioned(bergy_metadata_spec(of->state.metadata, file->spec_id)))
        return true;
    if (file->spec_id != manifest->spec_id)
        return false;
    if (!manifest->partitions || manifest->partition_count != file->partition_count)
        return true;
    for (size_t i = 0; i < file->partition_count; i++) {
        if (!may_hold(&manifest->partitions[i], of->partition_type->fields[i].type,
                      &file->partition[i]))
            return false;
    }
    return true;
}

static bergy_status need_if_reached(listed_manifest *manifest, side *of, bergy_arena *arena,
                                    const bergy_delete_list *changed, bergy_error *err)
{
    for (size_t i = 0; i < changed->count && !manifest->is_needed; i++) {
        BERGY_TRY(enter_spec(of, arena, manifest->file, err));
        manifest->is_needed = may_reach(changed->items[i], of, manifest->file);
    }
    return BERGY_OK;
}

/* `*oldest` is the lowest data sequence number in them. */
static bergy_status choose_data_manifests(int64_t *oldest, differ *self, bergy_error *err)
{
    const bergy_diff *diff = self->diff;
    *oldest = INT64_MAX;
    for (size_t i = 0; i < self->manifests.count; i++) {
        listed_manifest *manifest = self->manifests.items[i];
        if (manifest->file->content != BERGY_MANIFEST_DATA)
            continue;
        manifest->is_needed = manifest->states != IN_BOTH;
        BERGY_TRY(
            need_if_reached(manifest, &self->before, self->arena, &diff->removed_deletes, err));
        BERGY_TRY(need_if_reached(manifest, &self->after, self->arena, &diff->added_deletes, err));
        if (manifest->is_needed && manifest->file->min_sequence_number < *oldest)
            *oldest = manifest->file->min_sequence_number;
    }
    return BERGY_OK;
}

static bergy_status read_kept_deletes(differ *self, int64_t oldest, bergy_error *err)
{
    for (size_t i = 0; i < self->manifests.count; i++) {
        const listed_manifest *manifest = self->manifests.items[i];
        if (manifest->file->content == BERGY_MANIFEST_DELETES && manifest->states == IN_BOTH &&
            manifest->file->sequence_number >= oldest)
            BERGY_TRY(read_deletes(self, manifest, err));
    }
    return BERGY_OK;
}

static bergy_status index_deletes(differ *self, side *of, unsigned state, bergy_error *err)
{
    bergy_delete_list deletes = {0};
    for (size_t i = 0; i < self->deletes.entries.count; i++) {
        const listed_delete *listed = self->deletes.entries.items[i].value;
        if (listed->states & state)
            BERGY_PUSH(self->scratch, &deletes, &listed->entry);
    }
    return bergy_delete_index_build(&of->index, self->scratch, of->state.metadata, &deletes, err);
}

/* Which kinds of delete file are in the array but not in both states, or there at all if `any`. */
static unsigned changed_kinds(const bergy_manifest_entry *const *deletes, size_t count, bool any)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < count; i++) {
        if (any || ((const listed_delete *)deletes[i])->states != IN_BOTH)
            kinds |= deletes[i]->file.content;
    }
    return kinds;
}

/* False if both states have the file, under the same deletes. */
static bool compare(bergy_file_diff *file)
{
    const bergy_task *before = file->before;
    const bergy_task *after = file->after;
    if (!before || !after)
        return true;
    bool has_moved = before->sequence_number != after->sequence_number;
    unsigned kinds = changed_kinds(before->deletes, before->delete_count, has_moved) |
                     changed_kinds(after->deletes, after->delete_count, has_moved);
    file->equality_differs = kinds & BERGY_CONTENT_EQUALITY_DELETES;
    return kinds != 0;
}

static const bergy_task *new_task(differ *self, const side *of, const bergy_manifest_entry *entry)
{
    bergy_data_file file = entry->file;
    if (!(self->parts & BERGY_READ_STATS))
        file.stats_count = 0;
    bergy_task task = {
        .file = bergy_data_file_copy(self->arena, &file, of->partition_type),
        .spec = of->spec,
        .partition_type = of->partition_type,
        .sequence_number = entry->sequence_number,
        .file_sequence_number = entry->file_sequence_number,
        .delete_count = of->found.count,
    };
    if (task.delete_count > 0)
        task.deletes = bergy_arena_copy(self->arena, of->found.items,
                                        task.delete_count * sizeof(bergy_manifest_entry *));
    return bergy_arena_copy(self->arena, &task, sizeof task);
}

static void add_unshared(differ *self, const bergy_manifest_entry *entry)
{
    bergy_bytes path = bergy_bytes_of(entry->file.path);
    const bergy_task *task = new_task(self, reader_of(self), entry);
    unmatched *waiting = bergy_map_get(&self->unmatched, path);
    if (self->states == IN_BEFORE) {
        unmatched added = {self->diff->files.count, waiting};
        bergy_map_put(&self->unmatched, path,
                      bergy_arena_copy(self->scratch, &added, sizeof added));
        BERGY_PUSH(self->arena, &self->diff->files, (bergy_file_diff){.before = task});
    } else if (waiting) {
        self->diff->files.items[waiting->index].after = task;
        bergy_map_put(&self->unmatched, path, waiting->next);
    } else {
        BERGY_PUSH(self->arena, &self->diff->files, (bergy_file_diff){.after = task});
    }
}

static bergy_status find_deletes(differ *self, side *of, const bergy_manifest_entry *entry,
                                 bergy_error *err)
{
    return bergy_delete_index_find(&of->found, &self->key, of->index, entry, of->partition_type,
                                   err);
}

static bergy_status add_data(const bergy_manifest_entry *entry, void *context, bergy_error *err)
{
    differ *self = context;
    const bergy_delete_list *before = &self->before.found;
    const bergy_delete_list *after = &self->after.found;
    if (self->states & IN_BEFORE)
        BERGY_TRY(find_deletes(self, &self->before, entry, err));
    if (self->states & IN_AFTER)
        BERGY_TRY(find_deletes(self, &self->after, entry, err));
    if (self->states != IN_BOTH)
        add_unshared(self, entry);
    else if (changed_kinds(before->items, before->count, false) ||
             changed_kinds(after->items, after->count, false))
        BERGY_PUSH(self->arena, &self->diff->files,
                   (bergy_file_diff){new_task(self, &self->before, entry),
                                     new_task(self, &self->after, entry)});
    return BERGY_OK;
}

static bergy_status read_data(differ *self, bergy_error *err)
{
    bergy_manifest_query query = {.visit = add_data, .cache = bergy_avro_cache_new(self->scratch)};
    if (bergy_delete_index_keys(self->before.index)->count > 0 ||
        bergy_delete_index_keys(self->after.index)->count > 0)
        query.parts = BERGY_READ_COUNTS | BERGY_READ_BOUNDS;
    for (size_t i = 0; i < self->manifests.count; i++) {
        if (self->manifests.items[i]->is_needed)
            BERGY_TRY(read_manifest(self, self->manifests.items[i], query, err));
    }
    return BERGY_OK;
}

static void keep_files(bergy_diff *diff, bool (*differs)(bergy_file_diff *file))
{
    size_t kept = 0;
    for (size_t i = 0; i < diff->files.count; i++) {
        if (differs(&diff->files.items[i]))
            diff->files.items[kept++] = diff->files.items[i];
    }
    diff->files.count = kept;
}

static bergy_status run(differ *self, bergy_error *err)
{
    bergy_map known = {.arena = self->scratch};
    int64_t oldest;
    BERGY_TRY(list_manifests(self, &known, &self->before, IN_BEFORE, err));
    BERGY_TRY(list_manifests(self, &known, &self->after, IN_AFTER, err));
    BERGY_TRY(find_changed_deletes(self, err));
    BERGY_TRY(choose_data_manifests(&oldest, self, err));
    BERGY_TRY(read_kept_deletes(self, oldest, err));
    BERGY_TRY(index_deletes(self, &self->before, IN_BEFORE, err));
    BERGY_TRY(index_deletes(self, &self->after, IN_AFTER, err));
    BERGY_TRY(read_data(self, err));
    keep_files(self->diff, compare);
    return BERGY_OK;
}

bergy_status bergy_diff_files(bergy_diff *out, bergy_arena *arena, bergy_io *io,
                              bergy_diff_state before, bergy_diff_state after, unsigned parts,
                              bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    *out = (bergy_diff){0};
    differ self = {out, arena, &scratch, io, parts, {before}, {after}};
    self.deletes.arena = &scratch;
    self.unmatched.arena = &scratch;
    self.key.arena = &scratch;
    bergy_status status = run(&self, err);
    bergy_arena_release(&scratch);
    return status;
}

static bool same_positions(const bergy_bitmap *a, const bergy_bitmap *b)
{
    if (!a || !b)
        return a == b;
    if (bergy_bitmap_cardinality(a) != bergy_bitmap_cardinality(b))
        return false;
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_bitmap *rest = bergy_bitmap_copy(&scratch, a);
    bergy_bitmap_difference(rest, b);
    bool is_same = bergy_bitmap_cardinality(rest) == 0;
    bergy_arena_release(&scratch);
    return is_same;
}

static bool rows_may_differ(bergy_file_diff *file)
{
    return !file->before || !file->after || file->equality_differs ||
           !same_positions(file->deleted_before, file->deleted_after);
}

bergy_status bergy_diff_read_positions(bergy_diff *diff, bergy_arena *arena, bergy_io *io,
                                       bergy_position_reader *reader, bergy_error *err)
{
    /* Both states at once, so that a delete file is read once. A missing task has no deletes. */
    size_t count = diff->files.count;
    bergy_task *tasks = BERGY_NEW_ARRAY(arena, bergy_task, 2 * count);
    bergy_bitmap **deleted = BERGY_NEW_ARRAY(arena, bergy_bitmap *, 2 * count);
    for (size_t i = 0; i < count; i++) {
        const bergy_file_diff *file = &diff->files.items[i];
        if (file->before)
            tasks[2 * i] = *file->before;
        if (file->after)
            tasks[2 * i + 1] = *file->after;
    }
    BERGY_TRY(bergy_deleted_positions(deleted, arena, io, reader, tasks, 2 * count, err));
    for (size_t i = 0; i < count; i++) {
        diff->files.items[i].deleted_before = deleted[2 * i];
        diff->files.items[i].deleted_after = deleted[2 * i + 1];
    }
    keep_files(diff, rows_may_differ);
    return BERGY_OK;
}
