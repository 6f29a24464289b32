/* Talking to PostgreSQL through libpq. These are the driver's functions of the same names. */
#ifndef BERGY_CATALOG_STORE_PQ_H
#define BERGY_CATALOG_STORE_PQ_H

#include "catalog/store/driver.h"

/** Check the URL, and make a name for its database that holds no secret. */
bergy_status bergy_pq_label(const char **out, bergy_arena *arena, const char *url,
                            bergy_error *err);

/** `label` must outlive the connection. */
bergy_status bergy_pq_connect(bergy_db_connection **out, const char *url, const char *label,
                              bergy_error *err);
/** A query with a semicolon is a script, whose rows are dropped. */
bergy_status bergy_pq_run(bergy_db_connection *connection, bergy_db_query query,
                          bergy_db_visitor visit, void *context, bergy_error *err);
bool bergy_pq_is_lost(const bergy_db_connection *connection);
void bergy_pq_disconnect(bergy_db_connection *connection);

#endif
