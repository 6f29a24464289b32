/* The warehouse that a command named, which the catalog remembers for later ones. */
#include "catalog/internal.h"
#include "storage/location.h"

#define KIND "setting"
#define KEY "warehouse"

bergy_status bergy_warehouse_recall(bergy_catalog *catalog, bergy_error *err)
{
    bergy_item item;
    bergy_status status = bergy_item_get(&item, catalog->store, &catalog->arena, KIND, KEY, err);
    /* A damaged or newer catalog still opens, so that a check or its first use says what is wrong.
     */
    catalog->is_warehouse_lost = status == BERGY_CORRUPT || status == BERGY_UNSUPPORTED;
    if (status != BERGY_OK)
        return catalog->is_warehouse_lost ? BERGY_OK : status;
    const char *location = bergy_json_as_string(item.value);
    if (location)
        catalog->warehouse = location;
    return BERGY_OK;
}

void bergy_warehouse_remember(bergy_store_batch *batch, const bergy_catalog *catalog)
{
    bergy_arena *arena = batch->arena;
    /* The lake's own folder is not recorded, so that it moves with the lake. */
    const char *own = bergy_location_join(arena, catalog->folder_location, "warehouse");
    bool is_own = bergy_text_equal(catalog->warehouse, own);
    BERGY_PUSH(arena, &batch->items,
               (bergy_item_edit){KIND, KEY, BERGY_ITEM_ANY,
                                 is_own ? NULL : bergy_json_string(arena, catalog->warehouse)});
}
