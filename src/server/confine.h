/* Keeping clients within the warehouse and the locations that the configuration allows. */
#ifndef BERGY_SERVER_CONFINE_H
#define BERGY_SERVER_CONFINE_H

#include "format/metadata.h"
#include "server/http.h"

/** BERGY_DENIED unless the location is absolute and, with links followed, in an allowed folder. */
bergy_status bergy_confine_location(const bergy_service *service, const char *location,
                                    bergy_error *err);

/** The catalog's storage, which refuses every other location. Threads may share it. */
bergy_io *bergy_confine_io(bergy_arena *arena, const bergy_service *service);

/** Check where a table or view with that location and those properties writes. */
bergy_status bergy_confine_writes(const bergy_service *service, const char *location,
                                  const bergy_json *properties, bergy_error *err);

/**
 * The same for a table, and check every path that it has gained since `base`, which may be NULL.
 * That reads the new manifests: BERGY_INVALID if one is missing or damaged.
 */
bergy_status bergy_confine_table(const bergy_service *service, const bergy_metadata *table,
                                 const bergy_metadata *base, bergy_error *err);

#endif
