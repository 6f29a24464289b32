/* The one decision. */
#include "catalog/access/policy.h"
#include "catalog/access/state.h"

enum {
    /* Past this many, a listing is under way, and one query for all the rules is cheaper. */
    SINGLE_READS_MAX = 32,
    /* These change what a policy reads, or report on hidden rows: those whom it binds lack them. */
    UNBOUND_ONLY = BERGY_MAY_ALTER | BERGY_MAY_MAINTAIN,
};

static bergy_status remember(bergy_access *root, const bergy_item *item, bergy_error *err)
{
    bergy_rules *rules = BERGY_NEW(&root->recent, bergy_rules);
    BERGY_TRY(bergy_rules_decode(rules, &root->recent, item, err));
    bergy_map_put(&root->rules, bergy_bytes_of(item->key), rules);
    return BERGY_OK;
}

static bergy_status remember_all(bergy_access *root, bergy_error *err)
{
    bergy_items items;
    BERGY_TRY(bergy_item_list(&items, bergy_catalog_store(root->catalog), &root->recent,
                              (bergy_item_range){BERGY_RULES_KIND}, err));
    for (size_t i = 0; i < items.count; i++)
        BERGY_TRY(remember(root, &items.items[i], err));
    root->has_all_rules = true;
    return BERGY_OK;
}

static bergy_status rules_of(const bergy_rules **out, bergy_access *root, const char *key,
                             bergy_error *err)
{
    if (!root->has_all_rules && root->rules.entries.count >= SINGLE_READS_MAX)
        BERGY_TRY(remember_all(root, err));
    if (!bergy_map_has(&root->rules, bergy_bytes_of(key))) {
        bergy_item item = {key};
        if (!root->has_all_rules)
            BERGY_TRY(bergy_item_get(&item, bergy_catalog_store(root->catalog), &root->recent,
                                     BERGY_RULES_KIND, key, err));
        BERGY_TRY(remember(root, &item, err));
    }
    *out = bergy_map_get(&root->rules, bergy_bytes_of(key));
    return BERGY_OK;
}

/* Add what the rules of `on` itself give. */
static bergy_status add_direct(unsigned *held, bergy_access *access, bergy_securable on,
                               bergy_error *err)
{
    bergy_access *root = access->root;
    const char *key = bergy_rules_key(&root->recent, on);
    const bergy_rules *rules;
    BERGY_TRY(rules_of(&rules, root, key, err));
    const char *owner = rules->owner.id;
    if (!owner && bergy_map_has(&root->created, bergy_bytes_of(key)))
        owner = root->self.id;
    if (owner && bergy_access_holds(access, owner))
        *held |= bergy_securable_privileges(on) | BERGY_MAY_OWN | BERGY_MAY_DEFINE;
    for (size_t i = 0; i < rules->grants.count; i++)
        if (bergy_access_holds(access, rules->grants.items[i].id))
            *held |= rules->grants.items[i].privileges;
    return BERGY_OK;
}

/* Without a transaction, an object has no namespaces to inherit from. */
static bergy_status add_inherited(unsigned *held, bergy_access *access, bergy_securable on,
                                  bergy_error *err)
{
    unsigned inherited = 0;
    BERGY_TRY(add_direct(&inherited, access, BERGY_ON_CATALOG, err));
    size_t depth = on.object && on.txn ? on.object->name.count : 0;
    for (size_t count = 1; count < depth; count++) {
        const bergy_object *space;
        BERGY_TRY(bergy_txn_find(&space, on.txn, (bergy_name){on.object->name.parts, count},
                                 BERGY_OBJECT_NAMESPACE, err));
        if (space)
            BERGY_TRY(add_direct(&inherited, access, BERGY_ON_OBJECT(on.txn, space), err));
    }
    *held |= inherited & (bergy_securable_privileges(on) | BERGY_MAY_OWN);
    return BERGY_OK;
}

static bergy_status holds_any_inside(bool *out, bergy_access *access, bergy_securable on,
                                     bergy_error *err)
{
    static const bergy_object_kind kinds[] = {BERGY_OBJECT_NAMESPACE, BERGY_OBJECT_MEMBER};
    unsigned held = 0;
    for (size_t k = 0; k < BERGY_COUNT(kinds) && !held; k++) {
        bergy_objects inside;
        BERGY_TRY(bergy_txn_list_all(&inside, on.txn, on.object->name, kinds[k], err));
        for (size_t i = 0; i < inside.count && !held; i++)
            BERGY_TRY(add_direct(&held, access, BERGY_ON_OBJECT(on.txn, inside.items[i]), err));
    }
    *out = held != 0;
    return BERGY_OK;
}

static bergy_status find_missing(unsigned *out, bergy_access *access, bergy_securable on,
                                 unsigned privileges, bergy_error *err)
{
    unsigned held = 0;
    assert(privileges != 0);
    *out = bergy_access_is_administrator(access) ? 0 : privileges;
    if (*out == 0)
        return BERGY_OK;
    BERGY_TRY(add_direct(&held, access, on, err));
    if (privileges & ~held)
        BERGY_TRY(add_inherited(&held, access, on, err));
    bool is_seen = held || !on.object || bergy_securable_is_default(on);
    if (!is_seen && (privileges & BERGY_MAY_SEE) && on.txn &&
        on.object->kind == BERGY_OBJECT_NAMESPACE)
        BERGY_TRY(holds_any_inside(&is_seen, access, on, err));
    if ((privileges & held & UNBOUND_ONLY) && on.object && on.txn) {
        const bergy_policy *policy;
        BERGY_TRY(
            bergy_policy_binding(&policy, &access->root->recent, access, on.txn, on.object, err));
        if (policy)
            held &= ~(unsigned)UNBOUND_ONLY;
    }
    *out = privileges & ~(held | (is_seen ? BERGY_MAY_SEE : 0));
    return BERGY_OK;
}

bergy_status bergy_access_decide(bool *out, bergy_access *access, bergy_securable on,
                                 unsigned privileges, bergy_error *err)
{
    unsigned missing;
    bergy_status status = find_missing(&missing, access, on, privileges, err);
    *out = status == BERGY_OK && missing == 0;
    return status;
}

static bergy_status deny(const bergy_access *access, const char *object, unsigned missing,
                         bergy_error *err)
{
    const char *user = access->self.name;
    if (missing & BERGY_MAY_ADMINISTER)
        return bergy_fail(err, BERGY_DENIED, "access denied: \"%s\" is not an administrator", user);
    if (missing & (BERGY_MAY_OWN | BERGY_MAY_DEFINE))
        return bergy_fail(err, BERGY_DENIED, "access denied: \"%s\" does not own %s", user, object);
    if (missing & BERGY_MAY_SEE)
        return bergy_fail(err, BERGY_DENIED, "access denied: \"%s\" has no privilege on %s", user,
                          object);
    return bergy_fail(err, BERGY_DENIED, "access denied: \"%s\" lacks %s on %s", user,
                      bergy_privilege_name(missing), object);
}

bergy_status bergy_access_check(bergy_access *access, bergy_securable on, unsigned privileges,
                                bergy_error *err)
{
    if (!access)
        return BERGY_OK;
    unsigned missing;
    BERGY_TRY(find_missing(&missing, access, on, privileges, err));
    bool is_allowed = missing == 0;
    bergy_arena *arena = &access->root->recent;
    const char *name = bergy_securable_name(arena, access->root->catalog, on);
    /* To have seen that something exists is not worth a durable write. */
    unsigned noted = is_allowed ? privileges & ~(unsigned)BERGY_MAY_SEE : missing;
    for (unsigned bit = 1; bit <= noted; bit <<= 1)
        if (noted & bit)
            bergy_access_note_privilege(access, bergy_privilege_name(bit), name, is_allowed);
    if (is_allowed)
        return BERGY_OK;
    return deny(access, bergy_text_format(arena, "%s \"%s\"", bergy_securable_kind(on), name),
                missing, err);
}

bergy_status bergy_access_check_control(bergy_access *access, bergy_securable on, bergy_error *err)
{
    BERGY_TRY(bergy_access_check(access, on, BERGY_MAY_OWN, err));
    if (!on.object || bergy_securable_is_default(on) || bergy_access_is_administrator(access))
        return BERGY_OK;
    bergy_txn *txn;
    const bergy_object *now;
    BERGY_TRY(bergy_txn_begin(&txn, access->root->catalog, NULL, err));
    bergy_status status = bergy_txn_find_id(&now, txn, on.object->id, err);
    if (status == BERGY_OK && now)
        status = bergy_access_check(access, BERGY_ON_OBJECT(txn, now), BERGY_MAY_OWN, err);
    bergy_txn_free(txn);
    return status;
}

bergy_status bergy_access_filter(bergy_objects *objects, bergy_access *access, bergy_txn *txn,
                                 bergy_error *err)
{
    size_t count = objects->count;
    objects->count = 0;
    for (size_t i = 0; i < count; i++) {
        const bergy_object *object = objects->items[i];
        bool is_seen;
        BERGY_TRY(bergy_access_decide(&is_seen, access, BERGY_ON_OBJECT(txn, object), BERGY_MAY_SEE,
                                      err));
        if (is_seen)
            objects->items[objects->count++] = object;
    }
    return BERGY_OK;
}
