#include "catalog/collect/collect.h"

#include "base/system.h"
#include "catalog/collect/sweep.h"
#include "catalog/internal.h"
#include "format/clone.h"
#include "format/table_change.h"

typedef struct expirer {
    const bergy_catalog *catalog;
    const bergy_expiry *expiry;
    int64_t now_ms;
    const bergy_metadata *before;
    size_t count;
} expirer;

bergy_status bergy_collect_grace(int64_t *out_ms, const bergy_json *properties, bergy_error *err)
{
    return bergy_property_int(out_ms, properties, BERGY_GC_GRACE_MS, BERGY_DAY_MS, 0, err);
}

bergy_status bergy_collect_check_enabled(const bergy_catalog *catalog, const bergy_metadata *table,
                                         bergy_error *err)
{
    bool is_enabled;
    BERGY_TRY(bergy_property_bool(&is_enabled, table->properties, "gc.enabled", true, err));
    /* A clone says so only for other engines, which cannot see its source. */
    if (is_enabled ||
        (!bergy_catalog_is_rest(catalog) && bergy_json_get(table->properties, BERGY_CLONED_FROM)))
        return BERGY_OK;
    return bergy_fail(err, BERGY_INVALID,
                      "the table's \"gc.enabled\" is false, so other tables may need its files");
}

bergy_status bergy_collect(bergy_collection *out, bergy_catalog *catalog, bergy_arena *arena,
                           bergy_collect_options options, bergy_error *err)
{
    return bergy_sweep_run(out, catalog, arena, options, NULL, err);
}

static bergy_status state_expiry(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                                 void *context, bergy_error *err)
{
    expirer *self = context;
    self->before = base;
    BERGY_TRY(bergy_collect_check_enabled(self->catalog, base, err));
    return bergy_expiry_state(&self->count, out, arena, base, self->expiry, self->now_ms, err);
}

static bergy_status expire(bergy_collection *out, bergy_txn *txn, bergy_arena *arena,
                           const bergy_object *table, const bergy_expiry *expiry,
                           bergy_collect_options options, bergy_error *err)
{
    expirer self = {txn->catalog, expiry, options.now_ms ? options.now_ms : bergy_clock_now_ms()};
    bergy_expired expired = {txn->options.ref, table->id};
    BERGY_TRY(bergy_txn_change_table(txn, table->name, state_expiry, &self, err));
    BERGY_TRY(bergy_txn_load_table(&expired.after, txn, table->name, err));
    const char *message =
        bergy_text_format(arena, "snapshots of %s expired", bergy_name_text(arena, table->name));
    if (!options.is_dry_run)
        BERGY_TRY(bergy_txn_commit(txn, message, err));
    expired.before = self.before;
    options.ids = &table->id;
    options.id_count = 1;
    BERGY_TRY(bergy_expiry_cutoff(&options.older_than_ms, self.before, expiry, self.now_ms, err));
    if (options.older_than_ms == 0) /* Which would stand for no cut-off. */
        options.older_than_ms = 1;
    if (bergy_sweep_run(out, txn->catalog, arena, options, &expired, err) != BERGY_OK)
        return options.is_dry_run || self.count == 0 ? bergy_failure(err)
                                                     : bergy_wrap(err, "%s, but", message);
    out->expired_snapshots = self.count;
    return BERGY_OK;
}

/* Begin another transaction, in which the name is still that of the same table. */
static bergy_status begin_beside(bergy_txn **out, const bergy_object **table, bergy_txn *txn,
                                 bergy_name name, bergy_error *err)
{
    bergy_txn_options options = txn->options;
    options.is_repeatable = false;
    BERGY_TRY(bergy_txn_require(table, txn, name, BERGY_OBJECT_TABLE, err));
    BERGY_TRY(bergy_txn_begin(out, txn->catalog, &options, err));
    const bergy_object *now;
    bergy_status status = bergy_txn_require(&now, *out, name, BERGY_OBJECT_TABLE, err);
    if (status == BERGY_OK && !bergy_text_equal(now->id, (*table)->id))
        status = bergy_fail(err, BERGY_CONFLICT, "another commit replaced table \"%s\"",
                            bergy_name_text(&txn->arena, name));
    if (status != BERGY_OK)
        bergy_txn_free(*out);
    return status;
}

bergy_status bergy_collect_expired(bergy_collection *out, bergy_txn *txn, bergy_arena *arena,
                                   bergy_name table, const bergy_expiry *expiry,
                                   bergy_collect_options options, bergy_error *err)
{
    const bergy_object *object;
    bergy_txn *own;
    BERGY_TRY(begin_beside(&own, &object, txn, table, err));
    bergy_status status = expire(out, own, arena, object, expiry, options, err);
    bergy_txn_free(own);
    return status;
}

bergy_status bergy_collect_drop(bergy_txn *txn, bergy_name table, const char *message,
                                bergy_error *err)
{
    const bergy_object *object;
    bergy_txn *own;
    BERGY_TRY(begin_beside(&own, &object, txn, table, err));
    bergy_status status = bergy_txn_purge_table(own, table, err);
    if (status == BERGY_OK)
        status = bergy_txn_commit(own, message, err);
    bergy_txn_free(own);
    return status;
}

bergy_status bergy_collect_purged(bergy_collection *out, bergy_catalog *catalog, bergy_arena *arena,
                                  const char *id, bergy_error *err)
{
    bergy_collect_options options = {&id, 1, .is_purge = true};
    *out = (bergy_collection){0};
    return bergy_catalog_is_rest(catalog) ? BERGY_OK
                                          : bergy_collect(out, catalog, arena, options, err);
}
