/* Moving a branch of a table ahead, to where another ref is. */
#include "format/table_change.h"
#include "sql/procedures/procedure.h"

typedef struct advance {
    const char *branch;
    const char *to;
    int64_t snapshot_id; /* Where `to` was when called: a later commit to it is not yet audited. */
    bergy_cell *row;
} advance;

static bergy_status state_advance(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                                  void *context, bergy_error *err)
{
    const advance *move = context;
    const bergy_snapshot_ref *old = bergy_metadata_ref(base, move->branch);
    const bergy_snapshot *head;
    (void)arena;
    BERGY_TRY(bergy_metadata_find_snapshot(&head, base, move->snapshot_id, err));
    if (old && !old->is_branch)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is a tag, not a branch", move->branch);
    if (old && !bergy_metadata_is_ancestor(base, old->snapshot_id, head))
        return bergy_fail(err, BERGY_INVALID,
                          "cannot fast-forward \"%s\": it is not an ancestor of \"%s\"",
                          move->branch, move->to);
    bergy_change_set_branch(out, base, move->branch, head->id);
    move->row[0] = bergy_cell_text(move->branch);
    move->row[1] = old ? bergy_cell_integer(old->snapshot_id) : bergy_cell_null();
    move->row[2] = bergy_cell_integer(head->id);
    return BERGY_OK;
}

static bergy_status fast_forward(const bergy_invocation *call, bergy_error *err)
{
    bergy_txn *txn = call->statement->txn;
    const bergy_argument *table = &call->arguments[0];
    const char *branch = call->arguments[1].text;
    const bergy_snapshot_ref *to;
    if (!*branch)
        return bergy_fail(err, BERGY_INVALID, "the name of a branch cannot be empty");
    BERGY_TRY(bergy_metadata_find_ref(&to, table->metadata, call->arguments[2].text, err));
    advance *move = BERGY_NEW(bergy_txn_arena(txn), advance);
    *move = (advance){branch, to->name, to->snapshot_id, bergy_invocation_add_row(call)};
    return bergy_txn_change_table(txn, table->table, state_advance, move, err);
}

const bergy_procedure bergy_procedure_fast_forward = {
    .name = "fast_forward",
    .run = fast_forward,
    .needs = BERGY_MAY_ALTER,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"branch", BERGY_PARAMETER_STRING, true},
                   {"to", BERGY_PARAMETER_STRING, true}},
    .columns = {{"branch_updated", BERGY_TYPE_STRING},
                {"previous_ref", BERGY_TYPE_LONG},
                {"updated_ref", BERGY_TYPE_LONG}},
};
