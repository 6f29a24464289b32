/*
 * A commit of puts and deletes. Its hash may be old, so long as each of its keys is at the branch's
 * head what it was at that hash.
 */
#include "base/map.h"
#include "catalog/meter.h"
#include "format/metadata.h"
#include "server/nessie/model.h"
#include "server/nessie/put.h"

enum {
    ATTEMPTS_MAX = 3,
};

typedef enum operation_type {
    PUT,
    DELETE,
    UNCHANGED,
} operation_type;

typedef struct operation {
    operation_type type;
    bergy_name key;
    bergy_nessie_put put;
    const bergy_object *old; /* What has the key at the head, or NULL. */
    bool follows_delete;     /* Of the same key. */
    bool is_moved;           /* A put takes the deleted object to another key. */
} operation;

typedef struct commit {
    bergy_nessie_call *call;
    bergy_txn *txn;
    operation *operations;
    size_t count;
} commit;

static bergy_status read_operation(operation *out, bergy_arena *arena, const bergy_json *json,
                                   bergy_error *err)
{
    const char *type;
    const bergy_json *content;
    BERGY_TRY(bergy_json_read_string(&type, json, "type", BERGY_REQUIRED, err));
    BERGY_TRY(bergy_nessie_read_key(&out->key, arena, bergy_json_get(json, "key"), err));
    if (bergy_text_equal(type, "DELETE") || bergy_text_equal(type, "UNCHANGED")) {
        out->type = bergy_text_equal(type, "DELETE") ? DELETE : UNCHANGED;
        return BERGY_OK;
    }
    if (!bergy_text_equal(type, "PUT"))
        return bergy_fail(err, BERGY_UNSUPPORTED, "operation \"%s\" is not supported", type);
    if (bergy_json_kind_of(bergy_json_get(json, "documentation")) != BERGY_JSON_NULL)
        return bergy_fail(err, BERGY_UNSUPPORTED, "\"documentation\" is not supported");
    out->type = PUT;
    BERGY_TRY(bergy_json_read(&content, json, "content", BERGY_JSON_OBJECT, BERGY_REQUIRED, err));
    return bergy_nessie_put_read(&out->put, out->key, content, arena, err);
}

static bergy_status read_operations(commit *self, bergy_error *err)
{
    bergy_arena *arena = self->call->arena;
    bergy_map latest = {.arena = arena};
    const bergy_json *list;
    BERGY_TRY(bergy_json_read(&list, self->call->body, "operations", BERGY_JSON_ARRAY,
                              BERGY_REQUIRED, err));
    self->count = bergy_json_size(list);
    self->operations = BERGY_NEW_ARRAY(arena, operation, self->count);
    if (self->count == 0)
        return bergy_fail(err, BERGY_INVALID, "a commit needs an operation");
    for (size_t i = 0; i < self->count; i++) {
        operation *op = &self->operations[i];
        BERGY_TRY(read_operation(op, arena, bergy_json_at(list, i), err));
        bergy_bytes key =
            bergy_bytes_of(bergy_text_join(arena, op->key.parts, op->key.count, "\n"));
        const operation *earlier = bergy_map_get(&latest, key);
        if (earlier && (earlier->type != DELETE || op->type != PUT))
            return bergy_fail(err, BERGY_INVALID, "the commit names key \"%s\" twice",
                              bergy_name_text(arena, op->key));
        op->follows_delete = earlier != NULL;
        bergy_map_put(&latest, key, op);
    }
    return BERGY_OK;
}

static bergy_status conflict(commit *self, const char *type, bergy_name key, const char *fact,
                             bergy_error *err)
{
    bergy_error_set(err, BERGY_CONFLICT, "key \"%s\" %s", bergy_name_text(self->call->arena, key),
                    fact);
    bergy_nessie_add_conflict(self->call, type, key, err->message);
    bergy_counter_add(&bergy_commit_conflicts, 1);
    return bergy_failure(err);
}

/* A client answers a conflict by removing its file. If it sent the put twice, that is in use. */
static bergy_status check_not_applied(commit *self, const operation *op, const bergy_object *seen,
                                      bergy_error *err)
{
    const char *file = op->put.object.metadata_location;
    if (!file || !op->old || (seen && bergy_text_equal(seen->metadata_location, file)))
        return BERGY_OK;
    bool is_used = bergy_text_equal(op->old->metadata_location, file);
    if (!is_used && op->old->kind == BERGY_OBJECT_TABLE) {
        const bergy_metadata *table;
        BERGY_TRY(bergy_txn_load_table(&table, self->txn, op->key, err));
        for (size_t i = 0; i < table->metadata_log_count && !is_used; i++)
            is_used = bergy_text_equal(table->metadata_log[i].file, file);
    }
    if (!is_used)
        return BERGY_OK;
    return bergy_fail(err, BERGY_COMMIT_UNKNOWN,
                      "\"%s\" has already been committed, perhaps by this very request", file);
}

static bergy_status check_key(commit *self, operation *op, bergy_error *err)
{
    const bergy_object *seen;
    BERGY_TRY(bergy_nessie_look_up(&seen, self->call, op->key, err));
    BERGY_TRY(bergy_nessie_find(&op->old, self->txn, op->key, err));
    op->is_moved = false;
    if (!op->old && (seen || op->type != PUT))
        return conflict(self, "KEY_DOES_NOT_EXIST", op->key, "does not exist", err);
    if (bergy_object_equal(seen, op->old))
        return BERGY_OK;
    BERGY_TRY(check_not_applied(self, op, seen, err));
    if (!seen)
        return conflict(self, "KEY_EXISTS", op->key, "already exists", err);
    return conflict(self, "VALUE_DIFFERS", op->key, "has changed since the expected hash", err);
}

/* What a put with an id continues: the object at its key, or one that the commit deletes. */
static bergy_status find_predecessor(const bergy_object **out, commit *self, const operation *op,
                                     bergy_error *err)
{
    const char *id = op->put.object.id;
    *out = op->follows_delete ? NULL : op->old;
    if (*out && !id)
        return conflict(self, "KEY_EXISTS", op->key, "already exists", err);
    if (*out && !bergy_text_equal((*out)->id, id))
        return conflict(self, "CONTENT_ID_DIFFERS", op->key, "has another content id", err);
    for (size_t i = 0; id && !*out && i < self->count; i++) {
        operation *other = &self->operations[i];
        if (other->type == DELETE && !other->is_moved && bergy_text_equal(other->old->id, id)) {
            other->is_moved = true;
            *out = other->old;
        }
    }
    if (id && !*out)
        return conflict(self, "KEY_DOES_NOT_EXIST", op->key,
                        "does not exist, and new content has no id", err);
    if (*out && (*out)->kind != op->put.object.kind)
        return conflict(self, "PAYLOAD_DIFFERS", op->key, "has content of another type", err);
    return BERGY_OK;
}

static bergy_status plan_put(bergy_object_changes *changes, commit *self, operation *op,
                             bergy_error *err)
{
    bergy_arena *arena = self->call->arena;
    const bergy_object *old;
    BERGY_TRY(find_predecessor(&old, self, op, err));
    if (bergy_nessie_put_check(&op->put, self->call, self->txn, old, err) != BERGY_OK)
        return bergy_wrap(err, "putting \"%s\"", bergy_name_text(arena, op->key));
    if (!old)
        return BERGY_OK;
    bergy_object *next = bergy_arena_copy(arena, old, sizeof *old);
    next->name = op->key;
    next->metadata_location = op->put.object.metadata_location;
    if (next->kind == BERGY_OBJECT_NAMESPACE)
        next->properties = op->put.object.properties;
    BERGY_PUSH(arena, changes, (bergy_object_change){old, next});
    return BERGY_OK;
}

static bool drops_namespace(const operation *op)
{
    return op->type == DELETE && !op->is_moved && op->old->kind == BERGY_OBJECT_NAMESPACE;
}

/* What happens to the objects that exist, but for namespaces that are dropped. */
static bergy_status plan(bergy_object_changes *changes, commit *self, bergy_error *err)
{
    bergy_arena *arena = self->call->arena;
    for (size_t i = 0; i < self->count; i++)
        BERGY_TRY(check_key(self, &self->operations[i], err));
    for (size_t i = 0; i < self->count; i++)
        if (self->operations[i].type == PUT)
            BERGY_TRY(plan_put(changes, self, &self->operations[i], err));
    for (size_t i = 0; i < self->count; i++) {
        const operation *op = &self->operations[i];
        if (op->type == UNCHANGED)
            BERGY_PUSH(arena, changes, (bergy_object_change){op->old, op->old});
        else if (op->type == DELETE && !op->is_moved && !drops_namespace(op))
            BERGY_PUSH(arena, changes, (bergy_object_change){op->old, NULL});
    }
    return BERGY_OK;
}

static bool creates(const operation *op)
{
    return op->type == PUT && !op->put.object.id;
}

/* A put into a missing namespace has a conflict type of its own, which clients tell apart. */
static bergy_status check_parent(commit *self, const operation *op, bergy_error *err)
{
    bergy_name name = bergy_name_parent(op->key);
    const bergy_object *parent;
    BERGY_TRY(bergy_txn_find(&parent, self->txn, name, BERGY_OBJECT_NAMESPACE, err));
    if (name.count == 0 && op->put.object.kind != BERGY_OBJECT_NAMESPACE)
        return bergy_fail(err, BERGY_INVALID, "%s \"%s\" needs a namespace",
                          bergy_object_kind_name(op->put.object.kind), op->key.parts[0]);
    if (parent || name.count == 0)
        return BERGY_OK;
    for (size_t i = 0; i < self->count; i++) {
        const operation *other = &self->operations[i];
        if (other->put.object.kind == BERGY_OBJECT_NAMESPACE && bergy_name_equal(other->key, name))
            return BERGY_OK;
    }
    return conflict(self, "NAMESPACE_ABSENT", name, "is not a namespace that exists", err);
}

static bergy_status create_namespaces(commit *self, bergy_error *err)
{
    for (size_t depth = 1; depth <= BERGY_NAME_MAX_PARTS; depth++) {
        for (size_t i = 0; i < self->count; i++) {
            const operation *op = &self->operations[i];
            if (op->key.count == depth && op->type == PUT)
                BERGY_TRY(check_parent(self, op, err));
            if (op->key.count == depth && creates(op) && op->put.object.properties)
                BERGY_TRY(
                    bergy_txn_create_namespace(self->txn, op->key, op->put.object.properties, err));
        }
    }
    return BERGY_OK;
}

static bergy_status create_table(commit *self, const operation *op, bergy_error *err)
{
    BERGY_TRY(bergy_txn_register_table(self->txn, op->key, op->put.object.metadata_location, err));
    return bergy_rights_keep_policy(self->txn, op->key, op->old, err);
}

static bergy_status create_relations(commit *self, bergy_error *err)
{
    for (size_t i = 0; i < self->count; i++) {
        const operation *op = &self->operations[i];
        const bergy_object *object = &op->put.object;
        if (creates(op) && object->kind == BERGY_OBJECT_TABLE)
            BERGY_TRY(create_table(self, op, err));
        else if (creates(op) && object->kind == BERGY_OBJECT_VIEW)
            BERGY_TRY(bergy_txn_register_view(self->txn, op->key, op->put.view, err));
    }
    return BERGY_OK;
}

static bergy_status drop_namespaces(commit *self, bergy_error *err)
{
    for (size_t depth = BERGY_NAME_MAX_PARTS; depth > 0; depth--) {
        for (size_t i = 0; i < self->count; i++) {
            const operation *op = &self->operations[i];
            if (op->key.count != depth || !drops_namespace(op))
                continue;
            bergy_status status = bergy_txn_drop(self->txn, op->key, BERGY_OBJECT_NAMESPACE, err);
            if (status == BERGY_NOT_EMPTY)
                bergy_nessie_add_conflict(self->call, "NAMESPACE_NOT_EMPTY", op->key, err->message);
            BERGY_TRY(status);
        }
    }
    return BERGY_OK;
}

/* All that can fail comes before the commit, since a failure must mean that nothing changed. */
static bergy_status list_added(commit *self, bergy_error *err)
{
    bergy_json *list = bergy_json_set_array(self->call->result, "addedContents");
    for (size_t i = 0; i < self->count; i++) {
        const operation *op = &self->operations[i];
        const bergy_object *object;
        if (!creates(op))
            continue;
        BERGY_TRY(bergy_txn_find(&object, self->txn, op->key, op->put.object.kind, err));
        bergy_json *added = bergy_json_push_object(list);
        bergy_json_set(added, "key", bergy_nessie_key_to_json(self->call->arena, op->key));
        bergy_json_set_string(added, "contentId", object->id);
    }
    return BERGY_OK;
}

static bergy_status attempt(commit *self, const char *message, bergy_error *err)
{
    bergy_object_changes changes = {0};
    BERGY_TRY(plan(&changes, self, err));
    BERGY_TRY(create_namespaces(self, err));
    if (changes.count > 0)
        BERGY_TRY(bergy_txn_replace_objects(self->txn, changes, err));
    BERGY_TRY(create_relations(self, err));
    BERGY_TRY(drop_namespaces(self, err));
    BERGY_TRY(list_added(self, err));
    BERGY_TRY(bergy_access_flush(self->call->access, err));
    return bergy_txn_commit(self->txn, message, err);
}

static bergy_status run(commit *self, bergy_error *err)
{
    bergy_nessie_call *call = self->call;
    const char *message;
    bergy_txn_options options = {
        .ref = call->revision.ref.name,
        .stored_namespaces_only = true,
        .is_repeatable = true,
        .access = call->access,
    };
    BERGY_TRY(bergy_nessie_read_meta(&options.author, &message, call, err));
    BERGY_TRY(read_operations(self, err));
    BERGY_TRY(bergy_txn_begin(&self->txn, call->catalog, &options, err));
    /* One that is overtaken is judged again, so that its answer tells the kind of conflict. */
    for (int tries = 1; attempt(self, message, err) != BERGY_OK; tries++) {
        if (!bergy_txn_was_overtaken(self->txn))
            return bergy_failure(err);
        if (tries == ATTEMPTS_MAX)
            return bergy_fail(err, BERGY_CONFLICT, "%s", err->message);
        BERGY_TRY(bergy_txn_begin_again(&self->txn, &options, err));
    }
    bergy_json_set(
        call->result, "targetBranch",
        bergy_nessie_ref_to_json(call->arena, &call->revision.ref, bergy_txn_commit_id(self->txn)));
    return BERGY_OK;
}

bergy_status bergy_nessie_commit(bergy_nessie_call *call, bergy_error *err)
{
    commit self = {.call = call};
    bergy_status status = run(&self, err);
    bergy_txn_free(self.txn);
    return status;
}
