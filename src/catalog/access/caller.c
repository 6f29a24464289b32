/* Who a caller is: the user, the roles, and the owner whose rights a view lends. */
#include "catalog/access/state.h"

static void release(void *resource)
{
    bergy_access *access = resource;
    bergy_arena_release(&access->recent);
    bergy_arena_release(&access->unflushed);
}

static bergy_status hold(bergy_access *access, const bergy_principal *principal, bergy_error *err)
{
    bergy_access *root = access->root;
    if (bergy_principals_have(access->held, principal->id))
        return BERGY_OK;
    BERGY_PUSH(&root->recent, &access->held, *principal);
    return bergy_principal_add_roles(&access->held, root->catalog, &root->recent, principal, err);
}

static bergy_status hold_role(bergy_access *access, const char *name, bergy_error *err)
{
    bergy_principal role;
    BERGY_TRY(bergy_principal_find(&role, access->root->catalog, &access->root->recent, name, err));
    return role.is_role ? hold(access, &role, err) : BERGY_OK;
}

static bergy_status find_caller(bergy_principal *out, bergy_access *access, bergy_error *err)
{
    const char *user = access->caller.user;
    *out = access->self;
    if (access->caller.is_external)
        return BERGY_OK;
    BERGY_TRY(bergy_principal_find(out, access->catalog, &access->recent, user, err));
    /* A later user of the same name must not take over a session. */
    if (!out->name || out->is_role ||
        (access->self.id && !bergy_text_equal(out->id, access->self.id)))
        return bergy_fail(err, BERGY_DENIED, "access denied: there is no user \"%s\"", user);
    if (!access->self.id)
        access->self = (bergy_principal){bergy_text_copy(access->arena, out->name),
                                         bergy_text_copy(access->arena, out->id)};
    return BERGY_OK;
}

bergy_status bergy_access_refresh(bergy_access *access, bergy_error *err)
{
    if (!access)
        return BERGY_OK;
    assert(access == access->root);
    bergy_arena_release(&access->recent);
    access->held = (bergy_principals){0};
    access->rules = (bergy_map){.arena = &access->recent};
    access->has_all_rules = false;
    access->intent = BERGY_MAY_OWN;
    bergy_principal user;
    BERGY_TRY(find_caller(&user, access, err));
    BERGY_TRY(hold(access, &user, err));
    for (size_t i = 0; i < access->caller.roles.count; i++)
        BERGY_TRY(hold_role(access, access->caller.roles.items[i], err));
    return hold_role(access, BERGY_ROLE_PUBLIC, err);
}

bergy_status bergy_access_open(bergy_access **out, bergy_arena *arena, bergy_catalog *catalog,
                               const bergy_caller *caller, bergy_error *err)
{
    bergy_access *access = BERGY_NEW(arena, bergy_access);
    const char *user = bergy_text_copy(arena, caller->user);
    assert(user);
    *access = (bergy_access){
        .root = access,
        .arena = arena,
        .catalog = catalog,
        .caller = {user, {0}, caller->is_external, bergy_text_copy(arena, caller->origin)},
        .created = {.arena = arena},
        .notes = {.arena = &access->unflushed},
    };
    for (size_t i = 0; i < caller->roles.count; i++)
        BERGY_PUSH(arena, &access->caller.roles, bergy_text_copy(arena, caller->roles.items[i]));
    if (caller->is_external)
        access->self =
            (bergy_principal){user, bergy_text_format(arena, BERGY_EXTERNAL_ID_PREFIX "%s", user)};
    bergy_arena_init(&access->recent);
    bergy_arena_init(&access->unflushed);
    bergy_arena_defer(arena, release, access);
    /* Even after a failure it is not NULL, which would be the administrator. */
    *out = access;
    return bergy_access_refresh(access, err);
}

/* An external owner's roles came with a token, so that owner has none here. */
static bergy_status find_owner(bergy_principal *out, bergy_access *root, const bergy_object *view,
                               const bergy_grant *owner, bergy_error *err)
{
    *out = (bergy_principal){owner->name, owner->id};
    if (bergy_text_starts_with(owner->id, BERGY_EXTERNAL_ID_PREFIX))
        return BERGY_OK;
    BERGY_TRY(bergy_principal_find(out, root->catalog, &root->recent, owner->name, err));
    if (!bergy_text_equal(out->id, owner->id))
        return bergy_fail(err, BERGY_DENIED,
                          "access denied: the owner of view \"%s\" has been dropped",
                          bergy_name_text(&root->recent, view->name));
    return BERGY_OK;
}

bergy_status bergy_access_of_view(bergy_access **out, bergy_access *access,
                                  const bergy_object *view, bergy_error *err)
{
    *out = access;
    if (!access)
        return BERGY_OK;
    bergy_access *root = access->root;
    const char *key = bergy_rules_key(&root->recent, BERGY_ON_OBJECT(NULL, view));
    /* Not from memory: rules read before the view was made would show it as ownerless. */
    bergy_rules rules;
    BERGY_TRY(bergy_rules_read(&rules, root->catalog, &root->recent, key, err));
    if (!rules.owner.id) {
        *out = bergy_map_has(&root->created, bergy_bytes_of(key)) ? root : NULL;
        return BERGY_OK;
    }
    if (bergy_text_equal(rules.owner.id, root->self.id)) {
        *out = root;
        return BERGY_OK;
    }
    bergy_access *owner = BERGY_NEW(&root->recent, bergy_access);
    owner->root = root;
    BERGY_TRY(find_owner(&owner->self, root, view, &rules.owner, err));
    BERGY_TRY(hold(owner, &owner->self, err));
    BERGY_TRY(hold_role(owner, BERGY_ROLE_PUBLIC, err));
    *out = owner;
    return BERGY_OK;
}

const char *bergy_access_user(const bergy_access *access)
{
    return access ? access->self.name : NULL;
}

const char *bergy_access_user_id(const bergy_access *access)
{
    return access ? access->self.id : NULL;
}

bergy_strings bergy_access_roles(const bergy_access *access)
{
    static const char *built_in[] = {BERGY_ROLE_ADMIN, BERGY_ROLE_PUBLIC};
    if (!access)
        return (bergy_strings){built_in, BERGY_COUNT(built_in)};
    bergy_strings names = {0};
    for (size_t i = 0; i < access->held.count; i++)
        if (access->held.items[i].is_role)
            BERGY_PUSH(&access->root->recent, &names, access->held.items[i].name);
    return names;
}

bool bergy_access_holds(const bergy_access *access, const char *principal_id)
{
    return !access || bergy_principals_have(access->held, principal_id);
}

bool bergy_access_is_administrator(const bergy_access *access)
{
    return bergy_access_holds(access, BERGY_ROLE_ADMIN);
}

void bergy_access_intend(bergy_access *access, unsigned privileges)
{
    const unsigned reading = BERGY_MAY_SELECT | BERGY_MAY_SEE;
    if (access)
        access->root->intent = privileges & ~reading ? privileges & ~reading : BERGY_MAY_OWN;
}
