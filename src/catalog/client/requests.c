#include "catalog/client/requests.h"

#include "catalog/client/mirror.h"
#include "format/schema_update.h"

static bergy_client_request post(const char *route, bergy_name name, const bergy_json *body)
{
    return (bergy_client_request){"POST", route, name, .body = body, .changes = true};
}

static void set_namespace(bergy_json *object, bergy_name name)
{
    bergy_json *parts = bergy_json_set_array(object, "namespace");
    for (size_t i = 0; i < name.count; i++)
        bergy_json_push_string(parts, name.parts[i]);
}

static void set_identifier(bergy_json *object, const char *key, bergy_name name)
{
    bergy_json *identifier = bergy_json_set_object(object, key);
    set_namespace(identifier, bergy_name_parent(name));
    bergy_json_set_string(identifier, "name", bergy_name_last(name));
}

bergy_client_request bergy_client_state_namespace(bergy_arena *arena, bergy_name name,
                                                  const bergy_json *properties)
{
    bergy_json *body = bergy_json_object(arena);
    set_namespace(body, name);
    bergy_json_set(body, "properties", bergy_json_extend(arena, properties));
    return post("namespaces", name, body);
}

static bergy_client_request state_properties(bergy_arena *arena, const bergy_step *step)
{
    bergy_json *body = bergy_json_object(arena);
    bergy_json *removals = bergy_json_set_array(body, "removals");
    bergy_json *updates = bergy_json_set_object(body, "updates");
    for (bergy_json_member member = {0}; bergy_json_next(&member, step->properties);) {
        if (bergy_json_kind_of(member.value) == BERGY_JSON_NULL)
            bergy_json_push_string(removals, member.key);
        else
            bergy_json_set(updates, member.key, member.value);
    }
    return post(BERGY_ROUTE_NAMESPACE "/properties", step->name, body);
}

static bergy_client_request state_view(bergy_arena *arena, const bergy_step *step)
{
    const bergy_view *view = step->result.view;
    bergy_json *body = bergy_json_object(arena);
    if (!step->creates) {
        bergy_json *same = bergy_json_push_object(bergy_json_set_array(body, "requirements"));
        bergy_json_set_string(same, "type", "assert-view-uuid");
        bergy_json_set_string(same, "uuid", view->uuid);
        set_identifier(body, "identifier", step->name);
        bergy_json_set(body, "updates", step->updates);
        return post(BERGY_ROUTE_VIEW, step->name, body);
    }
    bergy_json_set_string(body, "name", bergy_name_last(step->name));
    if (!bergy_text_equal(view->location, BERGY_LOCATION_OPEN))
        bergy_json_set_string(body, "location", view->location);
    bergy_json_set(body, "schema", bergy_schema_to_json(arena, view->schema));
    bergy_json_set(body, "view-version", view->version->source);
    bergy_json_set(body, "properties", bergy_json_extend(arena, view->properties));
    return post(BERGY_ROUTE_VIEWS, bergy_name_parent(step->name), body);
}

static bergy_client_request state_registration(bergy_arena *arena, const bergy_step *step)
{
    bergy_json *body = bergy_json_object(arena);
    bergy_json_set_string(body, "name", bergy_name_last(step->name));
    bergy_json_set_string(body, "metadata-location", step->metadata_file);
    return post(step->kinds == BERGY_OBJECT_VIEW ? BERGY_ROUTE_NAMESPACE "/register-view"
                                                 : BERGY_ROUTE_NAMESPACE "/register",
                bergy_name_parent(step->name), body);
}

static bergy_client_request state_rename(bergy_arena *arena, const bergy_step *step)
{
    bergy_json *body = bergy_json_object(arena);
    set_identifier(body, "source", step->name);
    set_identifier(body, "destination", step->new_name);
    return post(step->kinds == BERGY_OBJECT_VIEW ? "views/rename" : "tables/rename", step->name,
                body);
}

static bergy_client_request state_drop(const bergy_step *step)
{
    bergy_client_request request = {"DELETE", BERGY_ROUTE_NAMESPACE, step->name, .changes = true};
    if (step->kinds == BERGY_OBJECT_VIEW)
        request.route = BERGY_ROUTE_VIEW;
    if (step->kinds == BERGY_OBJECT_TABLE) {
        request.route = BERGY_ROUTE_TABLE;
        request.query = step->purges ? "purgeRequested=true" : "purgeRequested=false";
    }
    return request;
}

static bergy_client_request state_step(bergy_arena *arena, const bergy_step *step)
{
    if (step->drops)
        return state_drop(step);
    if (step->new_name.count > 0)
        return state_rename(arena, step);
    if (step->metadata_file)
        return state_registration(arena, step);
    if (step->view_operation)
        return state_view(arena, step);
    if (step->creates)
        return bergy_client_state_namespace(arena, step->name, step->properties);
    return state_properties(arena, step);
}

static void require_ref(bergy_change *change, const char *name, const bergy_snapshot_ref *ref)
{
    bergy_json *requirement = bergy_change_require(change, "assert-ref-snapshot-id");
    bergy_json_set_string(requirement, "ref", name);
    if (ref)
        bergy_json_set_int(requirement, "snapshot-id", ref->snapshot_id);
    else
        bergy_json_set(requirement, "snapshot-id", NULL);
}

/*
 * On our own catalog an operation runs again after any change to its table, so it may rely on more
 * than it requires. This therefore requires all of the base that the API lets us name.
 */
static void require_base(bergy_change *change, const bergy_table_commit *table)
{
    const bergy_metadata *base = table->base;
    bergy_change_require_definition(change, base);
    for (size_t i = 0; i < base->ref_count; i++)
        require_ref(change, base->refs[i].name, &base->refs[i]);
    if (!bergy_metadata_ref(base, BERGY_MAIN_BRANCH))
        require_ref(change, BERGY_MAIN_BRANCH, NULL);
    for (size_t i = 0; i < table->next->ref_count; i++) {
        const char *name = table->next->refs[i].name;
        if (!bergy_metadata_ref(base, name) && !bergy_text_equal(name, BERGY_MAIN_BRANCH))
            require_ref(change, name, NULL);
    }
}

static bergy_json *state_table(bergy_arena *arena, const bergy_table_commit *table)
{
    bergy_change change = bergy_change_empty(arena);
    bergy_json *body = bergy_json_object(arena);
    if (table->base)
        require_base(&change, table);
    else
        bergy_change_require(&change, "assert-create");
    set_identifier(body, "identifier", table->name);
    bergy_json_set(body, "requirements", change.requirements);
    bergy_json_set(body, "updates", table->updates);
    return body;
}

static bergy_client_request state_tables(bergy_arena *arena, const bergy_client_commit *commit)
{
    const bergy_table_commit *tables = commit->tables.items;
    if (commit->tables.count == 1)
        return post(BERGY_ROUTE_TABLE, tables->name, state_table(arena, tables));
    bergy_json *body = bergy_json_object(arena);
    bergy_json *changes = bergy_json_set_array(body, "table-changes");
    for (size_t i = 0; i < commit->tables.count; i++)
        bergy_json_push(changes, state_table(arena, &tables[i]));
    return post("transactions/commit", (bergy_name){0}, body);
}

static void add_table_step(bergy_client_commit *commit, bergy_arena *arena, const bergy_step *step)
{
    size_t index = 0;
    while (index < commit->tables.count &&
           !bergy_name_equal(commit->tables.items[index].name, step->name))
        index++;
    if (index == commit->tables.count)
        BERGY_PUSH(
            arena, &commit->tables,
            (bergy_table_commit){step->name, step->base.table, NULL, bergy_json_array(arena)});
    bergy_table_commit *table = &commit->tables.items[index];
    table->next = step->result.table;
    for (size_t i = 0; i < bergy_json_size(step->updates); i++)
        bergy_json_push(table->updates, bergy_json_at(step->updates, i));
}

/* Whether the steps drop one namespace, and nothing but what is in it. */
static bool is_cascade(const bergy_txn *txn)
{
    const bergy_step *last = &txn->steps.items[txn->steps.count - 1];
    for (size_t i = 0; i < txn->steps.count; i++) {
        const bergy_step *step = &txn->steps.items[i];
        if (!step->drops || !bergy_name_starts_with(step->name, last->name))
            return false;
    }
    return last->kinds == BERGY_OBJECT_NAMESPACE;
}

static bool changes_nothing(const bergy_step *step)
{
    if (step->creates)
        return step->found_existing;
    return step->updates && step->result.table == step->base.table &&
           step->result.view == step->base.view;
}

bergy_status bergy_client_state_commit(bergy_client_commit *out, bergy_txn *txn, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    *out = (bergy_client_commit){0};
    for (size_t i = 0; i < txn->steps.count; i++) {
        const bergy_step *step = &txn->steps.items[i];
        if (step->kinds == BERGY_OBJECT_NAMESPACE && step->new_name.count > 0)
            return bergy_catalog_require_own(txn->catalog, "renaming a schema", err);
        if (changes_nothing(step))
            continue;
        if (step->table_operation)
            add_table_step(out, arena, step);
        else
            BERGY_PUSH(arena, &out->requests, state_step(arena, step));
    }
    if (out->tables.count > 0)
        BERGY_PUSH(arena, &out->requests, state_tables(arena, out));
    if (out->requests.count <= 1 || is_cascade(txn))
        return BERGY_OK;
    return bergy_catalog_require_own(
        txn->catalog,
        "committing a drop, rename, registration, view or schema together with another change",
        err);
}
