/* Making a catalog one that is reached over REST. */
#ifndef BERGY_CATALOG_CLIENT_OPEN_H
#define BERGY_CATALOG_CLIENT_OPEN_H

#include "catalog/catalog.h"

/** Set its client, storage and store. Its configuration is read. `warehouse` may be NULL. */
bergy_status bergy_catalog_connect(bergy_catalog *catalog, const char *url, const char *warehouse,
                                   bergy_error *err);

#endif
