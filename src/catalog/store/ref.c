#include "catalog/store/ref.h"

#include "catalog/store/schema.h"

#define SELECT_REFS "SELECT name, kind, commit_id FROM bergy_refs"

static const char *kind_of(const bergy_stored_ref *ref)
{
    return ref->is_tag ? "tag" : "branch";
}

static bergy_stored_ref ref_of(const bergy_db_value *row)
{
    return (bergy_stored_ref){bergy_db_as_text(row[0]),
                              bergy_text_equal(bergy_db_as_text(row[1]), "tag"),
                              bergy_db_as_text(row[2])};
}

bergy_status bergy_store_read_refs(bergy_stored_refs *out, bergy_store *store, bergy_arena *arena,
                                   const char *name, bergy_error *err)
{
    bergy_db_rows rows;
    bergy_db_query one = BERGY_DB_QUERY(SELECT_REFS " WHERE name = $1", bergy_db_text(name));
    bergy_db_query all = {SELECT_REFS " ORDER BY name"};
    BERGY_TRY(bergy_pool_select(&rows, store->pool, arena, BERGY_STEP_BASE, name ? one : all, err));
    *out = (bergy_stored_refs){0};
    for (size_t i = 0; i < rows.count; i++)
        BERGY_PUSH(arena, out, ref_of(rows.items[i]));
    return BERGY_OK;
}

static bergy_status check_edit(bergy_lease *db, const bergy_ref_edit *edit, bergy_error *err)
{
    const char *name = edit->ref.name;
    bergy_db_rows rows;
    BERGY_TRY(bergy_lease_select(
        &rows, db, BERGY_DB_QUERY(SELECT_REFS " WHERE name = $1", bergy_db_text(name)), err));
    if (rows.count == 0 && edit->action == BERGY_REF_CREATE)
        return BERGY_OK;
    if (rows.count == 0)
        return bergy_fail(err, BERGY_NOT_FOUND, "the catalog has no %s \"%s\"", kind_of(&edit->ref),
                          name);
    bergy_stored_ref now = ref_of(rows.items[0]);
    if (edit->action == BERGY_REF_CREATE)
        return bergy_fail(err, BERGY_EXISTS, "%s \"%s\" already exists", kind_of(&now), name);
    if (now.is_tag != edit->ref.is_tag)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is a %s, not a %s", name, kind_of(&now),
                          kind_of(&edit->ref));
    if (edit->expected && !bergy_text_equal(edit->expected->id, now.commit_id))
        return bergy_fail(err, BERGY_CONFLICT, "%s \"%s\" has moved to %s", kind_of(&now), name,
                          now.commit_id ? now.commit_id : "the empty catalog");
    return BERGY_OK;
}

static bergy_status apply_edit(bergy_lease *db, void *context, bergy_error *err)
{
    const bergy_ref_edit *edit = context;
    bergy_db_value name = bergy_db_text(edit->ref.name);
    BERGY_TRY(check_edit(db, edit, err));
    BERGY_TRY(bergy_item_apply(db, edit->check, edit->check != NULL, err));
    if (edit->rules.kind)
        BERGY_TRY(bergy_item_apply(db, &edit->rules, 1, err));
    if (edit->action == BERGY_REF_DROP)
        return bergy_lease_execute(
            db, BERGY_DB_QUERY("DELETE FROM bergy_refs WHERE name = $1", name), err);
    return bergy_lease_execute(
        db,
        BERGY_DB_QUERY("INSERT INTO bergy_refs (name, kind, commit_id) VALUES ($1, $2, $3)"
                       " ON CONFLICT (name) DO UPDATE SET commit_id = excluded.commit_id",
                       name, bergy_db_text(kind_of(&edit->ref)),
                       bergy_db_text(edit->ref.commit_id)),
        err);
}

bergy_status bergy_store_edit_ref(bergy_store *store, bergy_ref_edit edit, bergy_error *err)
{
    return bergy_pool_write(store->pool, apply_edit, &edit, err);
}

bergy_status bergy_store_match_commits(bergy_strings *out, bergy_store *store, bergy_arena *arena,
                                       const char *prefix, bergy_error *err)
{
    bergy_db_rows rows;
    const char *end = bergy_text_format(arena, "%sg", prefix);
    BERGY_TRY(
        bergy_pool_select(&rows, store->pool, arena, BERGY_STEP_BASE,
                          BERGY_DB_QUERY("SELECT id FROM bergy_commits WHERE id >= $1 AND id < $2"
                                         " ORDER BY id LIMIT 2",
                                         bergy_db_text(prefix), bergy_db_text(end)),
                          err));
    *out = (bergy_strings){0};
    for (size_t i = 0; i < rows.count; i++)
        BERGY_PUSH(arena, out, bergy_db_as_text(rows.items[i][0]));
    return BERGY_OK;
}
