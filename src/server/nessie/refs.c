/* Branches and tags, and their logs. */
#include "catalog/access/refs.h"
#include "server/nessie/call.h"
#include "server/nessie/model.h"

enum {
    LOG_PAGE_SIZE_MAX = 1000,
};

static void answer_ref(bergy_nessie_call *call, const bergy_ref *ref, const bergy_commit *commit)
{
    bergy_json_set(call->result, "reference",
                   bergy_nessie_ref_to_json(call->arena, ref, commit->id));
}

bergy_status bergy_nessie_list_refs(bergy_nessie_call *call, bergy_error *err)
{
    bergy_refs refs;
    BERGY_TRY(bergy_ref_list(&refs, call->catalog, call->arena, err));
    bergy_json *list = bergy_json_set_array(call->result, "references");
    for (size_t i = 0; i < refs.count; i++)
        bergy_json_push(
            list, bergy_nessie_ref_to_json(call->arena, &refs.items[i], refs.items[i].head.id));
    bergy_json_set_bool(call->result, "hasMore", false);
    return BERGY_OK;
}

bergy_status bergy_nessie_get_ref(bergy_nessie_call *call, bergy_error *err)
{
    (void)err;
    answer_ref(call, &call->revision.ref, &call->revision.commit);
    return BERGY_OK;
}

/* Without a `type`, `ref` stays as it is. */
static bergy_status read_type(bergy_ref *ref, const bergy_nessie_call *call, bergy_error *err)
{
    const char *type = bergy_request_query(call->request, "type");
    if (!type)
        return BERGY_OK;
    ref->is_tag = bergy_text_equal_folded(type, "TAG");
    if (!ref->is_tag && !bergy_text_equal_folded(type, "BRANCH"))
        return bergy_fail(err, BERGY_INVALID, "type \"%s\" is neither BRANCH nor TAG", type);
    return BERGY_OK;
}

/* The commit of the reference that is the body. */
static bergy_status read_source(bergy_commit *out, bergy_nessie_call *call, bergy_error *err)
{
    const char *name = NULL;
    const char *hash = NULL;
    bergy_revision source;
    BERGY_TRY(bergy_json_read_string(&name, call->body, "name", BERGY_OPTIONAL, err));
    BERGY_TRY(bergy_json_read_string(&hash, call->body, "hash", BERGY_OPTIONAL, err));
    if (bergy_nessie_resolve(&source, call, name, hash, err) != BERGY_OK)
        return bergy_wrap(err, "reading the source in the request's body");
    *out = source.commit;
    return BERGY_OK;
}

bergy_status bergy_nessie_create_ref(bergy_nessie_call *call, bergy_error *err)
{
    bergy_ref ref = {.name = bergy_request_query(call->request, "name")};
    if (!ref.name || !bergy_request_query(call->request, "type"))
        return bergy_fail(err, BERGY_INVALID, "a new reference needs a \"name\" and a \"type\"");
    BERGY_TRY(read_type(&ref, call, err));
    BERGY_TRY(read_source(&ref.head, call, err));
    bergy_status status = bergy_access_create_ref(call->access, call->catalog, &ref, err);
    if (status == BERGY_EXISTS)
        call->error_code = "REFERENCE_ALREADY_EXISTS";
    answer_ref(call, &ref, &ref.head);
    return status;
}

static bergy_status note_moved(bergy_nessie_call *call, bergy_status status, const bergy_error *err)
{
    if (status == BERGY_CONFLICT)
        bergy_nessie_add_conflict(call, "UNEXPECTED_HASH", (bergy_name){0}, err->message);
    return status;
}

bergy_status bergy_nessie_assign_ref(bergy_nessie_call *call, bergy_error *err)
{
    bergy_ref ref = call->revision.ref;
    BERGY_TRY(read_type(&ref, call, err));
    BERGY_TRY(read_source(&ref.head, call, err));
    answer_ref(call, &ref, &ref.head);
    return note_moved(
        call,
        bergy_access_assign_ref(call->access, call->catalog, &ref, &call->revision.commit, err),
        err);
}

bergy_status bergy_nessie_delete_ref(bergy_nessie_call *call, bergy_error *err)
{
    bergy_ref ref = call->revision.ref;
    BERGY_TRY(read_type(&ref, call, err));
    answer_ref(call, &ref, &call->revision.commit);
    return note_moved(
        call, bergy_access_drop_ref(call->access, call->catalog, &ref, &call->revision.commit, err),
        err);
}

static void add_log_entry(bergy_json *entries, bergy_nessie_call *call, const bergy_commit *commit)
{
    /* Messages name tables, and count rows. */
    bool shows_message = bergy_access_is_administrator(call->access) ||
                         bergy_text_equal(commit->author, bergy_access_user(call->access));
    const char *time = bergy_nessie_time_text(call->arena, commit->time_ms);
    bergy_json *entry = bergy_json_push_object(entries);
    bergy_json *meta = bergy_json_set_object(entry, "commitMeta");
    bergy_json_set_string(meta, "hash", commit->id);
    bergy_json_push_string(bergy_json_set_array(meta, "authors"), commit->author);
    bergy_json_set_string(meta, "message", shows_message ? commit->message : "");
    bergy_json_set_string(meta, "commitTime", time);
    bergy_json_set_string(meta, "authorTime", time);
    bergy_json *parents = bergy_json_set_array(meta, "parentCommitHashes");
    bergy_json_push_string(parents, bergy_nessie_hash(commit->parent));
    if (commit->merge_parent)
        bergy_json_push_string(parents, commit->merge_parent);
    bergy_json_set_string(entry, "parentCommitHash", bergy_nessie_hash(commit->parent));
}

/* A page's token is its first commit, so later commits do not shift the pages. */
bergy_status bergy_nessie_log(bergy_nessie_call *call, bergy_error *err)
{
    const char *token = bergy_request_query(call->request, "page-token");
    const char *wish = bergy_request_query(call->request, "max-records");
    int64_t size = LOG_PAGE_SIZE_MAX;
    bergy_revision start = call->revision;
    bergy_commits log;
    if (wish && (!bergy_text_to_int64(&size, wish) || size < 1))
        return bergy_fail(err, BERGY_INVALID, "max-records \"%s\" is not a positive number", wish);
    if (token)
        BERGY_TRY(bergy_nessie_resolve(&start, call, NULL, token, err));
    BERGY_TRY(bergy_history_log(&log, call->catalog, call->arena, &start.commit,
                                size < LOG_PAGE_SIZE_MAX ? (size_t)size : LOG_PAGE_SIZE_MAX, err));
    bergy_json *entries = bergy_json_set_array(call->result, "logEntries");
    for (size_t i = 0; i < log.count; i++)
        add_log_entry(entries, call, &log.items[i]);
    const char *next = log.count > 0 ? log.items[log.count - 1].parent : NULL;
    bergy_json_set_bool(call->result, "hasMore", next != NULL);
    if (next)
        bergy_json_set_string(call->result, "token", next);
    return BERGY_OK;
}
