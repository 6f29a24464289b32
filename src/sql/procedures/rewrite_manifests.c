/* rewrite_manifests, and Trino's optimize_manifests. */
#include <inttypes.h>

#include "sql/compact/report.h"
#include "sql/procedures/procedure.h"

enum {
    USE_CACHING = 1, /* It tunes Spark's memory, and changes no result. */
    SPEC_ID,
    SORT_BY,
    DRY_RUN,
};

typedef struct request {
    bergy_manifest_choice choice;
    bergy_manifest_figures figures;
    bergy_manifest_rewrite *rewrite;
    bergy_cell *row; /* Or NULL. */
} request;

static void fill_row(const request *self)
{
    if (!self->row)
        return;
    self->row[0] = bergy_cell_integer(self->figures.rewritten.count);
    self->row[1] = bergy_cell_integer(self->figures.added.count);
}

static bergy_status apply(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                          void *context, bergy_error *err)
{
    const request *self = context;
    BERGY_TRY(bergy_manifest_rewrite_apply(arena, base, out, self->rewrite, err));
    fill_row(self);
    return BERGY_OK;
}

static bergy_status run(const bergy_invocation *call, request *self, bool is_dry_run,
                        bergy_error *err)
{
    bergy_statement *statement = call->statement;
    const bergy_argument *table = &call->arguments[0];
    bergy_txn *txn = statement->txn;
    BERGY_TRY(bergy_manifest_rewrite_plan(&self->figures, statement->arena, bergy_txn_io(txn),
                                          table->metadata, &self->choice, err));
    fill_row(self);
    if (!is_dry_run && self->figures.rewritten.count > 0) {
        self->rewrite = bergy_manifest_rewrite_new(bergy_txn_arena(txn), bergy_txn_io(txn),
                                                   table->metadata, &self->choice, &self->figures);
        bergy_txn_on_finish(txn, bergy_manifest_rewrite_finish, self->rewrite);
        BERGY_TRY(bergy_txn_change_table(txn, table->table, apply, self, err));
    }
    statement->message =
        bergy_manifest_rewrite_describe(statement->arena, table->table, &self->figures, is_dry_run);
    return BERGY_OK;
}

static bergy_status rewrite_manifests(const bergy_invocation *call, bergy_error *err)
{
    const bergy_argument *arguments = call->arguments;
    bergy_arena *arena = call->statement->arena;
    request *self = BERGY_NEW(arena, request);
    int64_t spec_id = arguments[SPEC_ID].integer;
    if (arguments[SPEC_ID].given) {
        if (spec_id >= 0 && spec_id <= INT32_MAX)
            self->choice.spec = bergy_metadata_spec(arguments[0].metadata, (int32_t)spec_id);
        if (!self->choice.spec)
            return bergy_fail(err, BERGY_INVALID, "the table has no partition spec %" PRId64,
                              spec_id);
    }
    const bergy_json *sort_by = arguments[SORT_BY].json;
    for (size_t i = 0; i < bergy_json_size(sort_by); i++)
        BERGY_PUSH(arena, &self->choice.sort_by, bergy_json_as_string(bergy_json_at(sort_by, i)));
    self->row = bergy_invocation_add_row(call);
    return run(call, self, arguments[DRY_RUN].integer, err);
}

static bergy_status optimize_manifests(const bergy_invocation *call, bergy_error *err)
{
    return run(call, BERGY_NEW(call->statement->arena, request), call->arguments[1].integer, err);
}

const bergy_procedure bergy_procedure_rewrite_manifests = {
    .name = "rewrite_manifests",
    .run = rewrite_manifests,
    .needs = BERGY_MAY_MAINTAIN,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"use_caching", BERGY_PARAMETER_BOOLEAN},
                   {"spec_id", BERGY_PARAMETER_INTEGER},
                   {"sort_by", BERGY_PARAMETER_STRINGS},
                   {"dry_run", BERGY_PARAMETER_BOOLEAN}},
    .columns = {{"rewritten_manifests_count", BERGY_TYPE_INT},
                {"added_manifests_count", BERGY_TYPE_INT}},
};

const bergy_procedure bergy_procedure_optimize_manifests = {
    .name = "optimize_manifests",
    .run = optimize_manifests,
    .needs = BERGY_MAY_MAINTAIN,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true}, {"dry_run", BERGY_PARAMETER_BOOLEAN}},
};
