#include "catalog/catalog.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog/client/client.h"
#include "catalog/client/open.h"
#include "catalog/internal.h"
#include "storage/location.h"
#include "storage/storage.h"

#define DEFAULT_CACHE_SIZE ((size_t)9 << 20)

static const char *process_user(bergy_arena *arena)
{
    struct passwd entry;
    struct passwd *found = NULL;
    char text[4096];
    if (getpwuid_r(geteuid(), &entry, text, sizeof text, &found) == 0 && found)
        return bergy_text_copy(arena, found->pw_name);
    return bergy_text_format(arena, "uid %u", (unsigned)geteuid());
}

static const char *url_of(const bergy_catalog *catalog, const bergy_catalog_options *options)
{
    return options->url ? options->url : catalog->config.catalog;
}

static bergy_status locate(bergy_catalog *catalog, const bergy_catalog_options *options,
                           bergy_error *err)
{
    bergy_arena *arena = &catalog->arena;
    if (bergy_location_resolve(&catalog->folder_location, arena, options->lake, err) != BERGY_OK)
        return bergy_wrap(err, "opening the lake");
    BERGY_TRY(bergy_location_to_path(&catalog->folder, catalog->folder_location, err));
    BERGY_TRY(bergy_config_read(&catalog->config, arena, catalog->folder, err));
    catalog->warehouse = catalog->config.warehouse;
    if (!catalog->warehouse)
        catalog->warehouse = bergy_location_join(arena, catalog->folder_location, "warehouse");
    /* To a REST catalog, a warehouse is whatever name it knows one by. */
    if (options->warehouse && !bergy_client_is_url(url_of(catalog, options)))
        BERGY_TRY(bergy_location_resolve(&catalog->warehouse, arena, options->warehouse, err));
    /* Metadata is JSON, which could not record any other path faithfully. */
    if (!bergy_utf8_is_valid(bergy_bytes_of(catalog->warehouse)))
        return bergy_fail(err, BERGY_INVALID, "the path of the warehouse is not valid UTF-8");
    return BERGY_OK;
}

static bergy_status open_store(bergy_catalog *catalog, const bergy_catalog_options *options,
                               bergy_error *err)
{
    const char *url = url_of(catalog, options);
    if (options->store)
        catalog->store = options->store;
    else if (!url)
        catalog->store = bergy_store_sqlite(&catalog->arena, catalog->folder);
    else if (bergy_text_starts_with(url, "postgresql://") ||
             bergy_text_starts_with(url, "postgres://"))
        return bergy_store_postgres(&catalog->store, &catalog->arena, url, err);
    else if (bergy_client_is_url(url))
        return bergy_catalog_connect(catalog, url, options->warehouse, err);
    else /* Not quoted, as it may hold a password. */
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "a catalog's URL must start with postgresql://, http:// or https://");
    return BERGY_OK;
}

static bergy_status settle_warehouse(bergy_catalog *catalog, const bergy_catalog_options *options,
                                     bergy_error *err)
{
    catalog->is_warehouse_new = options->warehouse && options->remembers_warehouse;
    if (options->warehouse || catalog->config.warehouse || catalog->client)
        return BERGY_OK;
    return bergy_warehouse_recall(catalog, err);
}

bergy_status bergy_catalog_open(bergy_catalog **out, const bergy_catalog_options *options,
                                bergy_error *err)
{
    bergy_catalog *catalog = calloc(1, sizeof *catalog);
    if (!catalog)
        abort();
    bergy_arena *arena = &catalog->arena;
    bergy_arena_init(arena);
    *out = NULL;
    if (locate(catalog, options, err) != BERGY_OK ||
        open_store(catalog, options, err) != BERGY_OK ||
        settle_warehouse(catalog, options, err) != BERGY_OK) {
        bergy_catalog_close(catalog);
        return bergy_failure(err);
    }
    const char *name = options->name ? options->name : catalog->config.name;
    catalog->name = bergy_text_copy(arena, name ? name : "lakehouse");
    catalog->user = process_user(arena);
    if (!catalog->client)
        catalog->io = options->io ? options->io : bergy_storage_new(arena, catalog->config.storage);
    catalog->cache = bergy_cache_new(
        arena, catalog->io, options->cache_size ? options->cache_size : DEFAULT_CACHE_SIZE);
    *out = catalog;
    return BERGY_OK;
}

bergy_cache *bergy_catalog_cache(const bergy_catalog *catalog)
{
    return catalog->cache;
}

void bergy_catalog_close(bergy_catalog *catalog)
{
    if (!catalog)
        return;
    bergy_arena_release(&catalog->arena);
    free(catalog);
}

const char *bergy_catalog_name(const bergy_catalog *catalog)
{
    return catalog->name;
}

const char *bergy_catalog_folder(const bergy_catalog *catalog)
{
    return catalog->folder;
}

const char *bergy_catalog_warehouse(const bergy_catalog *catalog)
{
    return catalog->warehouse;
}

bergy_strings bergy_catalog_allowed_locations(const bergy_catalog *catalog)
{
    return catalog->config.allowed_locations;
}

const bergy_json *bergy_catalog_oidc_settings(const bergy_catalog *catalog)
{
    return catalog->config.oidc;
}

const bergy_json *bergy_catalog_storage_settings(const bergy_catalog *catalog)
{
    return catalog->config.storage;
}

const bergy_json *bergy_catalog_workload_settings(const bergy_catalog *catalog)
{
    return catalog->config.workloads;
}

bergy_store *bergy_catalog_store(const bergy_catalog *catalog)
{
    return catalog->store;
}

bergy_status bergy_catalog_home(const char **out, const bergy_catalog *catalog, bergy_arena *arena,
                                bergy_error *err)
{
    return catalog->store->ops->read_home(out, catalog->store, arena, err);
}

bergy_io *bergy_catalog_io(const bergy_catalog *catalog)
{
    return catalog->io;
}

bool bergy_catalog_is_rest(const bergy_catalog *catalog)
{
    return catalog->client != NULL;
}

bergy_status bergy_catalog_require_own(const bergy_catalog *catalog, const char *feature,
                                       bergy_error *err)
{
    if (!catalog->client)
        return BERGY_OK;
    return bergy_fail(err, BERGY_UNSUPPORTED, "%s needs Bergy's own catalog, not a REST catalog",
                      feature);
}
