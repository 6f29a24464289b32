/* A catalog: names to tables, with history. Threads may share one. Use it through catalog/txn.h. */
#ifndef BERGY_CATALOG_CATALOG_H
#define BERGY_CATALOG_CATALOG_H

#include "base/json.h"
#include "base/text.h"
#include "catalog/name.h"
#include "storage/io.h"

typedef struct bergy_catalog bergy_catalog;

/** Strings are copied. Only `lake` is required. Its bergy.json may change the defaults. */
typedef struct bergy_catalog_options {
    const char *lake;          /* A folder, which the first write creates. */
    const char *name;          /* Default: "lakehouse". */
    const char *warehouse;     /* Where new tables go. Default: `warehouse` in the lake. */
    size_t cache_size;         /* Bytes of memory for cached metadata. Default: 9 MiB. */
    bergy_io *io;              /* Borrowed. Default: every backend. */
    struct bergy_store *store; /* Borrowed. Default: SQLite, in the lake. */
    const char *url;           /* Of a catalog that is not in the lake's folder. */
    bool remembers_warehouse;  /* The first commit makes `warehouse` the default. */
} bergy_catalog_options;

/** Creates nothing: a lake that does not exist yet reads as empty. */
bergy_status bergy_catalog_open(bergy_catalog **out, const bergy_catalog_options *options,
                                bergy_error *err);
/** Free its transactions first. NULL is ignored. */
void bergy_catalog_close(bergy_catalog *catalog);

const char *bergy_catalog_name(const bergy_catalog *catalog);
/** The lake's absolute path. It may not exist. */
const char *bergy_catalog_folder(const bergy_catalog *catalog);
const char *bergy_catalog_warehouse(const bergy_catalog *catalog);
/** Where remote clients may keep tables, beside the warehouse. */
bergy_strings bergy_catalog_allowed_locations(const bergy_catalog *catalog);
/** NULL if there are none. They may hold secrets. */
const bergy_json *bergy_catalog_storage_settings(const bergy_catalog *catalog);
const bergy_json *bergy_catalog_workload_settings(const bergy_catalog *catalog);
/** NULL if there are none. */
const bergy_json *bergy_catalog_oidc_settings(const bergy_catalog *catalog);
/** For catalog/store/item.h and backup.h. */
struct bergy_store *bergy_catalog_store(const bergy_catalog *catalog);
bergy_io *bergy_catalog_io(const bergy_catalog *catalog);

/** Whether it is reached over Iceberg's REST API, and so has no store, commits or refs of ours. */
bool bergy_catalog_is_rest(const bergy_catalog *catalog);
/** BERGY_UNSUPPORTED if it is, naming `feature`, such as "CREATE BRANCH". */
bergy_status bergy_catalog_require_own(const bergy_catalog *catalog, const char *feature,
                                       bergy_error *err);

#endif
