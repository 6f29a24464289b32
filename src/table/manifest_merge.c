#include "table/manifest_merge.h"

enum {
    MIN_COUNT_DEFAULT = 100
};

/* Neighbours among the manifests of one content and spec, which together fit the target size. */
typedef struct bin {
    BERGY_VECTOR(const bergy_manifest_file *) members; /* Oldest first. */
    int64_t size_bytes;
    bool is_merged;
} bin;

static int64_t kind_of(const bergy_manifest_file *manifest)
{
    return (int64_t)manifest->spec_id * 2 + manifest->content;
}

/* The bin of each manifest. Filling from the oldest leaves the newest bin as the one with room. */
static bin **pack(bergy_arena *arena, const bergy_manifest_files *manifests, int64_t target_bytes)
{
    bin **bins = BERGY_NEW_ARRAY(arena, bin *, manifests->count);
    bergy_map open = {.arena = arena};
    for (size_t i = manifests->count; i-- > 0;) {
        const bergy_manifest_file *manifest = &manifests->items[i];
        int64_t kind = kind_of(manifest);
        bin *into = bergy_map_get(&open, BERGY_KEY(kind));
        if (!into || (bergy_int128)into->size_bytes + manifest->size_bytes > target_bytes) {
            into = BERGY_NEW(arena, bin);
            bergy_map_put(&open, BERGY_KEY(kind), into);
        }
        BERGY_PUSH(arena, &into->members, manifest);
        into->size_bytes += manifest->size_bytes > 0 ? manifest->size_bytes : 0;
        bins[i] = into;
    }
    return bins;
}

bool bergy_manifests_can_copy(bergy_arena *arena, const bergy_metadata *metadata, int32_t spec_id)
{
    const bergy_spec *spec = bergy_metadata_spec(metadata, spec_id);
    if (!spec)
        return false;
    const bergy_type *type = bergy_partition_type_of(arena, metadata, spec);
    for (size_t i = 0; i < type->field_count; i++) {
        if (type->fields[i].type->kind == BERGY_TYPE_UNKNOWN)
            return false;
    }
    return true;
}

static bergy_status read_members(bergy_manifest_entries *out, bergy_arena *arena,
                                 const bergy_attempt *attempt, const bin *merged, bergy_error *err)
{
    bergy_manifest_query query = {.parts = BERGY_READ_ALL, .cache = bergy_avro_cache_new(arena)};
    for (size_t i = merged->members.count; i-- > 0;) {
        const bergy_manifest_file *manifest = merged->members.items[i];
        /* Only what this snapshot does is recorded as added or deleted. */
        bool is_old = manifest->added_snapshot_id != attempt->snapshot_id;
        size_t start = out->count;
        query.live_only = is_old;
        BERGY_TRY(
            bergy_manifests_read(out, arena, attempt->io, attempt->base, manifest, &query, err));
        for (size_t k = start; is_old && k < out->count; k++)
            out->items[k].status = BERGY_ENTRY_EXISTING;
    }
    return BERGY_OK;
}

static bergy_status merge(bergy_manifest_files *out, bergy_producer *producer,
                          const bergy_attempt *attempt, const bin *merged, bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_manifest_entries entries = {0};
    bergy_manifest_files written = {0};
    bergy_status status = read_members(&entries, &scratch, attempt, merged, err);
    if (status == BERGY_OK)
        status = bergy_producer_write(&written, producer, attempt, attempt->base, &entries, err);
    bergy_arena_release(&scratch);
    for (size_t i = 0; i < written.count; i++)
        BERGY_PUSH(attempt->arena, out, written.items[i]);
    return status;
}

bergy_status bergy_manifests_merge(bergy_manifest_files *manifests, bergy_producer *producer,
                                   const bergy_attempt *attempt, bergy_error *err)
{
    const bergy_json *properties = attempt->base->properties;
    bool is_enabled;
    int64_t min_count;
    int64_t target_bytes;
    BERGY_TRY(
        bergy_property_bool(&is_enabled, properties, "commit.manifest-merge.enabled", true, err));
    if (!is_enabled)
        return BERGY_OK;
    BERGY_TRY(bergy_property_int(&min_count, properties, "commit.manifest.min-count-to-merge",
                                 MIN_COUNT_DEFAULT, 0, err));
    BERGY_TRY(bergy_manifest_target_size(&target_bytes, attempt->base, err));

    bin **bins = pack(attempt->arena, manifests, target_bytes);
    bergy_map seen = {.arena = attempt->arena};
    bergy_manifest_files out = {0};
    for (size_t i = 0; i < manifests->count; i++) {
        const bergy_manifest_file *manifest = &manifests->items[i];
        bin *own = bins[i];
        if (own->members.items[own->members.count - 1] == manifest) {
            /* The bin that is still filling waits for enough members. */
            int64_t kind = kind_of(manifest);
            bool waits = bergy_map_put(&seen, BERGY_KEY(kind), NULL) &&
                         (int64_t)own->members.count < min_count;
            own->is_merged =
                own->members.count > 1 && !waits &&
                bergy_manifests_can_copy(attempt->arena, attempt->base, manifest->spec_id);
            if (own->is_merged)
                BERGY_TRY(merge(&out, producer, attempt, own, err));
        }
        if (!own->is_merged)
            BERGY_PUSH(attempt->arena, &out, *manifest);
    }
    *manifests = out;
    return BERGY_OK;
}
