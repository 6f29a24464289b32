#include "catalog/access/rules.h"

#include "catalog/store/store.h"

#define REF_PREFIX "ref/"

enum {
    ON_TABLE = BERGY_MAY_SELECT | BERGY_MAY_INSERT | BERGY_MAY_UPDATE | BERGY_MAY_DELETE |
               BERGY_MAY_ALTER | BERGY_MAY_MAINTAIN,
    ON_NAMESPACE = ON_TABLE | BERGY_MAY_CREATE,
    ON_REF = BERGY_MAY_WRITE | BERGY_MAY_MERGE,
    ON_CATALOG = ON_NAMESPACE | ON_REF | BERGY_MAY_CREATE_BRANCH,
};

/* In the order of their bits. These names are stored. */
static const char *const privilege_names[] = {
    "SELECT",        "INSERT", "UPDATE", "DELETE",    "ALTER",  "MAINTAIN",   "CREATE",
    "CREATE BRANCH", "WRITE",  "MERGE",  "OWNERSHIP", "DEFINE", "ADMINISTER", "SEE",
};

const char *bergy_privilege_name(unsigned privilege)
{
    assert(privilege != 0 && privilege <= BERGY_MAY_SEE);
    return privilege_names[__builtin_ctz(privilege)];
}

unsigned bergy_securable_privileges(bergy_securable on)
{
    if (!on.object)
        return on.ref ? ON_REF : ON_CATALOG;
    if (on.object->kind == BERGY_OBJECT_NAMESPACE)
        return ON_NAMESPACE;
    return on.object->kind == BERGY_OBJECT_TABLE ? ON_TABLE : BERGY_MAY_SELECT;
}

const char *bergy_securable_kind(bergy_securable on)
{
    if (on.object)
        return bergy_object_kind_name(on.object->kind);
    return on.ref ? "branch" : "catalog";
}

const char *bergy_securable_name(bergy_arena *arena, const bergy_catalog *catalog,
                                 bergy_securable on)
{
    if (on.object)
        return bergy_name_text(arena, on.object->name);
    return bergy_text_copy(arena, on.ref ? on.ref : bergy_catalog_name(catalog));
}

bool bergy_securable_is_default(bergy_securable on)
{
    return on.object && bergy_name_equal(on.object->name, BERGY_NAME(BERGY_DEFAULT_NAMESPACE));
}

const char *bergy_rules_key(bergy_arena *arena, bergy_securable on)
{
    if (!on.object)
        return on.ref ? bergy_text_format(arena, REF_PREFIX "%s", on.ref) : "catalog";
    /* It is stored on first use, so it may have no id yet, or another on each branch. */
    if (bergy_securable_is_default(on))
        return BERGY_DEFAULT_NAMESPACE;
    return bergy_text_format(arena, "object/%s", on.object->id);
}

static bergy_grant decode_grant(const bergy_json *json)
{
    bergy_grant grant = {bergy_json_get_string(json, "id"), bergy_json_get_string(json, "name")};
    const bergy_json *names = bergy_json_get(json, "privileges");
    for (size_t i = 0; i < bergy_json_size(names); i++)
        for (unsigned bit = 1; bit & ON_CATALOG; bit <<= 1)
            if (bergy_text_equal(bergy_json_as_string(bergy_json_at(names, i)),
                                 bergy_privilege_name(bit)))
                grant.privileges |= bit;
    return grant;
}

bergy_status bergy_rules_decode(bergy_rules *out, bergy_arena *arena, const bergy_item *item,
                                bergy_error *err)
{
    const bergy_json *owner = bergy_json_get(item->value, "owner");
    const bergy_json *grants = bergy_json_get(item->value, "grants");
    *out = (bergy_rules){decode_grant(owner), .version = item->version};
    /* So that a grant on a table is enough to write it, until main is closed. */
    if (!item->value && bergy_text_equal(item->key, REF_PREFIX BERGY_MAIN_BRANCH))
        BERGY_PUSH(arena, &out->grants,
                   (bergy_grant){BERGY_ROLE_PUBLIC, BERGY_ROLE_PUBLIC, BERGY_MAY_WRITE});
    bool is_sound = !item->value || (grants && (!owner || (out->owner.id && out->owner.name)));
    for (size_t i = 0; i < bergy_json_size(grants); i++) {
        bergy_grant grant = decode_grant(bergy_json_at(grants, i));
        is_sound = is_sound && grant.id && grant.name;
        BERGY_PUSH(arena, &out->grants, grant);
    }
    if (!is_sound)
        return bergy_fail(err, BERGY_CORRUPT, "the access rules of \"%s\" are damaged", item->key);
    return BERGY_OK;
}

bergy_status bergy_rules_read(bergy_rules *out, bergy_catalog *catalog, bergy_arena *arena,
                              const char *key, bergy_error *err)
{
    bergy_item item;
    BERGY_TRY(bergy_catalog_require_own(catalog, "access control", err));
    BERGY_TRY(
        bergy_item_get(&item, bergy_catalog_store(catalog), arena, BERGY_RULES_KIND, key, err));
    return bergy_rules_decode(out, arena, &item, err);
}

static bergy_json *encode_principal(bergy_json *out, const bergy_grant *grant)
{
    bergy_json_set_string(out, "id", grant->id);
    bergy_json_set_string(out, "name", grant->name);
    return out;
}

static bergy_item_edit edit_of(bergy_arena *arena, bergy_securable on, const bergy_rules *rules)
{
    bergy_json *value = bergy_json_object(arena);
    if (rules->owner.id)
        encode_principal(bergy_json_set_object(value, "owner"), &rules->owner);
    bergy_json *grants = bergy_json_set_array(value, "grants");
    for (size_t i = 0; i < rules->grants.count; i++) {
        const bergy_grant *grant = &rules->grants.items[i];
        if (grant->privileges == 0)
            continue;
        bergy_json *entry = encode_principal(bergy_json_push_object(grants), grant);
        bergy_json *names = bergy_json_set_array(entry, "privileges");
        for (unsigned bit = 1; bit <= grant->privileges; bit <<= 1)
            if (grant->privileges & bit)
                bergy_json_push_string(names, bergy_privilege_name(bit));
    }
    return (bergy_item_edit){BERGY_RULES_KIND, bergy_rules_key(arena, on), rules->version, value};
}

bergy_item_edit bergy_rules_reset(bergy_arena *arena, bergy_securable on,
                                  const bergy_principal *owner)
{
    if (!owner)
        return (bergy_item_edit){BERGY_RULES_KIND, bergy_rules_key(arena, on), BERGY_ITEM_ANY};
    return edit_of(arena, on, &(bergy_rules){{owner->id, owner->name}, .version = BERGY_ITEM_ANY});
}

static bergy_grant *grant_to(bergy_rules *rules, bergy_arena *arena, const bergy_principal *grantee)
{
    for (size_t i = 0; i < rules->grants.count; i++)
        if (bergy_text_equal(rules->grants.items[i].id, grantee->id))
            return &rules->grants.items[i];
    BERGY_PUSH(arena, &rules->grants, (bergy_grant){grantee->id, grantee->name});
    return &rules->grants.items[rules->grants.count - 1];
}

bergy_status bergy_rules_set_privileges(bergy_catalog *catalog, bergy_arena *arena,
                                        bergy_securable on, bergy_principals grantees,
                                        unsigned privileges, bool are_held, bergy_error *err)
{
    unsigned misfits = privileges & ~bergy_securable_privileges(on);
    if (misfits)
        return bergy_fail(err, BERGY_INVALID, "%s does not apply to a %s",
                          bergy_privilege_name(misfits), bergy_securable_kind(on));
    bergy_status status = BERGY_CONFLICT;
    while (status == BERGY_CONFLICT) {
        bergy_rules rules;
        BERGY_TRY(bergy_rules_read(&rules, catalog, arena, bergy_rules_key(arena, on), err));
        for (size_t i = 0; i < grantees.count; i++) {
            bergy_grant *grant = grant_to(&rules, arena, &grantees.items[i]);
            grant->privileges =
                are_held ? grant->privileges | privileges : grant->privileges & ~privileges;
        }
        bergy_item_edit edit = edit_of(arena, on, &rules);
        status = bergy_item_change(bergy_catalog_store(catalog), &edit, 1, err);
    }
    return status;
}

bergy_status bergy_rules_set_owner(bergy_catalog *catalog, bergy_arena *arena, bergy_securable on,
                                   const bergy_principal *owner, bergy_error *err)
{
    bergy_status status = BERGY_CONFLICT;
    while (status == BERGY_CONFLICT) {
        bergy_rules rules;
        BERGY_TRY(bergy_rules_read(&rules, catalog, arena, bergy_rules_key(arena, on), err));
        rules.owner = (bergy_grant){owner->id, owner->name};
        bergy_item_edit edit = edit_of(arena, on, &rules);
        status = bergy_item_change(bergy_catalog_store(catalog), &edit, 1, err);
    }
    return status;
}
