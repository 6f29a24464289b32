/* Changing a REST catalog. */
#include "base/json_field.h"
#include "base/system.h"
#include "catalog/client/mirror.h"
#include "catalog/client/requests.h"
#include "catalog/client/vended.h"
#include "format/table_change.h"

enum {
    ATTEMPTS_MAX = 100,
    PAUSE_STEP_US = 10000,
    PAUSE_MAX_US = 500000,
};

/* Store the namespace `default`, if that is the parent of `name` and only implicit. */
static bergy_status ensure_parent(bergy_txn *txn, bergy_name name, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    bergy_name space = BERGY_NAME(BERGY_DEFAULT_NAMESPACE);
    bergy_bytes key = bergy_key_of_name(arena, space, BERGY_OBJECT_NAMESPACE);
    const bergy_draft *stored;
    const bergy_json *reply;
    if (!bergy_name_equal(bergy_name_parent(name), space))
        return BERGY_OK;
    BERGY_TRY(bergy_mirror_get(&stored, txn, key, err));
    if (stored)
        return BERGY_OK;
    bergy_client_request request = bergy_client_state_namespace(arena, space, NULL);
    request.changes = false; /* A second one does no harm. */
    bergy_status status = bergy_client_send(&reply, txn->catalog->client, arena, &request, err);
    if (status != BERGY_OK && status != BERGY_CONFLICT)
        return bergy_wrap(err, "creating namespace \"%s\"", BERGY_DEFAULT_NAMESPACE);
    return BERGY_OK;
}

static bergy_json *state_proposal(bergy_arena *arena, bergy_name name, const bergy_metadata *table)
{
    bergy_json *body = bergy_json_object(arena);
    bergy_json *properties = bergy_json_extend(arena, table->properties);
    bergy_json_set_string(properties, "format-version",
                          bergy_text_format(arena, "%d", table->format_version));
    bergy_json_set_string(body, "name", bergy_name_last(name));
    if (!bergy_text_equal(table->location, BERGY_LOCATION_OPEN))
        bergy_json_set_string(body, "location", table->location);
    bergy_json_set(body, "schema", bergy_schema_to_json(arena, table->schema));
    bergy_json_set(body, "partition-spec", bergy_spec_to_json(arena, table->spec));
    bergy_json_set(body, "write-order", bergy_sort_order_to_json(arena, table->sort_order));
    bergy_json_set(body, "properties", properties);
    bergy_json_set_bool(body, "stage-create", true);
    return body;
}

/* A staged create makes no table. It tells where to write the first rows, and with what keys. */
static bergy_status propose(const bergy_json **out, const bergy_change *change, bergy_txn *txn,
                            bergy_name name, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    const bergy_metadata *table;
    const bergy_json *reply;
    BERGY_TRY(bergy_metadata_apply(&table, arena, NULL, change, err));
    BERGY_TRY(ensure_parent(txn, name, err));
    bergy_client_request request = {"POST", BERGY_ROUTE_TABLES, bergy_name_parent(name),
                                    .body = state_proposal(arena, name, table)};
    BERGY_TRY(bergy_client_send(&reply, txn->catalog->client, arena, &request, err));
    BERGY_TRY(bergy_json_read(out, reply, "metadata", BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    bergy_vended_accept(txn->catalog->vended, name, reply);
    return BERGY_OK;
}

/* The catalog's default properties join the table's own. */
static bergy_json *adopt(bergy_arena *arena, const bergy_json *update, const bergy_json *proposal)
{
    const char *action = bergy_json_get_string(update, "action");
    bergy_json *adopted = bergy_json_copy(arena, update);
    if (bergy_text_equal(action, "set-location"))
        bergy_json_set(adopted, "location", bergy_json_get(proposal, "location"));
    if (bergy_text_equal(action, "assign-uuid") && bergy_json_get(proposal, "table-uuid"))
        bergy_json_set(adopted, "uuid", bergy_json_get(proposal, "table-uuid"));
    if (bergy_text_equal(action, "set-properties")) {
        bergy_json *all = bergy_json_extend(arena, bergy_json_get(update, "updates"));
        const bergy_json *proposed = bergy_json_get(proposal, "properties");
        for (bergy_json_member member = {0}; bergy_json_next(&member, proposed);)
            if (!bergy_property_is_reserved(member.key))
                bergy_json_set(all, member.key, member.value);
        bergy_json_set(adopted, "updates", all);
    }
    return adopted;
}

bergy_status bergy_mirror_place(bergy_change *change, bergy_txn *txn, bergy_step *step,
                                bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    if (!step->proposal && propose(&step->proposal, change, txn, step->name, err) != BERGY_OK)
        return bergy_wrap(err, "creating table \"%s\"", bergy_name_text(arena, step->name));
    bergy_json *updates = bergy_json_array(arena);
    for (size_t i = 0; i < bergy_json_size(change->updates); i++)
        bergy_json_push(updates, adopt(arena, bergy_json_at(change->updates, i), step->proposal));
    change->updates = updates;
    return BERGY_OK;
}

static bergy_status send_all(bergy_txn *txn, const bergy_client_commit *commit, bergy_error *err)
{
    for (size_t i = 0; i < txn->steps.count; i++) {
        const bergy_step *step = &txn->steps.items[i];
        if (step->new_name.count > 0 || (step->creates && !step->table_operation))
            BERGY_TRY(ensure_parent(txn, step->creates ? step->name : step->new_name, err));
    }
    for (size_t i = 0; i < commit->requests.count; i++) {
        const bergy_json *reply;
        bergy_status status = bergy_client_send(&reply, txn->catalog->client, &txn->arena,
                                                &commit->requests.items[i], err);
        if (status != BERGY_OK && i > 0)
            return bergy_wrap(err, "after dropping %zu of %zu objects", i, commit->requests.count);
        BERGY_TRY(status);
    }
    return BERGY_OK;
}

/* Snapshot ids and UUIDs are random, so one of ours in the catalog proves the commit. */
static bool shows_commit(const bergy_metadata *now, const bergy_table_commit *table)
{
    if (!table->base)
        return now->uuid && bergy_text_equal(now->uuid, table->next->uuid);
    int64_t added = bergy_change_added_snapshot_id(&(bergy_change){.updates = table->updates});
    return added != BERGY_NO_SNAPSHOT && bergy_metadata_snapshot(now, added);
}

typedef struct findings {
    bool is_made;
    bool has_moved; /* One of the tables is not as the commit assumed. */
} findings;

static bergy_status look_again(findings *out, bergy_txn *txn, const bergy_client_commit *commit,
                               bergy_error *err)
{
    *out = (findings){0};
    bergy_mirror_forget(txn);
    for (size_t i = 0; i < commit->tables.count; i++) {
        const bergy_table_commit *table = &commit->tables.items[i];
        const bergy_draft *found;
        BERGY_TRY(bergy_mirror_get(
            &found, txn, bergy_key_of_name(&txn->arena, table->name, BERGY_OBJECT_TABLE), err));
        out->is_made |=
            found && found->contents.table && shows_commit(found->contents.table, table);
        out->has_moved |= !bergy_text_equal(found ? found->object->metadata_location : NULL,
                                            table->base ? table->base->file : NULL);
    }
    return BERGY_OK;
}

static void pause_after(int attempts)
{
    int64_t limit_us = (int64_t)attempts * PAUSE_STEP_US;
    bergy_clock_sleep_us(bergy_random_id() % (limit_us < PAUSE_MAX_US ? limit_us : PAUSE_MAX_US));
}

/* `*is_stale` is set if the steps were staged again, for another attempt. */
static bergy_status attempt(bool *is_stale, bergy_txn *txn, int number, bergy_error *err)
{
    bergy_client_commit commit;
    findings found;
    bergy_error unread;
    *is_stale = false;
    BERGY_TRY(bergy_client_state_commit(&commit, txn, err));
    bergy_status status = send_all(txn, &commit, err);
    if (status != BERGY_COMMIT_UNKNOWN && status != BERGY_CONFLICT && status != BERGY_NOT_FOUND)
        return status;
    pause_after(number);
    /* Even after a conflict: a proxy that sends a commit twice makes it conflict with itself. */
    bool is_read = look_again(&found, txn, &commit, &unread) == BERGY_OK;
    if (found.is_made)
        return BERGY_OK;
    if (status == BERGY_COMMIT_UNKNOWN || !is_read)
        return bergy_fail(err, BERGY_COMMIT_UNKNOWN, "the commit may or may not have been made: %s",
                          is_read ? err->message : unread.message);
    if (number == ATTEMPTS_MAX)
        return bergy_wrap(err, "giving up after %d attempts", number);
    bergy_error refusal = *err;
    status = bergy_txn_rebase(txn, &txn->base, err);
    txn->was_overtaken = bergy_status_is_clash(status);
    BERGY_TRY(status);
    *is_stale = found.has_moved;
    BERGY_TRY(bergy_client_state_commit(&commit, txn, err));
    if (*is_stale || commit.requests.count == 0)
        return BERGY_OK;
    *err = refusal;
    return bergy_failure(err);
}

bergy_status bergy_mirror_commit(bergy_txn *txn, bergy_error *err)
{
    bool is_stale = true;
    for (int number = 1; is_stale; number++)
        BERGY_TRY(attempt(&is_stale, txn, number, err));
    return BERGY_OK;
}
