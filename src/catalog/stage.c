/* Staging. Each step does all that can fail before it touches the drafts. */
#include "catalog/access/guard.h"
#include "catalog/client/mirror.h"
#include "catalog/internal.h"
#include "catalog/meter.h"
#include "catalog/refs.h"
#include "format/table_change.h"
#include "table/metadata_file.h"

static bergy_bytes key_of(bergy_txn *txn, const bergy_object *object)
{
    return bergy_key_of_name(&txn->arena, object->name, object->kind);
}

static bergy_object *copy_object(bergy_txn *txn, const bergy_object *object)
{
    return bergy_arena_copy(&txn->arena, object, sizeof *object);
}

/* The draft of an object that exists, made if it has none. */
static bergy_draft *draft_of(bergy_txn *txn, const bergy_object *object)
{
    bergy_draft *draft = bergy_map_get(&txn->drafts, key_of(txn, object));
    if (!draft) {
        draft = BERGY_NEW(&txn->arena, bergy_draft);
        *draft = (bergy_draft){.object = object, .previous_file = object->metadata_location};
        bergy_map_put(&txn->drafts, key_of(txn, object), draft);
    }
    return draft;
}

void bergy_txn_link_keys(bergy_txn *txn, const bergy_object *object, const bergy_draft *draft)
{
    bergy_map_put(&txn->drafts, key_of(txn, object), draft);
    bergy_map_put(&txn->drafts, bergy_key_of_id(&txn->arena, object->id), draft);
}

static void add_object(bergy_txn *txn, const bergy_object *object, bergy_contents contents)
{
    bergy_draft *draft = BERGY_NEW(&txn->arena, bergy_draft);
    *draft = (bergy_draft){object, contents, .previous_file = object->metadata_location};
    bergy_txn_link_keys(txn, object, draft);
}

const bergy_object *bergy_txn_store_if_implicit(bergy_txn *txn, const bergy_object *space)
{
    if (!space || !bergy_object_is_implicit(space))
        return space;
    bergy_object *stored = copy_object(txn, space);
    stored->id = bergy_catalog_new_id(&txn->arena);
    add_object(txn, stored, (bergy_contents){0});
    return stored;
}

/* Check that the name is free. `*parent` is its namespace, or NULL for the root. */
static bergy_status check_vacant(const bergy_object **parent, bergy_txn *txn, bergy_name name,
                                 bergy_object_kind kind, bergy_error *err)
{
    const bergy_object *taken;
    *parent = NULL;
    BERGY_TRY(bergy_name_check(name, err));
    if (name.count > 1)
        BERGY_TRY(
            bergy_txn_require(parent, txn, bergy_name_parent(name), BERGY_OBJECT_NAMESPACE, err));
    else if (kind != BERGY_OBJECT_NAMESPACE)
        return bergy_fail(err, BERGY_INVALID, "%s \"%s\" needs a namespace",
                          bergy_object_kind_name(kind), name.parts[0]);
    BERGY_TRY(bergy_txn_get(&taken, txn, bergy_key_of_name(&txn->arena, name, kind), err));
    if (taken)
        return bergy_fail(err, BERGY_EXISTS, "%s \"%s\" already exists",
                          bergy_object_kind_name(taken->kind), bergy_name_text(&txn->arena, name));
    return BERGY_OK;
}

/* By name at first, and from then on by identity. */
static bergy_status find_subject(const bergy_object **out, bergy_txn *txn, bergy_step *step,
                                 bergy_error *err)
{
    if (!step->id) {
        BERGY_TRY(bergy_txn_require(out, txn, step->name, step->kinds, err));
        step->kinds = (*out)->kind;
        step->id = bergy_object_is_implicit(*out) ? NULL : (*out)->id;
        return BERGY_OK;
    }
    /* A REST catalog finds nothing by identity, so there a rename cannot be followed. */
    bergy_bytes key = txn->mirror ? bergy_key_of_name(&txn->arena, step->name, step->kinds)
                                  : bergy_key_of_id(&txn->arena, step->id);
    const bergy_object *named;
    BERGY_TRY(bergy_txn_get(&named, txn, key, err));
    if (!named || !bergy_text_equal(named->id, step->id))
        return bergy_fail(err, BERGY_CONFLICT, "another commit %s %s \"%s\"",
                          txn->mirror ? "dropped or renamed" : "dropped",
                          bergy_object_kind_name(step->kinds),
                          bergy_name_text(&txn->arena, step->name));
    return bergy_txn_require(out, txn, named->name, step->kinds, err);
}

/* Whoever renamed an object meanwhile meant to keep it, so a drop or a rename does not follow. */
static bergy_status find_in_place(const bergy_object **out, bergy_txn *txn, bergy_step *step,
                                  bergy_error *err)
{
    BERGY_TRY(find_subject(out, txn, step, err));
    if (bergy_name_equal((*out)->name, step->name))
        return BERGY_OK;
    return bergy_fail(err, BERGY_CONFLICT, "another commit renamed %s \"%s\" to \"%s\"",
                      bergy_object_kind_name(step->kinds), bergy_name_text(&txn->arena, step->name),
                      bergy_name_text(&txn->arena, (*out)->name));
}

static bergy_status run_operation(bergy_contents *out, bergy_txn *txn, bergy_step *step,
                                  bergy_contents base, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    bergy_change change = bergy_change_empty(arena);
    *out = (bergy_contents){0};
    if (step->view_operation) {
        BERGY_TRY(step->view_operation(arena, base.view, &change, step->context, err));
        BERGY_TRY(bergy_view_apply(&out->view, arena, base.view, &change, err));
    } else {
        assert(step->table_operation);
        BERGY_TRY(step->table_operation(arena, base.table, &change, step->context, err));
        if (txn->mirror && step->creates)
            BERGY_TRY(bergy_mirror_place(&change, txn, step, err));
        BERGY_TRY(bergy_metadata_apply(&out->table, arena, base.table, &change, err));
    }
    step->base = base;
    step->result = *out;
    step->updates = change.updates;
    return BERGY_OK;
}

static bergy_status run_create(bergy_txn *txn, bergy_step *step, bergy_error *err)
{
    const bergy_object *parent;
    bergy_contents contents = {0};
    bergy_status status = check_vacant(&parent, txn, step->name, step->kinds, err);
    step->found_existing = status == BERGY_EXISTS && step->may_exist;
    if (status != BERGY_OK)
        return step->found_existing ? BERGY_OK : status;
    if ((step->kinds & BERGY_OBJECT_RELATION) && !step->metadata_file) {
        contents.table = step->cloned;
        if (!contents.table)
            BERGY_TRY(run_operation(&contents, txn, step, (bergy_contents){0}, err));
        const char *location = contents.table ? contents.table->location : contents.view->location;
        const char *uuid = contents.table ? contents.table->uuid : NULL;
        /* By a later run, the location holds this transaction's own files. */
        if (!step->id && !txn->mirror)
            BERGY_TRY(bergy_txn_claim(&step->claim, txn, location, uuid, err));
        if (!step->id)
            BERGY_TRY(bergy_guard_placement(txn, step, (bergy_contents){0}, contents, err));
    }
    if (!step->id)
        step->id = bergy_catalog_new_id(&txn->arena);
    bergy_txn_store_if_implicit(txn, parent);
    bergy_object object = {step->kinds, step->id, step->name, step->metadata_file,
                           step->properties};
    add_object(txn, copy_object(txn, &object), contents);
    return BERGY_OK;
}

static bergy_status run_change(bergy_txn *txn, bergy_step *step, bergy_error *err)
{
    const bergy_object *object;
    bergy_contents base;
    bergy_contents next;
    BERGY_TRY(find_subject(&object, txn, step, err));
    BERGY_TRY(bergy_txn_contents(&base, txn, object, err));
    bergy_status status = run_operation(&next, txn, step, base, err);
    if (status == BERGY_CONFLICT)
        return bergy_wrap(err, "changing %s \"%s\"", bergy_object_kind_name(object->kind),
                          bergy_name_text(&txn->arena, object->name));
    if (status != BERGY_OK || (next.table == base.table && next.view == base.view))
        return status;
    BERGY_TRY(bergy_guard_placement(txn, step, base, next, err));
    bergy_object *changed = copy_object(txn, object);
    changed->metadata_location = NULL;
    bergy_draft *draft = draft_of(txn, object);
    draft->object = changed;
    draft->contents = next;
    return BERGY_OK;
}

static bergy_status run_change_namespace(bergy_txn *txn, bergy_step *step, bergy_error *err)
{
    const bergy_object *object;
    BERGY_TRY(find_subject(&object, txn, step, err));
    bergy_json *properties = bergy_json_copy(&txn->arena, object->properties);
    for (bergy_json_member member = {0}; bergy_json_next(&member, step->properties);) {
        if (bergy_json_kind_of(member.value) == BERGY_JSON_NULL)
            bergy_json_remove(properties, member.key);
        else
            bergy_json_set(properties, member.key, member.value);
    }
    if (bergy_json_equal(properties, object->properties))
        return BERGY_OK;
    bergy_object *changed = copy_object(txn, bergy_txn_store_if_implicit(txn, object));
    changed->properties = properties;
    draft_of(txn, changed)->object = changed;
    return BERGY_OK;
}

static bergy_status run_consume(bergy_txn *txn, bergy_step *step, bergy_error *err)
{
    const bergy_object *object;
    BERGY_TRY(find_subject(&object, txn, step, err));
    if (!bergy_json_equal(object->properties, step->expected_properties))
        return bergy_fail(err, BERGY_CONFLICT, "another commit consumed stream \"%s\"",
                          bergy_name_text(&txn->arena, object->name));
    bergy_object *moved = copy_object(txn, object);
    moved->properties = step->properties;
    draft_of(txn, object)->object = moved;
    return BERGY_OK;
}

/* What goes with a namespace that is dropped or renamed: all in it, at any depth. */
static bergy_status list_dependants(bergy_objects *out, bergy_txn *txn, const bergy_object *object,
                                    bergy_error *err)
{
    *out = (bergy_objects){0};
    if (object->kind != BERGY_OBJECT_NAMESPACE)
        return BERGY_OK;
    if (!txn->options.stored_namespaces_only &&
        bergy_name_equal(object->name, BERGY_NAME(BERGY_DEFAULT_NAMESPACE)))
        return bergy_fail(err, BERGY_INVALID, "namespace \"%s\" cannot be dropped or renamed",
                          BERGY_DEFAULT_NAMESPACE);
    bergy_objects spaces;
    BERGY_TRY(bergy_txn_list_all(out, txn, object->name, BERGY_OBJECT_MEMBER, err));
    BERGY_TRY(bergy_txn_list_all(&spaces, txn, object->name, BERGY_OBJECT_NAMESPACE, err));
    for (size_t i = 0; i < spaces.count; i++)
        BERGY_PUSH(&txn->arena, out, spaces.items[i]);
    return BERGY_OK;
}

static bergy_status run_drop(bergy_txn *txn, bergy_step *step, bergy_error *err)
{
    const bergy_object *object;
    bergy_objects inside;
    BERGY_TRY(find_in_place(&object, txn, step, err));
    BERGY_TRY(list_dependants(&inside, txn, object, err));
    if (inside.count > 0)
        return bergy_fail(err, BERGY_NOT_EMPTY, "namespace \"%s\" is not empty: it holds %s \"%s\"",
                          bergy_name_text(&txn->arena, object->name),
                          bergy_object_kind_name(inside.items[0]->kind),
                          bergy_name_text(&txn->arena, inside.items[0]->name));
    bergy_txn_link_keys(txn, object, NULL);
    return BERGY_OK;
}

static bergy_name moved_name(bergy_arena *arena, bergy_name name, bergy_name from, bergy_name to)
{
    for (size_t i = from.count; i < name.count; i++)
        to = bergy_name_child(arena, to, name.parts[i]);
    return to;
}

static bergy_status run_rename(bergy_txn *txn, bergy_step *step, bergy_error *err)
{
    bergy_arena *arena = &txn->arena;
    const bergy_object *object;
    const bergy_object *parent;
    bergy_objects moving;
    BERGY_TRY(find_in_place(&object, txn, step, err));
    BERGY_TRY(list_dependants(&moving, txn, object, err));
    BERGY_TRY(check_vacant(&parent, txn, step->new_name, object->kind, err));
    if (object->kind == BERGY_OBJECT_NAMESPACE &&
        bergy_name_starts_with(step->new_name, object->name))
        return bergy_fail(err, BERGY_INVALID, "cannot move namespace \"%s\" into itself",
                          bergy_name_text(arena, object->name));
    BERGY_PUSH(arena, &moving, object);
    bergy_object *moved = BERGY_NEW_ARRAY(arena, bergy_object, moving.count);
    for (size_t i = 0; i < moving.count; i++) {
        moved[i] = *moving.items[i];
        moved[i].name = moved_name(arena, moved[i].name, object->name, step->new_name);
        BERGY_TRY(bergy_name_check(moved[i].name, err));
    }
    bergy_txn_store_if_implicit(txn, parent);
    for (size_t i = 0; i < moving.count; i++) {
        bergy_draft *draft = draft_of(txn, moving.items[i]);
        bergy_txn_link_keys(txn, moving.items[i], NULL);
        draft->object = &moved[i];
        bergy_txn_link_keys(txn, draft->object, draft);
    }
    return BERGY_OK;
}

static bergy_status run_observed(bergy_txn *txn, bergy_step *step, bergy_error *err)
{
    txn->is_observing = true;
    bergy_status status = step->run(txn, step, err);
    txn->is_observing = false;
    return status;
}

/* The store refuses it too, but only after all the work is done. */
static bergy_status refuse_tag(bergy_txn *txn, bergy_error *err)
{
    bergy_ref ref;
    if (txn->steps.count > 0 || bergy_text_equal(txn->options.ref, BERGY_MAIN_BRANCH))
        return BERGY_OK;
    BERGY_TRY(bergy_ref_read(&ref, txn->catalog, &txn->arena, txn->options.ref, err));
    if (ref.is_tag)
        return bergy_fail(err, BERGY_INVALID, "cannot commit to \"%s\", which is a tag", ref.name);
    return BERGY_OK;
}

bergy_status bergy_txn_stage(bergy_txn *txn, bergy_step step, bergy_error *err)
{
    if (txn->state != BERGY_TXN_OPEN)
        return bergy_fail(err, BERGY_INVALID, "the transaction has ended");
    if (txn->options.is_read_only)
        return bergy_fail(err, BERGY_INVALID, "the transaction is read-only");
    if (txn->options.commit)
        return bergy_fail(err, BERGY_INVALID, "cannot change the catalog as of commit \"%s\"",
                          txn->options.commit);
    BERGY_TRY(refuse_tag(txn, err));
    step.name = bergy_name_copy(&txn->arena, step.name);
    step.new_name = bergy_name_copy(&txn->arena, step.new_name);
    step.creates = step.run == run_create;
    step.drops = step.run == run_drop;
    BERGY_TRY(bergy_guard_step(txn, &step, err));
    bergy_status status = run_observed(txn, &step, err);
    if (status == BERGY_CONFLICT)
        bergy_counter_add(&bergy_commit_conflicts, 1);
    BERGY_TRY(status);
    bergy_guard_adopt(txn, &step);
    BERGY_PUSH(&txn->arena, &txn->steps, step);
    return BERGY_OK;
}

bergy_status bergy_txn_rebase(bergy_txn *txn, const bergy_commit *head, bergy_error *err)
{
    bergy_txn_remove_attempt_files(txn);
    txn->base = *head;
    txn->found = (bergy_map){.arena = &txn->arena};
    txn->drafts = (bergy_map){.arena = &txn->arena};
    txn->observations.count = 0;
    for (size_t i = 0; i < txn->steps.count; i++)
        BERGY_TRY(run_observed(txn, &txn->steps.items[i], err));
    return BERGY_OK;
}

bergy_status bergy_operation_fixed(bergy_arena *arena, const bergy_metadata *base,
                                   bergy_change *out, void *context, bergy_error *err)
{
    (void)arena;
    (void)base;
    (void)err;
    *out = *(const bergy_change *)context;
    return BERGY_OK;
}

bergy_status bergy_view_operation_fixed(bergy_arena *arena, const bergy_view *base,
                                        bergy_change *out, void *context, bergy_error *err)
{
    (void)base;
    return bergy_operation_fixed(arena, NULL, out, context, err);
}

bergy_status bergy_txn_create_table(bergy_txn *txn, bergy_name name,
                                    bergy_table_operation operation, void *context,
                                    bergy_error *err)
{
    bergy_step step = {run_create, BERGY_OBJECT_TABLE, name, .table_operation = operation,
                       .context = context};
    return bergy_txn_stage(txn, step, err);
}

bergy_status bergy_txn_stage_clone(bergy_txn *txn, bergy_name name, const bergy_metadata *table,
                                   bergy_error *err)
{
    bergy_step step = {run_create, BERGY_OBJECT_TABLE, name, .cloned = table};
    return bergy_txn_stage(txn, step, err);
}

bergy_status bergy_txn_register_table(bergy_txn *txn, bergy_name name, const char *metadata_file,
                                      bergy_error *err)
{
    const bergy_metadata *metadata;
    BERGY_TRY(
        bergy_metadata_file_read(&metadata, &txn->arena, txn->catalog->io, metadata_file, err));
    BERGY_TRY(bergy_txn_check_unused(txn, metadata->location, err));
    BERGY_TRY(bergy_txn_check_unused(txn, metadata->file, err));
    bergy_step step = {run_create, BERGY_OBJECT_TABLE, name, .metadata_file = metadata->file,
                       .foreign_location = metadata->location};
    return bergy_txn_stage(txn, step, err);
}

bergy_status bergy_txn_register_view(bergy_txn *txn, bergy_name name, const bergy_view *view,
                                     bergy_error *err)
{
    BERGY_TRY(bergy_txn_check_unused(txn, view->location, err));
    BERGY_TRY(bergy_txn_check_unused(txn, view->file, err));
    bergy_step step = {run_create, BERGY_OBJECT_VIEW, name,
                       .metadata_file = bergy_text_copy(&txn->arena, view->file),
                       .foreign_location = bergy_text_copy(&txn->arena, view->location)};
    return bergy_txn_stage(txn, step, err);
}

bergy_status bergy_txn_change_table(bergy_txn *txn, bergy_name name,
                                    bergy_table_operation operation, void *context,
                                    bergy_error *err)
{
    bergy_step step = {run_change, BERGY_OBJECT_TABLE, name, .table_operation = operation,
                       .context = context};
    return bergy_txn_stage(txn, step, err);
}

bergy_status bergy_txn_create_view(bergy_txn *txn, bergy_name name, bergy_view_operation operation,
                                   void *context, bergy_error *err)
{
    bergy_step step = {run_create, BERGY_OBJECT_VIEW, name, .view_operation = operation,
                       .context = context};
    return bergy_txn_stage(txn, step, err);
}

bergy_status bergy_txn_change_view(bergy_txn *txn, bergy_name name, bergy_view_operation operation,
                                   void *context, bergy_error *err)
{
    bergy_step step = {run_change, BERGY_OBJECT_VIEW, name, .view_operation = operation,
                       .context = context};
    return bergy_txn_stage(txn, step, err);
}

static bergy_status stage_properties(bergy_txn *txn, bergy_step step, const bergy_json *properties,
                                     bergy_error *err)
{
    bergy_json *copy = bergy_json_object(&txn->arena);
    for (bergy_json_member member = {0}; bergy_json_next(&member, properties);) {
        bool removes =
            step.run != run_create && bergy_json_kind_of(member.value) == BERGY_JSON_NULL;
        if (!removes && !bergy_json_as_string(member.value))
            return bergy_fail(err, BERGY_INVALID, "property \"%s\" must be a string", member.key);
        bergy_json_set(copy, member.key, member.value);
    }
    step.properties = copy;
    return bergy_txn_stage(txn, step, err);
}

bergy_status bergy_txn_create_namespace(bergy_txn *txn, bergy_name name,
                                        const bergy_json *properties, bergy_error *err)
{
    return stage_properties(txn, (bergy_step){run_create, BERGY_OBJECT_NAMESPACE, name}, properties,
                            err);
}

bergy_status bergy_txn_ensure_namespace(bergy_txn *txn, bergy_name name,
                                        const bergy_json *properties, bergy_error *err)
{
    bergy_step step = {run_create, BERGY_OBJECT_NAMESPACE, name, .may_exist = true};
    return stage_properties(txn, step, properties, err);
}

bergy_status bergy_txn_change_namespace(bergy_txn *txn, bergy_name name, const bergy_json *changes,
                                        bergy_error *err)
{
    return stage_properties(txn, (bergy_step){run_change_namespace, BERGY_OBJECT_NAMESPACE, name},
                            changes, err);
}

bergy_status bergy_txn_set_stream(bergy_txn *txn, bergy_name name, const bergy_json *expected,
                                  const bergy_json *properties, bergy_error *err)
{
    bergy_step step = {expected ? run_consume : run_create, BERGY_OBJECT_STREAM, name,
                       .properties = properties, .expected_properties = expected};
    return bergy_txn_stage(txn, step, err);
}

bergy_status bergy_txn_drop(bergy_txn *txn, bergy_name name, bergy_object_kind kinds,
                            bergy_error *err)
{
    return bergy_txn_stage(txn, (bergy_step){run_drop, kinds, name}, err);
}

bergy_status bergy_txn_purge_table(bergy_txn *txn, bergy_name name, bergy_error *err)
{
    return bergy_txn_stage(txn, (bergy_step){run_drop, BERGY_OBJECT_TABLE, name, .purges = true},
                           err);
}

bergy_status bergy_txn_unregister_table(bergy_txn *txn, bergy_name name, bergy_error *err)
{
    const bergy_metadata *table;
    BERGY_TRY(bergy_txn_load_table(&table, txn, name, err));
    bergy_step step = {run_drop, BERGY_OBJECT_TABLE, name, .foreign_location = table->location};
    return bergy_txn_stage(txn, step, err);
}

bergy_status bergy_txn_rename(bergy_txn *txn, bergy_name from, bergy_name to,
                              bergy_object_kind kinds, bergy_error *err)
{
    return bergy_txn_stage(txn, (bergy_step){run_rename, kinds, from, to}, err);
}
