/* A transaction's steps as requests to a REST catalog. */
#ifndef BERGY_CATALOG_CLIENT_REQUESTS_H
#define BERGY_CATALOG_CLIENT_REQUESTS_H

#include "catalog/client/client.h"
#include "catalog/internal.h"

typedef BERGY_VECTOR(bergy_client_request) bergy_client_requests;

/** All that a transaction does to one table. */
typedef struct bergy_table_commit {
    bergy_name name;
    const bergy_metadata *base; /* NULL for a new table. */
    const bergy_metadata *next;
    bergy_json *updates;
} bergy_table_commit;

typedef struct bergy_client_commit {
    bergy_client_requests requests; /* Several only to drop a namespace with all that is in it. */
    BERGY_VECTOR(bergy_table_commit) tables;
} bergy_client_commit;

/** BERGY_UNSUPPORTED for steps that the REST API cannot make at once. */
bergy_status bergy_client_state_commit(bergy_client_commit *out, bergy_txn *txn, bergy_error *err);

/** `properties` may be NULL. */
bergy_client_request bergy_client_state_namespace(bergy_arena *arena, bergy_name name,
                                                  const bergy_json *properties);

#endif
