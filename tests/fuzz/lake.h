/* A small lake for the targets that need a catalog, and requests to its APIs without a server. */
#ifndef BERGY_TESTS_FUZZ_LAKE_H
#define BERGY_TESTS_FUZZ_LAKE_H

#include "fuzz/fuzz.h"
#include "server/http.h"

/** The lake as lake.c first made it, whatever the last input did. Valid until the next call. */
bergy_catalog *fuzz_lake(void);

/**
 * Run the statements as a confined administrator, and give the first error. It is no error that a
 * statement gets as far as running a query.
 */
bergy_status fuzz_execute(bergy_catalog *catalog, const char *sql, bergy_error *err);

/**
 * Take a request off `*rest`, and hand it to its API, if `apis` lists that before its NULL.
 * A request is two lines: the method, the target and perhaps one header; and the body.
 * An HTTP status from 400 up is an error.
 */
bergy_status fuzz_request(bergy_arena *arena, const bergy_service *service,
                          const bergy_api *const *apis, bergy_bytes *rest, bergy_error *err);

/** `text` with `value` in place of each `word`. */
bergy_bytes fuzz_replace(bergy_arena *arena, bergy_bytes text, const char *word, const char *value);

#endif
