/* The ref of a request: that of its path, or the one that a name such as "table@ref" gives. */
#include "server/rest/call.h"

bergy_status bergy_rest_begin(bergy_rest_call *call, const bergy_revision *revision,
                              bergy_error *err)
{
    bergy_txn_options options = {
        .ref = revision ? revision->ref.name : call->ref,
        .commit = revision && revision->is_pinned ? revision->commit.id : NULL,
        .author = call->request->caller.user,
        .stored_namespaces_only = true,
        .is_read_only = !call->route->stage,
        .is_repeatable = true,
        .access = call->access,
    };
    return bergy_txn_begin(&call->txn, call->request->service->catalog, &options, err);
}

/* Names may hold @ and #. One stands for itself if an object has it, or if no revision fits. */
static bergy_status take_revision(bergy_revision *out, bergy_name *name, bergy_rest_call *call,
                                  bergy_error *err)
{
    const char *table;
    const char *text;
    const bergy_object *literal;
    *out = (bergy_revision){.ref.name = call->ref};
    if (!bergy_revision_split(&table, &text, call->arena, bergy_name_last(*name)))
        return BERGY_OK;
    BERGY_TRY(bergy_txn_find(&literal, call->txn, *name, BERGY_OBJECT_RELATION, err));
    if (literal)
        return BERGY_OK;
    bergy_revision found;
    bergy_status status = bergy_revision_find_from(&found, call->request->service->catalog,
                                                   call->arena, call->ref, text, err);
    if (status != BERGY_OK)
        return status == BERGY_NOT_FOUND || status == BERGY_INVALID ? BERGY_OK : status;
    *out = found;
    *name = bergy_name_child(call->arena, bergy_name_parent(*name), table);
    return BERGY_OK;
}

static void free_txn(void *txn)
{
    bergy_txn_free(txn);
}

bergy_status bergy_rest_follow_ref(bergy_name *name, bergy_rest_call *call, bergy_error *err)
{
    bergy_revision revision;
    BERGY_TRY(take_revision(&revision, name, call, err));
    const char *key = revision.is_pinned ? revision.commit.id : revision.ref.name;
    if (call->settled_ref && !bergy_text_equal(key, call->settled_ref))
        return bergy_fail(err, BERGY_INVALID,
                          "one request cannot name tables at both \"%s\" and \"%s\"",
                          call->settled_ref, key);
    bool must_move = !call->settled_ref && !bergy_text_equal(key, call->ref);
    call->settled_ref = key;
    if (!must_move)
        return BERGY_OK;
    assert(bergy_txn_step_count(call->txn) == 0);
    /* What was found through the first transaction may still be in use. */
    bergy_arena_defer(call->arena, free_txn, call->txn);
    return bergy_rest_begin(call, &revision, err);
}
