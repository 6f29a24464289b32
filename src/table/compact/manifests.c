#include "table/compact/manifests.h"

#include <inttypes.h>
#include <stdlib.h>

#include "table/manifest_merge.h"

enum {
    /* Entries are sorted in memory, this many full manifests at a time. */
    MANIFESTS_PER_SORT = 4
};

struct bergy_manifest_rewrite {
    bergy_arena *arena;
    const bergy_manifest_choice *choice;
    bergy_manifest_figures *figures;
    bergy_producer *producer;
    bergy_json *summary;
    /* What an earlier try wrote serves again while all that it replaces is unchanged. */
    int format_version;
    bergy_map replaced; /* From a path to its first row id. */
    bergy_manifest_files written;
};

static void tally(bergy_content_tally *sum, const bergy_manifest_file *manifest)
{
    bergy_content_tally_add(sum, &(bergy_data_file){.size_bytes = manifest->size_bytes});
}

/* For each spec and content, the live manifests that may be rewritten. */
static bergy_map choose(bergy_arena *arena, const bergy_metadata *metadata,
                        const bergy_manifest_files *manifests, const bergy_manifest_choice *choice)
{
    bergy_map kinds = {.arena = arena};
    for (size_t i = 0; i < manifests->count; i++) {
        const bergy_manifest_file *manifest = &manifests->items[i];
        if (!bergy_manifest_file_may_be_live(manifest) ||
            (choice->spec && choice->spec->id != manifest->spec_id) ||
            !bergy_manifests_can_copy(arena, metadata, manifest->spec_id))
            continue;
        int64_t kind = (int64_t)manifest->spec_id * 2 + manifest->content;
        if (!bergy_map_has(&kinds, BERGY_KEY(kind)))
            bergy_map_put(&kinds, BERGY_KEY(kind), BERGY_NEW(arena, bergy_manifest_files));
        bergy_manifest_files *members = bergy_map_get(&kinds, BERGY_KEY(kind));
        BERGY_PUSH(arena, members, *manifest);
    }
    return kinds;
}

/* The entry of a deleted file still shows its partition and bounds. */
static bool is_tidy(const bergy_manifest_files *members, int64_t target_bytes)
{
    return members->count == 1 && members->items[0].deleted_files <= 0 &&
           members->items[0].size_bytes / 2 < target_bytes;
}

static bool has_field(const bergy_spec *spec, const char *name)
{
    for (size_t i = 0; i < spec->field_count; i++) {
        if (bergy_text_equal(spec->fields[i].name, name))
            return true;
    }
    return false;
}

bergy_status bergy_manifest_rewrite_plan(bergy_manifest_figures *out, bergy_arena *arena,
                                         bergy_io *io, const bergy_metadata *metadata,
                                         const bergy_manifest_choice *choice, bergy_error *err)
{
    *out = (bergy_manifest_figures){0};
    for (size_t i = 0; i < choice->sort_by.count; i++) {
        if (!has_field(choice->spec ? choice->spec : metadata->spec, choice->sort_by.items[i]))
            return bergy_fail(err, BERGY_INVALID, "\"%s\" is not a partition field",
                              choice->sort_by.items[i]);
    }
    int64_t target_bytes;
    bergy_manifest_files manifests;
    BERGY_TRY(bergy_manifest_target_size(&target_bytes, metadata, err));
    BERGY_TRY(bergy_manifests_list(&manifests, arena, io, metadata->current_snapshot, err));
    for (size_t i = 0; i < manifests.count; i++) {
        tally(&out->before, &manifests.items[i]);
        if (!bergy_manifest_file_may_be_live(&manifests.items[i]))
            tally(&out->rewritten, &manifests.items[i]);
    }
    bergy_map kinds = choose(arena, metadata, &manifests, choice);
    for (size_t i = 0; i < kinds.entries.count; i++) {
        const bergy_manifest_files *members = kinds.entries.items[i].value;
        if (is_tidy(members, target_bytes))
            continue;
        int64_t start_bytes = out->rewritten.size_bytes;
        for (size_t k = 0; k < members->count; k++)
            tally(&out->rewritten, &members->items[k]);
        int64_t size_bytes = out->rewritten.size_bytes - start_bytes;
        out->added.count += size_bytes / target_bytes + 1;
        out->added.size_bytes += size_bytes;
    }
    return BERGY_OK;
}

bergy_manifest_rewrite *bergy_manifest_rewrite_new(bergy_arena *arena, bergy_io *io,
                                                   const bergy_metadata *metadata,
                                                   const bergy_manifest_choice *choice,
                                                   bergy_manifest_figures *figures)
{
    bergy_manifest_rewrite *self = BERGY_NEW(arena, bergy_manifest_rewrite);
    *self = (bergy_manifest_rewrite){arena, choice, figures, .summary = bergy_json_object(arena)};
    self->producer = bergy_producer_new(arena, io, metadata, NULL, self->summary);
    return self;
}

typedef struct entry_order {
    const bergy_type *partition_type;
    BERGY_VECTOR(size_t) fields;
} entry_order;

typedef struct sort_item {
    const entry_order *order;
    const bergy_manifest_entry *entry;
} sort_item;

static int by_partition(const void *left, const void *right)
{
    const sort_item *a = left;
    const sort_item *b = right;
    for (size_t i = 0; i < a->order->fields.count; i++) {
        size_t field = a->order->fields.items[i];
        int sign =
            bergy_value_compare(a->order->partition_type->fields[field].type,
                                &a->entry->file.partition[field], &b->entry->file.partition[field]);
        if (sign != 0)
            return sign;
    }
    return (a->entry > b->entry) - (a->entry < b->entry);
}

static entry_order order_of(bergy_arena *arena, const bergy_metadata *metadata, int32_t spec_id,
                            const bergy_strings *sort_by)
{
    const bergy_spec *spec = bergy_metadata_spec(metadata, spec_id);
    entry_order order = {bergy_partition_type_of(arena, metadata, spec)};
    for (size_t i = 0; i <= sort_by->count; i++) {
        for (size_t field = 0; field < spec->field_count; field++) {
            if (i == sort_by->count ||
                bergy_text_equal(spec->fields[field].name, sort_by->items[i]))
                BERGY_PUSH(arena, &order.fields, field);
        }
    }
    return order;
}

static bergy_status write_sorted(bergy_manifest_rewrite *self, bergy_arena *scratch,
                                 const bergy_attempt *attempt, const bergy_manifest_file *manifests,
                                 size_t count, bergy_error *err)
{
    bergy_manifest_entries entries = {0};
    bergy_manifest_query query = {
        .parts = BERGY_READ_ALL, .live_only = true, .cache = bergy_avro_cache_new(scratch)};
    for (size_t i = 0; i < count; i++)
        BERGY_TRY(bergy_manifests_read(&entries, scratch, attempt->io, attempt->base, &manifests[i],
                                       &query, err));
    entry_order order =
        order_of(scratch, attempt->base, manifests->spec_id, &self->choice->sort_by);
    sort_item *items = BERGY_NEW_ARRAY(scratch, sort_item, entries.count);
    for (size_t i = 0; i < entries.count; i++) {
        entries.items[i].status = BERGY_ENTRY_EXISTING;
        items[i] = (sort_item){&order, &entries.items[i]};
    }
    qsort(items, entries.count, sizeof *items, by_partition);
    bergy_manifest_entries sorted = {0};
    for (size_t i = 0; i < entries.count; i++)
        BERGY_PUSH(scratch, &sorted, *items[i].entry);
    return bergy_producer_write(&self->written, self->producer, attempt, attempt->base, &sorted,
                                err);
}

static bergy_status write_kind(bergy_manifest_rewrite *self, const bergy_attempt *attempt,
                               const bergy_manifest_files *members, int64_t target_bytes,
                               bergy_error *err)
{
    bergy_status status = BERGY_OK;
    for (size_t first = 0, end = 0; status == BERGY_OK && first < members->count; first = end) {
        bergy_content_tally taken = {0};
        while (end < members->count && taken.size_bytes / MANIFESTS_PER_SORT < target_bytes) {
            const bergy_manifest_file *manifest = &members->items[end++];
            tally(&taken, manifest);
            bergy_map_put(&self->replaced, bergy_bytes_of(manifest->path),
                          bergy_arena_copy(self->arena, &manifest->first_row_id, sizeof(int64_t)));
        }
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        status = write_sorted(self, &scratch, attempt, &members->items[first], end - first, err);
        bergy_arena_release(&scratch);
    }
    return status;
}

static bergy_status write_manifests(bergy_manifest_rewrite *self, const bergy_attempt *attempt,
                                    bergy_error *err)
{
    int64_t target_bytes;
    BERGY_TRY(bergy_manifest_target_size(&target_bytes, attempt->base, err));
    self->format_version = 0;
    self->replaced = (bergy_map){.arena = self->arena};
    self->written.count = 0;
    bergy_map kinds = choose(attempt->arena, attempt->base, &attempt->inherited, self->choice);
    for (size_t i = 0; i < kinds.entries.count; i++) {
        const bergy_manifest_files *members = kinds.entries.items[i].value;
        if (!is_tidy(members, target_bytes))
            BERGY_TRY(write_kind(self, attempt, members, target_bytes, err));
    }
    self->format_version = attempt->base->format_version;
    return BERGY_OK;
}

/* After an upgrade, another commit may have given row ids to a manifest without changing it. */
static bool can_reuse(const bergy_manifest_rewrite *self, const bergy_attempt *attempt)
{
    if (self->format_version != attempt->base->format_version)
        return false;
    size_t found = 0;
    for (size_t i = 0; i < attempt->inherited.count; i++) {
        const bergy_manifest_file *manifest = &attempt->inherited.items[i];
        const int64_t *first_row_id =
            bergy_map_get(&self->replaced, bergy_bytes_of(manifest->path));
        found += first_row_id && *first_row_id == manifest->first_row_id;
    }
    return found == self->replaced.entries.count;
}

static void set_count(bergy_manifest_rewrite *self, const char *key, int64_t count)
{
    bergy_json_set_string(self->summary, key, bergy_text_format(self->arena, "%" PRId64, count));
}

/* The parent's own list also has the manifests with no live file, which no attempt inherits. */
static bergy_status count_manifests(bergy_manifest_rewrite *self, const bergy_attempt *attempt,
                                    bergy_error *err)
{
    bergy_manifest_files all;
    bergy_manifest_figures figures = {0};
    BERGY_TRY(bergy_manifests_list(&all, attempt->arena, attempt->io, attempt->parent, err));
    for (size_t i = 0; i < all.count; i++) {
        tally(&figures.before, &all.items[i]);
        if (!bergy_manifest_file_may_be_live(&all.items[i]) ||
            bergy_map_has(&self->replaced, bergy_bytes_of(all.items[i].path)))
            tally(&figures.rewritten, &all.items[i]);
    }
    for (size_t i = 0; i < self->written.count; i++)
        tally(&figures.added, &self->written.items[i]);
    set_count(self, "manifests-created", figures.added.count);
    set_count(self, "manifests-replaced", figures.rewritten.count);
    set_count(self, "manifests-kept", figures.before.count - figures.rewritten.count);
    *self->figures = figures;
    return BERGY_OK;
}

static bergy_status make_snapshot(bergy_change *out, const bergy_attempt *attempt, void *context,
                                  bergy_error *err)
{
    bergy_manifest_rewrite *self = context;
    if (!can_reuse(self, attempt))
        BERGY_TRY(write_manifests(self, attempt, err));
    BERGY_TRY(count_manifests(self, attempt, err));
    bergy_manifest_files manifests = {0};
    for (size_t i = 0; i < self->written.count; i++)
        BERGY_PUSH(attempt->arena, &manifests, self->written.items[i]);
    for (size_t i = 0; i < attempt->inherited.count; i++) {
        if (!bergy_map_has(&self->replaced, bergy_bytes_of(attempt->inherited.items[i].path)))
            BERGY_PUSH(attempt->arena, &manifests, attempt->inherited.items[i]);
    }
    return bergy_producer_finish(out, self->producer, attempt, "replace", &manifests,
                                 bergy_summary_new(attempt->arena), err);
}

bergy_status bergy_manifest_rewrite_apply(bergy_arena *arena, const bergy_metadata *base,
                                          bergy_change *out, void *context, bergy_error *err)
{
    (void)arena; /* The change keeps what is put into it. */
    const bergy_manifest_rewrite *self = context;
    return bergy_producer_try(out, self->producer, base, make_snapshot, context, err);
}

void bergy_manifest_rewrite_finish(void *context, bool committed)
{
    const bergy_manifest_rewrite *self = context;
    bergy_producer_clean(self->producer, committed);
}
