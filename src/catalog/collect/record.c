#include "catalog/collect/record.h"

#include "base/system.h"
#include "catalog/object.h"
#include "catalog/store/schema.h"

#define CONDEMNED "condemned"
#define EPOCH_KIND "collection"
#define EPOCH_KEY "epoch"

bergy_status bergy_epoch_read(int64_t *out, bergy_store *store, bergy_error *err)
{
    bergy_item item = {0};
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_status status = bergy_item_get(&item, store, &scratch, EPOCH_KIND, EPOCH_KEY, err);
    bergy_arena_release(&scratch);
    *out = item.version;
    return status;
}

bergy_item_edit bergy_epoch_check(int64_t epoch)
{
    return (bergy_item_edit){EPOCH_KIND, EPOCH_KEY, epoch, .only_checks = true};
}

bergy_status bergy_condemned_write(bergy_lease *db, const char *key, bergy_strings locations,
                                   bergy_error *err)
{
    bergy_json *files = bergy_json_array(db->arena);
    bergy_json *epoch = bergy_json_object(db->arena);
    for (size_t i = 0; i < locations.count; i++)
        bergy_json_push_string(files, locations.items[i]);
    bergy_json_set_int(epoch, "time-ms", bergy_clock_now_ms());
    bergy_item_edit edits[] = {{CONDEMNED, key, BERGY_ITEM_ANY, files},
                               {EPOCH_KIND, EPOCH_KEY, BERGY_ITEM_ANY, epoch}};
    return bergy_item_apply(db, edits, BERGY_COUNT(edits), err);
}

bergy_status bergy_condemned_read(bergy_map *out, bergy_store *store, bergy_error *err)
{
    bergy_items records;
    BERGY_TRY(bergy_item_list(&records, store, out->arena, (bergy_item_range){CONDEMNED}, err));
    for (size_t i = 0; i < records.count; i++) {
        const bergy_json *files = records.items[i].value;
        for (size_t j = 0; j < bergy_json_size(files); j++)
            bergy_map_put(out, bergy_json_as_bytes(bergy_json_at(files, j)), NULL);
    }
    return BERGY_OK;
}

bergy_status bergy_condemned_forget(bergy_store *store, const char *key, bergy_error *err)
{
    return bergy_item_change(store, &(bergy_item_edit){CONDEMNED, key, BERGY_ITEM_ANY}, 1, err);
}

/* Files are deleted from the first on, so one that is left is met soonest from the end. */
static bool are_gone(bergy_io *io, const bergy_json *files)
{
    for (size_t i = bergy_json_size(files); i-- > 0;) {
        const char *location = bergy_json_as_string(bergy_json_at(files, i));
        bergy_io_file file;
        bergy_error ignored;
        if (location && bergy_io_stat(&file, io, location, &ignored) != BERGY_NOT_FOUND)
            return false;
    }
    return true;
}

bergy_status bergy_condemned_tidy(bergy_store *store, bergy_io *io, bergy_arena *arena,
                                  bergy_error *err)
{
    bergy_items records;
    BERGY_TRY(bergy_item_list(&records, store, arena, (bergy_item_range){CONDEMNED}, err));
    for (size_t i = 0; i < records.count; i++)
        if (are_gone(io, records.items[i].value))
            BERGY_TRY(bergy_condemned_forget(store, records.items[i].key, err));
    return BERGY_OK;
}

static bergy_status delete_claim(bergy_lease *db, void *context, bergy_error *err)
{
    const bergy_claim *claim = context;
    return bergy_lease_execute(
        db,
        BERGY_DB_QUERY("DELETE FROM bergy_claims WHERE location = $1 AND object_id = $2",
                       bergy_db_text(claim->location), bergy_db_text(claim->object_id)),
        err);
}

bergy_status bergy_claim_forget(bergy_store *store, const bergy_claim *claim, bergy_error *err)
{
    bergy_claim copy = *claim;
    return bergy_pool_write(store->pool, delete_claim, &copy, err);
}

/* `*after` stays as it is once no record is left. */
static bergy_status visit_page(int64_t *after, bergy_store *store, bergy_arena *scratch,
                               bergy_object_visitor *visit, void *context, bergy_error *err)
{
    bergy_db_rows rows;
    BERGY_TRY(bergy_pool_select(
        &rows, store->pool, scratch, BERGY_STEP_BASE,
        BERGY_DB_QUERY("SELECT id FROM bergy_records WHERE id > $1"
                       " AND substr(body, 1, 1) = $2 ORDER BY id LIMIT 4096",
                       bergy_db_integer(*after), bergy_db_bytes(bergy_bytes_of("{"))),
        err));
    for (size_t i = 0; i < rows.count; i++) {
        const bergy_object *object;
        *after = rows.items[i][0].integer;
        BERGY_TRY(bergy_object_read(&object, scratch, store, *after, err));
        BERGY_TRY(visit(object, context, err));
    }
    return BERGY_OK;
}

bergy_status bergy_objects_ever(bergy_store *store, bergy_object_visitor *visit, void *context,
                                bergy_error *err)
{
    bergy_status status = BERGY_OK;
    for (int64_t after = 0, before = -1; status == BERGY_OK && after != before;) {
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        before = after;
        status = visit_page(&after, store, &scratch, visit, context, err);
        bergy_arena_release(&scratch);
    }
    return status;
}
