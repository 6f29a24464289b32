/* Checking the content that a client puts. It wrote the metadata file itself. */
#ifndef BERGY_SERVER_NESSIE_PUT_H
#define BERGY_SERVER_NESSIE_PUT_H

#include "server/nessie/call.h"

typedef struct bergy_nessie_put {
    bergy_object object; /* Its id is NULL if it is new. */
    const bergy_json *content;
    const struct bergy_view *view; /* Of a view, once it is checked. */
} bergy_nessie_put;

/** Reads no file. */
bergy_status bergy_nessie_put_read(bergy_nessie_put *out, bergy_name key, const bergy_json *content,
                                   bergy_arena *arena, bergy_error *err);

/**
 * Check that its file is sound, agrees with the content, and names only allowed locations; and that
 * it continues `old`, which is an object of the same kind in `txn`, or NULL.
 */
bergy_status bergy_nessie_put_check(bergy_nessie_put *put, bergy_nessie_call *call, bergy_txn *txn,
                                    const bergy_object *old, bergy_error *err);

#endif
