#include "server/rest/change_rights.h"

#include "table/reachable.h"

/* Some clients repeat a branch's retention with each commit, and others leave it out. */
static bool keeps(const bergy_json *update, const char *key, int64_t old)
{
    const bergy_json *stated = bergy_json_get(update, key);
    return bergy_json_kind_of(stated) == BERGY_JSON_NULL || bergy_json_as_int(stated) == old;
}

static bool keeps_retention(const bergy_json *update, const bergy_metadata *base)
{
    const bergy_snapshot_ref *old =
        bergy_metadata_ref(base, bergy_json_get_string(update, "ref-name"));
    return keeps(update, "max-ref-age-ms", old ? old->max_ref_age_ms : BERGY_ABSENT) &&
           keeps(update, "max-snapshot-age-ms", old ? old->max_snapshot_age_ms : BERGY_ABSENT) &&
           keeps(update, "min-snapshots-to-keep", old ? old->min_snapshots_to_keep : BERGY_ABSENT);
}

/* Any other move of a ref is a rollback, a publication, or a new branch or tag. */
static bool advances_branch(const bergy_json *update, const bergy_metadata *base)
{
    const char *name = bergy_json_get_string(update, "ref-name");
    int64_t id = bergy_json_as_int(bergy_json_get(update, "snapshot-id"));
    const bergy_snapshot_ref *ref = bergy_metadata_ref(base, name);
    return bergy_text_equal(bergy_json_get_string(update, "type"), "branch") &&
           !bergy_metadata_snapshot(base, id) &&
           (ref ? ref->is_branch : bergy_text_equal(name, "main"));
}

static unsigned update_needs(const bergy_json *update, const bergy_metadata *base)
{
    static const char *const upkeep[] = {
        "remove-snapshots",  "remove-schemas",           "remove-partition-specs",
        "set-statistics",    "set-partition-statistics", "remove-partition-statistics",
        "remove-statistics",
    };
    const char *action = bergy_json_get_string(update, "action");
    if (bergy_text_equal(action, "add-snapshot"))
        return BERGY_MAY_INSERT;
    if (bergy_text_equal(action, "set-snapshot-ref") && advances_branch(update, base))
        return keeps_retention(update, base) ? BERGY_MAY_INSERT
                                             : BERGY_MAY_INSERT | BERGY_MAY_ALTER;
    for (size_t i = 0; i < BERGY_COUNT(upkeep); i++)
        if (bergy_text_equal(action, upkeep[i]))
            return BERGY_MAY_MAINTAIN;
    return BERGY_MAY_ALTER;
}

unsigned bergy_rest_change_needs(const bergy_change *change, const bergy_metadata *base)
{
    unsigned needs = 0;
    for (size_t i = 0; i < bergy_json_size(change->updates); i++)
        needs |= update_needs(bergy_json_at(change->updates, i), base);
    return needs ? needs : BERGY_MAY_ALTER;
}

typedef struct comparison {
    bergy_map before; /* The locations of the data and delete files. */
    size_t kept_count;
    bool adds_deletes;
} comparison;

static bergy_status note_before(const bergy_reachable *file, void *context, bergy_error *err)
{
    comparison *self = context;
    (void)err;
    if (file->kind == BERGY_REACHABLE_CONTENT)
        bergy_map_put(&self->before, bergy_bytes_of(file->location), NULL);
    return BERGY_OK;
}

static bergy_status note_after(const bergy_reachable *file, void *context, bergy_error *err)
{
    comparison *self = context;
    (void)err;
    if (file->kind != BERGY_REACHABLE_CONTENT)
        return BERGY_OK;
    if (bergy_map_has(&self->before, bergy_bytes_of(file->location)))
        self->kept_count++;
    else if (file->file->content != BERGY_CONTENT_DATA)
        self->adds_deletes = true;
    return BERGY_OK;
}

static bergy_status only_adds(bool *out, bergy_rest_call *call, const bergy_metadata *table,
                              const bergy_snapshot *before, const bergy_snapshot *after,
                              bergy_error *err)
{
    bergy_io *io = bergy_catalog_io(call->request->service->catalog);
    comparison self = {.before = {.arena = call->arena}};
    bergy_walk first = {note_before, NULL, &self, &(bergy_map){.arena = call->arena}};
    bergy_walk second = {note_after, NULL, &self, &(bergy_map){.arena = call->arena}};
    BERGY_TRY(bergy_reachable_walk_snapshot(io, table, before, &first, err));
    BERGY_TRY(bergy_reachable_walk_snapshot(io, table, after, &second, err));
    *out = self.kept_count == self.before.entries.count && !self.adds_deletes;
    return BERGY_OK;
}

/* Else a commit that slips in first could be overwritten. `old` is NULL for a new ref. */
static void pin_ref(bergy_change *change, const char *name, const bergy_snapshot_ref *old)
{
    bergy_json *requirement = bergy_change_require(change, "assert-ref-snapshot-id");
    bergy_json_set_string(requirement, "ref", name);
    if (old)
        bergy_json_set_int(requirement, "snapshot-id", old->snapshot_id);
    else
        bergy_json_set(requirement, "snapshot-id", NULL);
}

static bergy_status check_rows(bergy_rest_call *call, bergy_securable on, bergy_change *change,
                               const bergy_metadata *base, const bergy_metadata *next,
                               bergy_error *err)
{
    const unsigned rewriting = BERGY_MAY_UPDATE | BERGY_MAY_DELETE;
    bool may_rewrite;
    BERGY_TRY(bergy_access_decide(&may_rewrite, call->access, on, rewriting, err));
    for (size_t i = 0; !may_rewrite && i < next->ref_count; i++) {
        const bergy_snapshot_ref *ref = &next->refs[i];
        const bergy_snapshot_ref *old = bergy_metadata_ref(base, ref->name);
        bool is_append = true;
        if (bergy_metadata_snapshot(base, ref->snapshot_id))
            continue;
        if (old)
            BERGY_TRY(only_adds(&is_append, call, next,
                                bergy_metadata_snapshot(base, old->snapshot_id),
                                bergy_metadata_snapshot(next, ref->snapshot_id), err));
        if (!is_append)
            return bergy_access_check(call->access, on, rewriting, err);
        pin_ref(change, ref->name, old);
    }
    return BERGY_OK;
}

bergy_status bergy_rest_check_effect(bergy_rest_call *call, const bergy_object *table,
                                     bergy_change *change, const bergy_metadata *base,
                                     bergy_error *err)
{
    const bergy_metadata *next;
    bergy_securable on = BERGY_ON_OBJECT(call->txn, table);
    if (bergy_access_is_administrator(call->access))
        return BERGY_OK;
    BERGY_TRY(bergy_txn_load_table(&next, call->txn, table->name, err));
    for (size_t i = 0; i < base->ref_count; i++)
        if (!bergy_metadata_ref(next, base->refs[i].name))
            BERGY_TRY(bergy_access_check(call->access, on, BERGY_MAY_ALTER, err));
    return check_rows(call, on, change, base, next, err);
}
