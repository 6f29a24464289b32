/* The procedures that bring the changes of one snapshot to a table's main branch. */
#include "sql/procedures/procedure.h"
#include "table/cherry_pick.h"

typedef struct publication {
    bergy_cherry_pick *pick;
    bergy_cell *row;
} publication;

static bergy_status state_publication(bergy_arena *arena, const bergy_metadata *base,
                                      bergy_change *out, void *context, bergy_error *err)
{
    const publication *self = context;
    int64_t head_id;
    (void)arena;
    BERGY_TRY(bergy_cherry_pick_apply(&head_id, out, self->pick, base, err));
    self->row[1] = bergy_cell_integer(head_id);
    return BERGY_OK;
}

static bergy_status publish(const bergy_invocation *call, int64_t snapshot_id, bergy_error *err)
{
    bergy_txn *txn = call->statement->txn;
    bergy_arena *arena = bergy_txn_arena(txn);
    publication *self = BERGY_NEW(arena, publication);
    self->pick = bergy_cherry_pick_new(arena, bergy_txn_io(txn), snapshot_id);
    self->row = bergy_invocation_add_row(call);
    self->row[0] = bergy_cell_integer(snapshot_id);
    bergy_txn_on_finish(txn, bergy_cherry_pick_finish, self->pick);
    return bergy_txn_change_table(txn, call->arguments[0].table, state_publication, self, err);
}

static bergy_status cherrypick_snapshot(const bergy_invocation *call, bergy_error *err)
{
    return publish(call, call->arguments[1].integer, err);
}

static bergy_status publish_changes(const bergy_invocation *call, bergy_error *err)
{
    const bergy_metadata *metadata = call->arguments[0].metadata;
    const char *wap_id = call->arguments[1].text;
    const bergy_snapshot *staged = NULL;
    for (size_t i = 0; i < metadata->snapshot_count; i++) {
        const bergy_snapshot *snapshot = &metadata->snapshots[i];
        const bergy_json *summary = bergy_snapshot_summary(call->statement->arena, snapshot);
        const char *id = bergy_json_get_string(summary, BERGY_SUMMARY_WAP_ID);
        if (!id || !bergy_text_equal(id, wap_id))
            continue;
        if (staged)
            return bergy_fail(err, BERGY_INVALID,
                              "more than one snapshot has the WAP id \"%s\"; cherrypick_snapshot "
                              "can publish one of them",
                              wap_id);
        staged = snapshot;
    }
    if (!staged)
        return bergy_fail(err, BERGY_NOT_FOUND, "no snapshot has the WAP id \"%s\"", wap_id);
    return publish(call, staged->id, err);
}

const bergy_procedure bergy_procedure_cherrypick_snapshot = {
    .name = "cherrypick_snapshot",
    .run = cherrypick_snapshot,
    .needs = BERGY_MAY_ALTER,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"snapshot_id", BERGY_PARAMETER_INTEGER, true}},
    .columns = {{"source_snapshot_id", BERGY_TYPE_LONG}, {"current_snapshot_id", BERGY_TYPE_LONG}},
};

const bergy_procedure bergy_procedure_publish_changes = {
    .name = "publish_changes",
    .run = publish_changes,
    .needs = BERGY_MAY_ALTER,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"wap_id", BERGY_PARAMETER_STRING, true}},
    .columns = {{"source_snapshot_id", BERGY_TYPE_LONG}, {"current_snapshot_id", BERGY_TYPE_LONG}},
};
