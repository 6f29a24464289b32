/* The procedures that move a table's main branch to a snapshot that it already has. */
#include <inttypes.h>

#include "format/table_change.h"
#include "sql/procedures/procedure.h"

typedef struct branch_move {
    int64_t target_id;
    bool to_ancestor; /* Only. */
    bergy_cell *row;
} branch_move;

static bergy_status state_move(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                               void *context, bergy_error *err)
{
    const branch_move *move = context;
    const bergy_snapshot *current = base->current_snapshot;
    const bergy_snapshot *target;
    (void)arena;
    BERGY_TRY(bergy_metadata_find_snapshot(&target, base, move->target_id, err));
    if (move->to_ancestor && !bergy_metadata_is_ancestor(base, target->id, current))
        return bergy_fail(err, BERGY_INVALID,
                          "snapshot %" PRId64 " is not an ancestor of the table's current state; "
                          "set_current_snapshot can move to it",
                          target->id);
    bergy_change_set_branch(out, base, BERGY_MAIN_BRANCH, target->id);
    move->row[0] = current ? bergy_cell_integer(current->id) : bergy_cell_null();
    move->row[1] = bergy_cell_integer(target->id);
    return BERGY_OK;
}

static bergy_status move_main(const bergy_invocation *call, int64_t target_id, bool to_ancestor,
                              bergy_error *err)
{
    bergy_txn *txn = call->statement->txn;
    branch_move *move = BERGY_NEW(bergy_txn_arena(txn), branch_move);
    *move = (branch_move){target_id, to_ancestor, bergy_invocation_add_row(call)};
    return bergy_txn_change_table(txn, call->arguments[0].table, state_move, move, err);
}

static bergy_status rollback_to_snapshot(const bergy_invocation *call, bergy_error *err)
{
    return move_main(call, call->arguments[1].integer, true, err);
}

static bergy_status rollback_to_timestamp(const bergy_invocation *call, bergy_error *err)
{
    bergy_arena *arena = call->statement->arena;
    const bergy_metadata *metadata = call->arguments[0].metadata;
    bergy_snapshots line = bergy_metadata_ancestors(arena, metadata, metadata->current_snapshot);
    const bergy_snapshot *target = NULL;
    for (size_t i = 0; i < line.count; i++) {
        int64_t time_ms = line.items[i]->timestamp_ms;
        if (time_ms < call->arguments[1].integer && (!target || time_ms > target->timestamp_ms))
            target = line.items[i];
    }
    if (!target)
        return bergy_fail(err, BERGY_NOT_FOUND,
                          "the table's current state has no snapshot older than that time");
    return move_main(call, target->id, true, err);
}

static bergy_status set_current_snapshot(const bergy_invocation *call, bergy_error *err)
{
    const bergy_argument *id = &call->arguments[1];
    const bergy_argument *name = &call->arguments[2];
    if (id->given == name->given)
        return bergy_fail(err, BERGY_INVALID,
                          "set_current_snapshot needs either \"snapshot_id\" or \"ref\"");
    if (id->given)
        return move_main(call, id->integer, false, err);

    const bergy_snapshot_ref *ref;
    BERGY_TRY(bergy_metadata_find_ref(&ref, call->arguments[0].metadata, name->text, err));
    return move_main(call, ref->snapshot_id, false, err);
}

const bergy_procedure bergy_procedure_rollback_to_snapshot = {
    .name = "rollback_to_snapshot",
    .run = rollback_to_snapshot,
    .needs = BERGY_MAY_ALTER,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"snapshot_id", BERGY_PARAMETER_INTEGER, true}},
    .columns = {{"previous_snapshot_id", BERGY_TYPE_LONG},
                {"current_snapshot_id", BERGY_TYPE_LONG}},
    .takes_schema = true,
};

const bergy_procedure bergy_procedure_rollback_to_timestamp = {
    .name = "rollback_to_timestamp",
    .run = rollback_to_timestamp,
    .needs = BERGY_MAY_ALTER,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"timestamp", BERGY_PARAMETER_TIMESTAMP, true}},
    .columns = {{"previous_snapshot_id", BERGY_TYPE_LONG},
                {"current_snapshot_id", BERGY_TYPE_LONG}},
};

const bergy_procedure bergy_procedure_set_current_snapshot = {
    .name = "set_current_snapshot",
    .run = set_current_snapshot,
    .needs = BERGY_MAY_ALTER,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"snapshot_id", BERGY_PARAMETER_INTEGER},
                   {"ref", BERGY_PARAMETER_STRING}},
    .columns = {{"previous_snapshot_id", BERGY_TYPE_LONG},
                {"current_snapshot_id", BERGY_TYPE_LONG}},
};
