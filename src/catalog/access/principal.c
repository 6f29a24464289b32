#include "catalog/access/principal.h"

#include <string.h>

#include "catalog/object.h"

#define KIND "principal"

static const char *const built_in_roles[] = {BERGY_ROLE_ADMIN, BERGY_ROLE_PUBLIC};

const char *bergy_principal_kind_name(bool is_role)
{
    return is_role ? "role" : "user";
}

static bool find_built_in(bergy_principal *out, const char *name)
{
    for (size_t i = 0; i < BERGY_COUNT(built_in_roles); i++) {
        if (bergy_text_equal_folded(name, built_in_roles[i])) {
            *out = (bergy_principal){built_in_roles[i], built_in_roles[i], .is_role = true};
            return true;
        }
    }
    return false;
}

bool bergy_principal_name_is_valid(const char *name)
{
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            return false;
    return *name && strlen(name) <= BERGY_PRINCIPAL_NAME_SIZE_MAX &&
           bergy_utf8_is_valid(bergy_bytes_of(name));
}

static bergy_status decode(bergy_principal *out, const bergy_item *item, bergy_error *err)
{
    const char *kind = bergy_json_get_string(item->value, "kind");
    *out = (bergy_principal){item->key, bergy_json_get_string(item->value, "id"),
                             bergy_text_equal(kind, "role"), bergy_json_get(item->value, "roles"),
                             item->version};
    if (!out->id || !kind)
        return bergy_fail(err, BERGY_CORRUPT, "user or role \"%s\" in the catalog is damaged",
                          item->key);
    return BERGY_OK;
}

static bergy_status store(bergy_catalog *catalog, bergy_arena *arena,
                          const bergy_principal *principal, bergy_error *err)
{
    bergy_json *value = bergy_json_object(arena);
    bergy_json_set_string(value, "id", principal->id);
    bergy_json_set_string(value, "kind", bergy_principal_kind_name(principal->is_role));
    bergy_json_set(value, "roles", bergy_json_extend(arena, principal->roles));
    bergy_item_edit edit = {KIND, principal->name, principal->version, value};
    return bergy_item_change(bergy_catalog_store(catalog), &edit, 1, err);
}

bergy_status bergy_principal_find(bergy_principal *out, bergy_catalog *catalog, bergy_arena *arena,
                                  const char *name, bergy_error *err)
{
    bergy_item item;
    *out = (bergy_principal){0};
    BERGY_TRY(bergy_catalog_require_own(catalog, "access control", err));
    if (find_built_in(out, name) || !bergy_principal_name_is_valid(name))
        return BERGY_OK;
    BERGY_TRY(bergy_item_get(&item, bergy_catalog_store(catalog), arena, KIND,
                             bergy_text_lower(arena, name), err));
    return item.value ? decode(out, &item, err) : BERGY_OK;
}

bergy_status bergy_principal_require(bergy_principal *out, bergy_catalog *catalog,
                                     bergy_arena *arena, const char *name, bergy_error *err)
{
    BERGY_TRY(bergy_principal_find(out, catalog, arena, name, err));
    if (!out->name)
        return bergy_fail(err, BERGY_NOT_FOUND, "there is no user or role \"%s\"", name);
    return BERGY_OK;
}

bergy_status bergy_principal_list(bergy_principals *out, bergy_catalog *catalog, bergy_arena *arena,
                                  bergy_error *err)
{
    bergy_items items;
    bergy_principal principal;
    *out = (bergy_principals){0};
    BERGY_TRY(bergy_catalog_require_own(catalog, "access control", err));
    BERGY_TRY(bergy_item_list(&items, bergy_catalog_store(catalog), arena, (bergy_item_range){KIND},
                              err));
    for (size_t i = 0; i < BERGY_COUNT(built_in_roles); i++)
        if (find_built_in(&principal, built_in_roles[i]))
            BERGY_PUSH(arena, out, principal);
    for (size_t i = 0; i < items.count; i++) {
        BERGY_TRY(decode(&principal, &items.items[i], err));
        BERGY_PUSH(arena, out, principal);
    }
    return BERGY_OK;
}

bool bergy_principals_have(bergy_principals principals, const char *id)
{
    for (size_t i = 0; i < principals.count; i++)
        if (bergy_text_equal(principals.items[i].id, id))
            return true;
    return false;
}

bergy_status bergy_principal_add_direct_roles(bergy_principals *out, bergy_catalog *catalog,
                                              bergy_arena *arena, const bergy_principal *principal,
                                              bergy_error *err)
{
    /* `principal` may be in `out`, which moves as it grows. */
    const bergy_json *roles = principal->roles;
    for (bergy_json_member member = {0}; bergy_json_next(&member, roles);) {
        const char *id = bergy_json_as_string(member.value);
        bergy_principal role;
        if (bergy_principals_have(*out, id))
            continue;
        BERGY_TRY(bergy_principal_find(&role, catalog, arena, member.key, err));
        if (role.is_role && bergy_text_equal(role.id, id))
            BERGY_PUSH(arena, out, role);
    }
    return BERGY_OK;
}

bergy_status bergy_principal_add_roles(bergy_principals *out, bergy_catalog *catalog,
                                       bergy_arena *arena, const bergy_principal *principal,
                                       bergy_error *err)
{
    size_t first = out->count;
    BERGY_TRY(bergy_principal_add_direct_roles(out, catalog, arena, principal, err));
    for (size_t i = first; i < out->count; i++)
        BERGY_TRY(bergy_principal_add_direct_roles(out, catalog, arena, &out->items[i], err));
    return BERGY_OK;
}

bergy_status bergy_principal_create(bergy_principal *out, bergy_catalog *catalog,
                                    bergy_arena *arena, const char *name, bool is_role,
                                    bergy_error *err)
{
    bergy_principal made = {bergy_text_lower(arena, name), bergy_catalog_new_id(arena), is_role};
    if (!bergy_principal_name_is_valid(name))
        return bergy_fail(err, BERGY_INVALID,
                          "the name of a %s has 1 to %d bytes of UTF-8, and no control character",
                          bergy_principal_kind_name(is_role), BERGY_PRINCIPAL_NAME_SIZE_MAX);
    bergy_status status = BERGY_CONFLICT;
    while (status == BERGY_CONFLICT) {
        bergy_principal taken;
        BERGY_TRY(bergy_principal_find(&taken, catalog, arena, name, err));
        if (taken.name)
            return bergy_fail(err, BERGY_EXISTS, "%s \"%s\" already exists",
                              bergy_principal_kind_name(taken.is_role), taken.name);
        status = store(catalog, arena, &made, err);
    }
    BERGY_TRY(status);
    return out ? bergy_principal_require(out, catalog, arena, name, err) : BERGY_OK;
}

bergy_status bergy_principal_require_kind(bergy_principal *out, bergy_catalog *catalog,
                                          bergy_arena *arena, const char *name, bool is_role,
                                          bergy_error *err)
{
    const char *kind = bergy_principal_kind_name(is_role);
    BERGY_TRY(bergy_principal_find(out, catalog, arena, name, err));
    if (!out->name)
        return bergy_fail(err, BERGY_NOT_FOUND, "%s \"%s\" does not exist", kind, name);
    if (out->is_role != is_role)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is a %s, not a %s", out->name,
                          bergy_principal_kind_name(out->is_role), kind);
    return BERGY_OK;
}

static bergy_status refuse_built_in(const char *name, const char *what, bergy_error *err)
{
    bergy_principal role;
    if (find_built_in(&role, name))
        return bergy_fail(err, BERGY_INVALID, "the built-in role \"%s\" cannot %s", role.name,
                          what);
    return BERGY_OK;
}

bergy_status bergy_principal_drop(bergy_catalog *catalog, bergy_arena *arena, const char *name,
                                  bool is_role, bergy_error *err)
{
    bergy_status status = BERGY_CONFLICT;
    while (status == BERGY_CONFLICT) {
        bergy_principal old;
        BERGY_TRY(bergy_principal_require_kind(&old, catalog, arena, name, is_role, err));
        BERGY_TRY(refuse_built_in(name, "be dropped", err));
        bergy_item_edit edit = {KIND, old.name, old.version};
        status = bergy_item_change(bergy_catalog_store(catalog), &edit, 1, err);
    }
    return status;
}

/* Two racing grants can still make a circle. It is harmless, as each role is visited once. */
static bergy_status refuse_circle(bergy_catalog *catalog, bergy_arena *arena,
                                  const bergy_principal *member, const bergy_principal *role,
                                  bergy_error *err)
{
    bergy_principals held = {0};
    BERGY_PUSH(arena, &held, *role);
    BERGY_TRY(bergy_principal_add_roles(&held, catalog, arena, role, err));
    if (bergy_principals_have(held, member->id))
        return bergy_fail(err, BERGY_INVALID, "role \"%s\" would hold itself", member->name);
    return BERGY_OK;
}

bergy_status bergy_principal_set_role(bergy_catalog *catalog, bergy_arena *arena,
                                      const char *member, const char *role, bool is_held,
                                      bergy_error *err)
{
    bergy_principal granted;
    BERGY_TRY(bergy_principal_require_kind(&granted, catalog, arena, role, true, err));
    BERGY_TRY(refuse_built_in(member, "hold other roles", err));
    if (bergy_text_equal(granted.name, BERGY_ROLE_PUBLIC))
        return bergy_fail(err, BERGY_INVALID, "everyone holds the role \"%s\"", granted.name);
    bergy_status status = BERGY_CONFLICT;
    while (status == BERGY_CONFLICT) {
        bergy_principal holder;
        BERGY_TRY(bergy_principal_require(&holder, catalog, arena, member, err));
        bergy_json *roles = bergy_json_extend(arena, holder.roles);
        bergy_json_remove(roles, granted.name);
        if (is_held) {
            BERGY_TRY(refuse_circle(catalog, arena, &holder, &granted, err));
            bergy_json_set_string(roles, granted.name, granted.id);
        }
        holder.roles = roles;
        status = store(catalog, arena, &holder, err);
    }
    return status;
}
