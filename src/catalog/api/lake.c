#include "catalog/api/table.h"

static void close_catalog(void *catalog)
{
    bergy_catalog_close(catalog);
}

bergy_status bergy_lake_open(bergy_lake **out, const char *folder, const char *const *options,
                             bergy_error *err)
{
    static const char *const keys[] = {"name", "warehouse", "catalog"};
    const char *values[BERGY_COUNT(keys)];
    BERGY_REQUIRE(out);
    *out = NULL;
    BERGY_REQUIRE(folder);
    if (!folder[0])
        return bergy_fail(err, BERGY_INVALID, "a lake needs a folder");
    BERGY_TRY(bergy_options_read(values, keys, BERGY_COUNT(keys), options, err));

    bergy_catalog *catalog;
    bergy_catalog_options chosen = {
        .lake = folder, .name = values[0], .warehouse = values[1], .url = values[2]};
    BERGY_TRY(bergy_catalog_open(&catalog, &chosen, err));
    bergy_lake *lake = bergy_handle_new(sizeof *lake);
    lake->catalog = catalog;
    bergy_arena_defer(&lake->handle.arena, close_catalog, catalog);
    *out = lake;
    return BERGY_OK;
}

void bergy_lake_free(bergy_lake *lake)
{
    bergy_handle_release(lake);
}
