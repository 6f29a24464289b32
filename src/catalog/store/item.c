#include "catalog/store/item.h"

#include <string.h>

#include "base/system.h"
#include "catalog/store/schema.h"

#define SELECT_ITEMS "SELECT name, version, value FROM bergy_items WHERE kind = $1"

typedef struct edit_list {
    const bergy_item_edit *items;
    size_t count;
} edit_list;

static bergy_db_value key_value(const char *key)
{
    return bergy_db_bytes(bergy_bytes_of(key));
}

static bergy_status item_of(bergy_item *out, bergy_arena *arena, const char *kind,
                            const bergy_db_value *row, bergy_error *err)
{
    bergy_json *value;
    const char *key = bergy_db_as_text(row[0]);
    if (bergy_json_parse(&value, arena, row[2].bytes, err) != BERGY_OK)
        return bergy_fail(err, BERGY_CORRUPT, "%s \"%s\" in the catalog is damaged", kind, key);
    *out = (bergy_item){key, value, row[1].integer};
    return BERGY_OK;
}

bergy_status bergy_item_get(bergy_item *out, bergy_store *store, bergy_arena *arena,
                            const char *kind, const char *key, bergy_error *err)
{
    bergy_db_rows rows;
    BERGY_TRY(bergy_pool_select(
        &rows, store->pool, arena, BERGY_STEP_ITEMS,
        BERGY_DB_QUERY(SELECT_ITEMS " AND name = $2", bergy_db_text(kind), key_value(key)), err));
    *out = (bergy_item){.key = bergy_text_copy(arena, key)};
    return rows.count > 0 ? item_of(out, arena, kind, rows.items[0], err) : BERGY_OK;
}

bergy_status bergy_item_list(bergy_items *out, bergy_store *store, bergy_arena *arena,
                             bergy_item_range range, bergy_error *err)
{
    const char *prefix = range.prefix ? range.prefix : "";
    /* No key has the byte 0 or 255, so these are the bounds just after a key and a prefix. */
    bergy_bytes first = bergy_bytes_of(prefix);
    if (range.after && strcmp(range.after, prefix) >= 0)
        first = (bergy_bytes){(const uint8_t *)range.after, strlen(range.after) + 1};
    const char *end = bergy_text_format(arena, "%s\xff", prefix);

    bergy_db_rows rows;
    BERGY_TRY(bergy_pool_select(
        &rows, store->pool, arena, BERGY_STEP_ITEMS,
        BERGY_DB_QUERY(SELECT_ITEMS " AND name >= $2 AND name < $3 ORDER BY name LIMIT $4",
                       bergy_db_text(range.kind), bergy_db_bytes(first), key_value(end),
                       bergy_db_integer(range.limit > 0 ? range.limit : INT64_MAX)),
        err));
    *out = (bergy_items){0};
    for (size_t i = 0; i < rows.count; i++) {
        bergy_item item;
        BERGY_TRY(item_of(&item, arena, range.kind, rows.items[i], err));
        BERGY_PUSH(arena, out, item);
    }
    return BERGY_OK;
}

/* PostgreSQL cannot index much more, and a catalog must fit either database. */
static bergy_status check_name(const bergy_item_edit *edit, bergy_error *err)
{
    if (strlen(edit->kind) + strlen(edit->key) > BERGY_ITEM_NAME_SIZE_MAX)
        return bergy_fail(err, BERGY_LIMIT, "the name of %s \"%.40s...\" is too long", edit->kind,
                          edit->key);
    if (!bergy_utf8_is_valid(bergy_bytes_of(edit->key)))
        return bergy_fail(err, BERGY_INVALID, "the name of a %s is not valid UTF-8", edit->kind);
    return BERGY_OK;
}

static bergy_status check_version(bergy_lease *db, const bergy_item_edit *edit, bergy_error *err)
{
    bergy_db_rows rows;
    BERGY_TRY(bergy_lease_select(
        &rows, db,
        BERGY_DB_QUERY("SELECT version FROM bergy_items WHERE kind = $1 AND name = $2",
                       bergy_db_text(edit->kind), key_value(edit->key)),
        err));
    if (edit->version == (rows.count > 0 ? rows.items[0][0].integer : BERGY_ITEM_ABSENT))
        return BERGY_OK;
    return bergy_fail(err, BERGY_CONFLICT, "%s \"%s\" %s", edit->kind, edit->key,
                      edit->version == BERGY_ITEM_ABSENT ? "already exists" : "has changed");
}

static bergy_status write_item(bergy_lease *db, const bergy_item_edit *edit, bergy_error *err)
{
    bergy_db_value kind = bergy_db_text(edit->kind);
    bergy_db_value key = key_value(edit->key);
    if (!edit->value)
        return bergy_lease_execute(
            db, BERGY_DB_QUERY("DELETE FROM bergy_items WHERE kind = $1 AND name = $2", kind, key),
            err);
    bergy_db_value version = bergy_db_integer(bergy_random_id());
    bergy_db_value value = bergy_db_text(bergy_json_text(db->arena, edit->value));
    return bergy_lease_execute(
        db,
        BERGY_DB_QUERY("INSERT INTO bergy_items (kind, name, version, value)"
                       " VALUES ($1, $2, $3, $4) ON CONFLICT (kind, name)"
                       " DO UPDATE SET version = excluded.version, value = excluded.value",
                       kind, key, version, value),
        err);
}

bergy_status bergy_item_apply(bergy_lease *db, const bergy_item_edit *edits, size_t count,
                              bergy_error *err)
{
    for (size_t i = 0; i < count; i++) {
        BERGY_TRY(check_name(&edits[i], err));
        if (edits[i].version != BERGY_ITEM_ANY)
            BERGY_TRY(check_version(db, &edits[i], err));
        if (!edits[i].only_checks)
            BERGY_TRY(write_item(db, &edits[i], err));
    }
    return BERGY_OK;
}

static bergy_status apply_list(bergy_lease *db, void *context, bergy_error *err)
{
    const edit_list *edits = context;
    BERGY_TRY(bergy_lease_mark(db, err));
    return bergy_item_apply(db, edits->items, edits->count, err);
}

bergy_status bergy_item_change(bergy_store *store, const bergy_item_edit *edits, size_t count,
                               bergy_error *err)
{
    return bergy_pool_write(store->pool, apply_list, &(edit_list){edits, count}, err);
}
