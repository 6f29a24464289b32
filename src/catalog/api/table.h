/* What a lake's and a table's public handles hold. */
#ifndef BERGY_CATALOG_API_TABLE_H
#define BERGY_CATALOG_API_TABLE_H

#include <pthread.h>

#include "catalog/api/handle.h"
#include "catalog/catalog.h"
#include "format/metadata.h"

struct bergy_lake {
    bergy_handle handle;
    bergy_catalog *catalog;
};

struct bergy_table {
    bergy_handle handle;
    bergy_lake *lake; /* NULL if it was opened by location. */
    bergy_name name;  /* Exact. */
    bergy_io *io;
    const bergy_metadata *metadata;

    /* Text is made when it is first asked for. The lock guards it, and the handle's arena. */
    pthread_mutex_t lock;
    const char *metadata_json;
    const char *schema_json;
    const char **snapshot_jsons;
};

#endif
