#include "catalog/client/open.h"

#include "catalog/client/vended.h"
#include "catalog/internal.h"
#include "catalog/store/driver.h"

static bergy_status refuse_creation(const bergy_db_driver *driver, const char *script,
                                    bergy_error *err)
{
    (void)driver;
    (void)script;
    return bergy_fail(err, BERGY_UNSUPPORTED, "this needs Bergy's own catalog, not a REST catalog");
}

static bergy_status refuse_connection(bergy_db_connection **out, const bergy_db_driver *driver,
                                      bergy_error *err)
{
    *out = NULL;
    return refuse_creation(driver, NULL, err);
}

static bergy_status refuse_home(const char **out, const bergy_db_driver *driver, bergy_arena *arena,
                                bergy_error *err)
{
    (void)arena;
    *out = NULL;
    return refuse_creation(driver, NULL, err);
}

/* A feature that forgot to refuse a REST catalog must not reach the store in the lake's folder. */
static const bergy_db_driver no_database = {
    .label = "a REST catalog",
    .readers_max = 1,
    .connect = refuse_connection,
    .create = refuse_creation,
    .read_home = refuse_home,
};

bergy_status bergy_catalog_connect(bergy_catalog *catalog, const char *url, const char *warehouse,
                                   bergy_error *err)
{
    bergy_arena *arena = &catalog->arena;
    BERGY_TRY(
        bergy_client_open(&catalog->client, arena, url, warehouse, catalog->config.rest, err));
    catalog->vended = bergy_vended_new(arena, catalog->client, catalog->config.storage);
    catalog->io = bergy_vended_io(catalog->vended);
    catalog->store = bergy_store_sql(arena, &no_database);
    return BERGY_OK;
}
