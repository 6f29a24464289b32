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

/** Whether a table or view writes to the folders that it wrote to before. */
bool bergy_confine_is_same_place(const char *location, const bergy_json *properties,
                                 const char *old_location, const bergy_json *old_properties);

/** Whether the location is in the table's own, or in a folder that its properties name. */
bool bergy_confine_is_own(const bergy_metadata *table, const char *location);

/**
 * The same for a table, and check every path that it has gained since `base`, which may be NULL.
 * That reads the new manifests: BERGY_INVALID if one is missing or damaged. Only an administrator
 * may bring in a file that is neither in the table's folders nor one that `base` has.
 */
bergy_status bergy_confine_table(const bergy_service *service, const bergy_access *access,
                                 const bergy_metadata *table, const bergy_metadata *base,
                                 bergy_error *err);

/** A stored file's fault is the client's, if the client named the file. Returns the new code. */
bergy_status bergy_blame_client(bergy_error *err);

#endif
