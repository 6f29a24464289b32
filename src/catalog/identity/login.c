#include "catalog/identity/login.h"

#include "base/system.h"

#define KIND "login"
/* Beside the users' ids. It outlives them, so that dropping the last one does not open the lake. */
#define REQUIRED_KEY ":required"

bergy_status bergy_login_read(bergy_login *out, bergy_catalog *catalog, bergy_arena *arena,
                              const char *user_id, bergy_error *err)
{
    bergy_item item;
    BERGY_TRY(bergy_item_get(&item, bergy_catalog_store(catalog), arena, KIND, user_id, err));
    *out = (bergy_login){
        .hash = bergy_json_get_string(item.value, "hash"),
        .is_external = bergy_json_as_bool(bergy_json_get(item.value, "external")),
        .generation = bergy_json_get_string(item.value, "generation"),
    };
    return BERGY_OK;
}

static bergy_item_edit requirement(bergy_arena *arena)
{
    return (bergy_item_edit){KIND, REQUIRED_KEY, BERGY_ITEM_ANY, bergy_json_object(arena)};
}

bergy_status bergy_login_write(bergy_catalog *catalog, bergy_arena *arena, const char *user_id,
                               bergy_login login, bergy_error *err)
{
    bergy_json *value = bergy_json_object(arena);
    bergy_json_set_string(value, "hash", login.hash);
    bergy_json_set_bool(value, "external", login.is_external);
    bergy_json_set_string(value, "generation", bergy_random_uuid(arena));
    bergy_item_edit edits[] = {{KIND, user_id, BERGY_ITEM_ANY, value}, requirement(arena)};
    return bergy_item_change(bergy_catalog_store(catalog), edits, login.hash ? 2 : 1, err);
}

bergy_status bergy_login_revoke_tokens(bergy_catalog *catalog, bergy_arena *arena,
                                       const char *user_id, bergy_error *err)
{
    struct bergy_store *store = bergy_catalog_store(catalog);
    bergy_status status = BERGY_CONFLICT;
    while (status == BERGY_CONFLICT) {
        bergy_item item;
        BERGY_TRY(bergy_item_get(&item, store, arena, KIND, user_id, err));
        bergy_json *value = bergy_json_extend(arena, item.value);
        bergy_json_set_string(value, "generation", bergy_random_uuid(arena));
        bergy_item_edit edit = {KIND, user_id, item.version, value};
        status = bergy_item_change(store, &edit, 1, err);
    }
    return status;
}

bergy_status bergy_login_remove(bergy_catalog *catalog, const char *user_id, bergy_error *err)
{
    bergy_item_edit edit = {KIND, user_id, BERGY_ITEM_ANY};
    return bergy_item_change(bergy_catalog_store(catalog), &edit, 1, err);
}

bergy_status bergy_logins_are_required(bool *out, bergy_catalog *catalog, bergy_arena *arena,
                                       bergy_error *err)
{
    bergy_item item;
    BERGY_TRY(bergy_item_get(&item, bergy_catalog_store(catalog), arena, KIND, REQUIRED_KEY, err));
    *out = item.value != NULL;
    return BERGY_OK;
}

bergy_status bergy_logins_require(bergy_catalog *catalog, bergy_arena *arena, bergy_error *err)
{
    bergy_item_edit edit = requirement(arena);
    return bergy_item_change(bergy_catalog_store(catalog), &edit, 1, err);
}
