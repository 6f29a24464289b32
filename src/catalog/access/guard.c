#include "catalog/access/guard.h"

#include <string.h>

#include "catalog/access/state.h"
#include "format/metadata.h"
#include "format/view.h"
#include "storage/location.h"

enum {
    /* The last group of a UUID. Engines end the names of tables' folders with one. */
    RANDOM_DIGITS_MIN = 12,
};

bergy_access *bergy_txn_access(const bergy_txn *txn)
{
    return txn->options.access;
}

/* Whoever chooses a location can reach the files that are there. */
static bergy_status check_may_locate(bergy_txn *txn, bergy_error *err)
{
    if (bergy_access_check(txn->options.access, BERGY_ON_CATALOG, BERGY_MAY_ADMINISTER, err) !=
        BERGY_OK)
        return bergy_wrap(err, "choosing a location");
    if (txn->options.is_confined)
        return bergy_fail(err, BERGY_DENIED,
                          "access denied: choosing a location is for administrators on the "
                          "lake's own machine");
    return BERGY_OK;
}

/* A missing object is left for the step to report. */
static bergy_status check_named(bergy_txn *txn, bergy_name name, bergy_object_kind kinds,
                                unsigned privileges, bergy_error *err)
{
    const bergy_object *object;
    BERGY_TRY(bergy_txn_find(&object, txn, name, kinds, err));
    if (!object && name.count > 0)
        return BERGY_OK;
    return bergy_access_check(txn->options.access, BERGY_ON_OBJECT(txn, object), privileges, err);
}

static bergy_status check_new_name(bergy_txn *txn, bergy_name name, bergy_error *err)
{
    BERGY_TRY(bergy_name_check(name, err));
    return check_named(txn, bergy_name_parent(name), BERGY_OBJECT_NAMESPACE, BERGY_MAY_CREATE, err);
}

static unsigned needs_of(const bergy_txn *txn, const bergy_step *step)
{
    if (step->table_operation)
        return txn->options.access->intent;
    /* Its query runs with the owner's rights, so nobody else may write that. */
    if (step->view_operation)
        return BERGY_MAY_DEFINE;
    return step->expected_properties ? BERGY_MAY_SELECT : BERGY_MAY_OWN;
}

bergy_status bergy_guard_step(bergy_txn *txn, const bergy_step *step, bergy_error *err)
{
    bergy_access *access = txn->options.access;
    if (step->metadata_file ||
        (step->kinds == BERGY_OBJECT_NAMESPACE && bergy_json_get(step->properties, "location")))
        BERGY_TRY(check_may_locate(txn, err));
    if (!access)
        return BERGY_OK;
    if (step->creates)
        BERGY_TRY(check_new_name(txn, step->name, err));
    else if (step->kinds)
        BERGY_TRY(check_named(txn, step->name, step->kinds, needs_of(txn, step), err));
    if (step->new_name.count > 0)
        BERGY_TRY(check_new_name(txn, step->new_name, err));
    return bergy_access_check(access, BERGY_ON_REF(txn->options.ref), BERGY_MAY_WRITE, err);
}

static const char *location_of(bergy_contents contents)
{
    return contents.table ? contents.table->location : contents.view->location;
}

static const char *property_of(bergy_contents contents, const char *key)
{
    if (!contents.table && !contents.view)
        return NULL;
    return bergy_json_get_string(
        contents.table ? contents.table->properties : contents.view->properties, key);
}

static bool moves_files(bergy_contents base, bergy_contents next)
{
    static const char *const keys[] = {"write.data.path", "write.metadata.path",
                                       "write.object-storage.path", "write.folder-storage.path"};
    for (size_t i = 0; i < BERGY_COUNT(keys); i++) {
        const char *path = property_of(next, keys[i]);
        if (path && !bergy_text_equal(path, property_of(base, keys[i])))
            return true;
    }
    return (base.table || base.view) && !bergy_text_equal(location_of(base), location_of(next));
}

/* Whether it is an unused folder directly in its namespace's, that no namespace will come to use.
 */
static bergy_status is_in_place(bool *out, bergy_txn *txn, const bergy_step *step, bergy_error *err)
{
    const char *home;
    *out = false;
    if (!step->claim)
        return BERGY_OK;
    BERGY_TRY(bergy_txn_namespace_location(&home, txn, bergy_name_parent(step->name), err));
    BERGY_TRY(bergy_location_resolve(&home, &txn->arena, home, err));
    const char *start = bergy_location_join(&txn->arena, home, "");
    if (!bergy_text_starts_with(step->claim, start))
        return BERGY_OK;
    const char *folder = step->claim + strlen(start);
    size_t size = strlen(folder);
    *out = !strchr(folder, '/') && size >= RANDOM_DIGITS_MIN &&
           strspn(folder + size - RANDOM_DIGITS_MIN, "0123456789abcdef") == RANDOM_DIGITS_MIN;
    return BERGY_OK;
}

bergy_status bergy_guard_placement(bergy_txn *txn, const bergy_step *step, bergy_contents base,
                                   bergy_contents next, bergy_error *err)
{
    if (bergy_access_is_administrator(txn->options.access) && !txn->options.is_confined)
        return BERGY_OK;
    bool is_usual = !moves_files(base, next);
    if (is_usual && step->creates)
        BERGY_TRY(is_in_place(&is_usual, txn, step, err));
    return is_usual ? BERGY_OK : check_may_locate(txn, err);
}

bergy_status bergy_guard_replacement(bergy_txn *txn, bergy_object_changes changes, bergy_error *err)
{
    bergy_access *access = txn->options.access;
    for (size_t i = 0; access && i < changes.count; i++) {
        bergy_object_change change = changes.items[i];
        const bergy_object *subject = bergy_object_change_subject(change);
        if (bergy_object_change_is_implicit(change))
            continue;
        const bergy_object *now;
        BERGY_TRY(bergy_txn_find_id(&now, txn, subject->id, err));
        /* A namespace that now has the name of a dropped object's may be another's. */
        bergy_securable on = now ? BERGY_ON_OBJECT(txn, now) : BERGY_ON_OBJECT(NULL, subject);
        BERGY_TRY(bergy_access_check(
            access, on, subject->kind == BERGY_OBJECT_VIEW ? BERGY_MAY_DEFINE : BERGY_MAY_OWN,
            err));
    }
    return BERGY_OK;
}

/* Nobody comes to own `default` by being the first to store it. */
static bool makes_owner(bergy_object *out, const bergy_txn *txn, const bergy_step *step)
{
    *out = (bergy_object){step->kinds, step->id, step->name};
    return txn->options.access && step->creates && !step->found_existing &&
           !bergy_securable_is_default(BERGY_ON_OBJECT(NULL, out));
}

void bergy_guard_adopt(bergy_txn *txn, const bergy_step *step)
{
    bergy_object made;
    if (makes_owner(&made, txn, step))
        bergy_map_put(&txn->options.access->created,
                      bergy_bytes_of(bergy_rules_key(&txn->arena, BERGY_ON_OBJECT(txn, &made))),
                      NULL);
}

void bergy_guard_store_owners(bergy_store_batch *batch, const bergy_txn *txn)
{
    for (size_t i = 0; i < txn->steps.count; i++) {
        bergy_object made;
        if (makes_owner(&made, txn, &txn->steps.items[i]))
            BERGY_PUSH(batch->arena, &batch->items,
                       bergy_rules_reset(batch->arena, BERGY_ON_OBJECT(NULL, &made),
                                         &txn->options.access->self));
    }
}
