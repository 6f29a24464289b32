/*
 * What keeps an input from reaching anything outside the process. The linker puts these in place of
 * the functions that CMakeLists.txt lists:
 *
 * - No HTTP request is sent. Replies come from the input.
 * - DuckDB only parses. A statement that would run a query fails at that point.
 * - No path is looked up on the disk.
 * - Passwords are not hashed, which is slow on purpose.
 */
#ifndef BERGY_TESTS_FUZZ_SANDBOX_H
#define BERGY_TESTS_FUZZ_SANDBOX_H

#include "fuzz/fuzz.h"

/** In the error of such a statement. */
#define FUZZ_NO_ENGINE "the fuzzer runs no query"

/** A private folder, removed at exit. The first call hides the user's AWS settings and cache. */
const char *fuzz_folder(void);
/** Replace the file `name` in it, and give its path. */
const char *fuzz_write_file(bergy_arena *arena, const char *name, bergy_bytes contents);

/**
 * The replies to the next requests. Each is a line of JSON with "status" and "headers", then a line
 * with the body. They must be replaced before they are freed.
 */
void fuzz_set_replies(bergy_bytes lines);

/** Whether every token passes as signed, once its signature has been checked in vain. */
void fuzz_trust_signatures(bool trusts);

#endif
