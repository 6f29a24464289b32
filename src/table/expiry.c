#include "table/expiry.h"

#include <inttypes.h>

#include "format/table_change.h"

#define MAX_SNAPSHOT_AGE_MS_DEFAULT (INT64_C(5) * 24 * 60 * 60 * 1000)

typedef struct policy {
    bergy_arena *arena;
    const bergy_metadata *table;
    int64_t now_ms;
    int64_t cutoff_ms;
    int64_t min_snapshots;
    int64_t max_ref_age_ms;
    bergy_map heads;      /* The name of a ref that stays, by its snapshot. */
    bergy_map referenced; /* Those snapshots, and the ancestors of branches. */
    bergy_map retained;
} policy;

bergy_status bergy_expiry_cutoff(int64_t *out_ms, const bergy_metadata *table,
                                 const bergy_expiry *expiry, int64_t now_ms, bergy_error *err)
{
    int64_t age_ms;
    BERGY_TRY(bergy_property_int(&age_ms, table->properties, "history.expire.max-snapshot-age-ms",
                                 MAX_SNAPSHOT_AGE_MS_DEFAULT, 0, err));
    *out_ms = expiry->has_older_than ? expiry->older_than_ms : now_ms - age_ms;
    return BERGY_OK;
}

static bergy_status read_policy(policy *self, const bergy_expiry *expiry, bergy_error *err)
{
    const bergy_json *properties = self->table->properties;
    BERGY_TRY(bergy_expiry_cutoff(&self->cutoff_ms, self->table, expiry, self->now_ms, err));
    BERGY_TRY(bergy_property_int(&self->min_snapshots, properties,
                                 "history.expire.min-snapshots-to-keep", 1, 1, err));
    if (expiry->retain_last > 0)
        self->min_snapshots = expiry->retain_last;
    return bergy_property_int(&self->max_ref_age_ms, properties, "history.expire.max-ref-age-ms",
                              INT64_MAX, 0, err);
}

static int64_t or_else(int64_t own, int64_t fallback)
{
    return own == BERGY_ABSENT ? fallback : own;
}

static bool has_aged_out(const policy *self, const bergy_snapshot_ref *ref)
{
    const bergy_snapshot *head = bergy_metadata_snapshot(self->table, ref->snapshot_id);
    return head && !bergy_text_equal(ref->name, BERGY_MAIN_BRANCH) &&
           head->timestamp_ms < self->now_ms - or_else(ref->max_ref_age_ms, self->max_ref_age_ms);
}

static void retain_ref(policy *self, const bergy_snapshot_ref *ref)
{
    bergy_map_put(&self->heads, BERGY_KEY(ref->snapshot_id), ref->name);
    bergy_map_put(&self->referenced, BERGY_KEY(ref->snapshot_id), NULL);
    bergy_map_put(&self->retained, BERGY_KEY(ref->snapshot_id), NULL);
    if (!ref->is_branch)
        return;
    int64_t minimum = or_else(ref->min_snapshots_to_keep, self->min_snapshots);
    int64_t cutoff_ms = ref->max_snapshot_age_ms == BERGY_ABSENT
                            ? self->cutoff_ms
                            : self->now_ms - ref->max_snapshot_age_ms;
    bergy_snapshots line = bergy_metadata_ancestors(
        self->arena, self->table, bergy_metadata_snapshot(self->table, ref->snapshot_id));
    bool keeps = true;
    for (size_t i = 0; i < line.count; i++) {
        const bergy_snapshot *snapshot = line.items[i];
        keeps = keeps && ((int64_t)i < minimum || snapshot->timestamp_ms >= cutoff_ms);
        bergy_map_put(&self->referenced, BERGY_KEY(snapshot->id), NULL);
        if (keeps)
            bergy_map_put(&self->retained, BERGY_KEY(snapshot->id), NULL);
    }
}

/* As in Java, a young snapshot that no ref leads to stays: it may be staged for an audit. */
static bool is_retained(const policy *self, const bergy_snapshot *snapshot)
{
    if (bergy_map_has(&self->referenced, BERGY_KEY(snapshot->id)))
        return bergy_map_has(&self->retained, BERGY_KEY(snapshot->id));
    return snapshot->timestamp_ms >= self->cutoff_ms;
}

static bergy_status read_chosen(bergy_map *out, const policy *self, const bergy_json *ids,
                                bergy_error *err)
{
    for (size_t i = 0; i < bergy_json_size(ids); i++) {
        int64_t id = bergy_json_as_int(bergy_json_at(ids, i));
        const char *ref = bergy_map_get(&self->heads, BERGY_KEY(id));
        if (ref)
            return bergy_fail(err, BERGY_INVALID,
                              "cannot expire snapshot %" PRId64 ": \"%s\" refers to it", id, ref);
        bergy_map_put(out, BERGY_KEY(id), NULL);
    }
    return BERGY_OK;
}

bergy_status bergy_expiry_state(size_t *count, bergy_change *change, bergy_arena *arena,
                                const bergy_metadata *table, const bergy_expiry *expiry,
                                int64_t now_ms, bergy_error *err)
{
    bergy_map chosen = {.arena = arena};
    policy self = {arena, table, now_ms, .heads = chosen, .referenced = chosen, .retained = chosen};
    BERGY_TRY(read_policy(&self, expiry, err));
    for (size_t i = 0; i < table->ref_count; i++) {
        const bergy_snapshot_ref *ref = &table->refs[i];
        /* Another catalog applies the change to its own state, where a ref may have moved back. */
        bergy_change_require_ref(change, table, ref->name);
        if (has_aged_out(&self, ref))
            bergy_json_set_string(bergy_change_update(change, "remove-snapshot-ref"), "ref-name",
                                  ref->name);
        else
            retain_ref(&self, ref);
    }
    BERGY_TRY(read_chosen(&chosen, &self, expiry->snapshot_ids, err));
    bergy_json *ids = bergy_json_array(arena);
    for (size_t i = 0; i < table->snapshot_count; i++) {
        const bergy_snapshot *snapshot = &table->snapshots[i];
        if (!is_retained(&self, snapshot) || bergy_map_has(&chosen, BERGY_KEY(snapshot->id)))
            bergy_json_push_int(ids, snapshot->id);
    }
    *count = bergy_json_size(ids);
    if (*count > 0)
        bergy_json_set(bergy_change_update(change, "remove-snapshots"), "snapshot-ids", ids);
    return BERGY_OK;
}
