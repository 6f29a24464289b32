#include "server/nessie/call.h"

#include <string.h>

#include "server/nessie/model.h"

static bergy_status step_back(bergy_commit *commit, bergy_nessie_call *call, int64_t count,
                              bergy_error *err)
{
    for (int64_t i = 0; i < count; i++) {
        if (!commit->id)
            return bergy_fail(err, BERGY_NOT_FOUND, "the history is not that long");
        BERGY_TRY(bergy_history_step_back(commit, call->catalog, call->arena, err));
    }
    return BERGY_OK;
}

/* `step` is ~COUNT, ^PARENT or *TIME. */
static bergy_status take_step(bergy_commit *commit, bergy_nessie_call *call, const char *step,
                              bergy_error *err)
{
    const bergy_commit from = *commit;
    int64_t number = 0;
    bool is_number = bergy_text_to_int64(&number, step + 1) && number >= 0;
    if (*step == '*') {
        if (!is_number)
            BERGY_TRY(bergy_nessie_parse_time(&number, call->arena, step + 1, err));
        return bergy_history_at_time(commit, call->catalog, call->arena, &from, number, err);
    }
    if (!is_number || (*step == '^' && number != 1 && number != 2))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is none of ~COUNT, ^1, ^2 and *TIME", step);
    if (*step == '~' || number == 1)
        return step_back(commit, call, number, err);
    if (!from.merge_parent)
        return bergy_fail(err, BERGY_NOT_FOUND, "commit %s is no merge",
                          bergy_nessie_hash(from.id));
    return bergy_history_commit(commit, call->catalog, call->arena, from.merge_parent, err);
}

static bergy_status find_commit(bergy_commit *out, bergy_nessie_call *call, const char *hash,
                                bergy_error *err)
{
    bergy_revision found = {0};
    if (!bergy_revision_is_commit(hash))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is no hash: that has 8 hex digits or more",
                          hash);
    if (!bergy_text_equal(hash, BERGY_NESSIE_EMPTY_HASH))
        BERGY_TRY(bergy_revision_find(&found, call->catalog, call->arena, hash, err));
    *out = found.commit;
    return BERGY_OK;
}

bergy_status bergy_nessie_resolve(bergy_revision *out, bergy_nessie_call *call, const char *name,
                                  const char *hash, bergy_error *err)
{
    const char *rest = hash ? hash : "";
    size_t size = strcspn(rest, BERGY_NESSIE_STEPS);
    *out = (bergy_revision){.is_pinned = size > 0};
    if (name && *name && !bergy_text_equal(name, "DETACHED"))
        BERGY_TRY(bergy_ref_read(&out->ref, call->catalog, call->arena,
                                 bergy_text_equal(name, "-") ? BERGY_MAIN_BRANCH : name, err));
    else if (size == 0)
        return bergy_fail(err, BERGY_INVALID, "a reference needs a name or a hash");
    out->commit = out->ref.head;
    if (size > 0)
        BERGY_TRY(find_commit(&out->commit, call, bergy_text_slice(call->arena, rest, size), err));
    for (rest += size; *rest; rest += size) {
        size = 1 + strcspn(rest + 1, BERGY_NESSIE_STEPS);
        BERGY_TRY(take_step(&out->commit, call, bergy_text_slice(call->arena, rest, size), err));
    }
    return BERGY_OK;
}

const char *bergy_nessie_hash(const char *commit_id)
{
    return commit_id ? commit_id : BERGY_NESSIE_EMPTY_HASH;
}

bergy_json *bergy_nessie_ref_to_json(bergy_arena *arena, const bergy_ref *ref,
                                     const char *commit_id)
{
    bergy_json *json = bergy_json_object(arena);
    const char *type = ref->is_tag ? "TAG" : "BRANCH";
    bergy_json_set_string(json, "type", ref->name ? type : "DETACHED");
    if (ref->name)
        bergy_json_set_string(json, "name", ref->name);
    bergy_json_set_string(json, "hash", bergy_nessie_hash(commit_id));
    return json;
}

bergy_status bergy_nessie_find(const bergy_object **out, bergy_txn *txn, bergy_name key,
                               bergy_error *err)
{
    BERGY_TRY(bergy_txn_find(out, txn, key, BERGY_OBJECT_RELATION, err));
    return *out ? BERGY_OK : bergy_txn_find(out, txn, key, BERGY_OBJECT_NAMESPACE, err);
}

/* The empty catalog has no commit to read, and so no view. */
static bergy_status open_view(bergy_nessie_call *call, bergy_error *err)
{
    bergy_txn_options options = {
        .commit = call->revision.commit.id,
        .stored_namespaces_only = true,
        .is_read_only = true,
    };
    if (call->view || !options.commit)
        return BERGY_OK;
    return bergy_txn_begin(&call->view, call->catalog, &options, err);
}

bergy_status bergy_nessie_look_up(const bergy_object **out, bergy_nessie_call *call, bergy_name key,
                                  bergy_error *err)
{
    *out = NULL;
    BERGY_TRY(open_view(call, err));
    return call->view ? bergy_nessie_find(out, call->view, key, err) : BERGY_OK;
}

bergy_status bergy_nessie_list(bergy_objects *out, bergy_nessie_call *call, bergy_name parent,
                               bergy_object_kind kinds, bool is_deep, bergy_error *err)
{
    *out = (bergy_objects){0};
    BERGY_TRY(open_view(call, err));
    if (!call->view)
        return BERGY_OK;
    bergy_status status = is_deep ? bergy_txn_list_all(out, call->view, parent, kinds, err)
                                  : bergy_txn_list(out, call->view, parent, kinds, err);
    if (status != BERGY_OK)
        return status == BERGY_NOT_FOUND ? BERGY_OK : status;
    return bergy_access_filter(out, call->access, call->view, err);
}

bergy_status bergy_nessie_read_meta(const char **author, const char **message,
                                    bergy_nessie_call *call, bergy_error *err)
{
    const bergy_json *meta = bergy_json_object(call->arena);
    BERGY_TRY(
        bergy_json_read(&meta, call->body, "commitMeta", BERGY_JSON_OBJECT, BERGY_OPTIONAL, err));
    *author = bergy_json_as_string(bergy_json_at(bergy_json_get(meta, "authors"), 0));
    *message = NULL;
    BERGY_TRY(bergy_json_read_string(author, meta, "author", BERGY_OPTIONAL, err));
    if (call->request->caller.user)
        *author = call->request->caller.user;
    return bergy_json_read_string(message, meta, "message", BERGY_OPTIONAL, err);
}

bergy_json *bergy_nessie_add_conflict(bergy_nessie_call *call, const char *type, bergy_name key,
                                      const char *message)
{
    bergy_json *conflict = bergy_json_push_object(call->conflicts);
    bergy_json_set_string(conflict, "conflictType", type);
    if (key.count > 0)
        bergy_json_set(conflict, "key", bergy_nessie_key_to_json(call->arena, key));
    bergy_json_set_string(conflict, "message", message);
    return conflict;
}
