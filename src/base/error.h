/* Raising errors, and adding context as they travel up. */
#ifndef BERGY_BASE_ERROR_H
#define BERGY_BASE_ERROR_H

#include <assert.h>

#include "bergy/error.h"

#define BERGY_PRINTF(format_index, first_index) \
    __attribute__((format(printf, format_index, first_index)))

/** State a fact, in lower case and quoting names. Evaluates to `code`. */
#define bergy_fail(err, code, ...) (bergy_error_set(err, code, __VA_ARGS__), bergy_failure(err))

/** Put what the caller was doing before the message. Evaluates to the error's code. */
#define bergy_wrap(err, ...) (bergy_error_prefix(err, __VA_ARGS__), bergy_failure(err))

/** Return from the enclosing function if `call` fails. */
#define BERGY_TRY(call)              \
    do {                             \
        bergy_status tried = (call); \
        if (tried != BERGY_OK)       \
            return tried;            \
    } while (0)

/** The arguments may point into `err->message`. */
void bergy_error_set(bergy_error *err, bergy_status code, const char *format, ...)
    BERGY_PRINTF(3, 4);
void bergy_error_prefix(bergy_error *err, const char *format, ...) BERGY_PRINTF(2, 3);

/* Inline, so that static analysis sees that a failure is never BERGY_OK. */
static inline bergy_status bergy_failure(const bergy_error *err)
{
    assert(err->code != BERGY_OK);
    return err->code;
}

#endif
