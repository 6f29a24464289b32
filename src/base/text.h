/* C strings, UTF-8, and suggestions for misspelt names. Case is ASCII's, whatever the locale. */
#ifndef BERGY_BASE_TEXT_H
#define BERGY_BASE_TEXT_H

#include "base/buffer.h"

typedef BERGY_VECTOR(const char *) bergy_strings;

/** NULL gives NULL. */
char *bergy_text_copy(bergy_arena *arena, const char *text);
char *bergy_text_slice(bergy_arena *arena, const void *data, size_t size)
    __attribute__((returns_nonnull));
char *bergy_text_format(bergy_arena *arena, const char *format, ...) BERGY_PRINTF(2, 3)
    __attribute__((returns_nonnull));
char *bergy_text_join(bergy_arena *arena, const char *const *parts, size_t count,
                      const char *separator);
char *bergy_text_lower(bergy_arena *arena, const char *text);

/** NULL equals only NULL. */
bool bergy_text_equal(const char *a, const char *b);
bool bergy_text_equal_folded(const char *a, const char *b);
bool bergy_text_starts_with(const char *text, const char *prefix);
bool bergy_text_ends_with(const char *text, const char *suffix);

/** True if all of `text` is a decimal integer that fits. */
bool bergy_text_to_int64(int64_t *out, const char *text);

/** The size of the well-formed code point that starts `bytes`, or 0 if there is none. */
size_t bergy_utf8_decode(uint32_t *code_point, bergy_bytes bytes);
void bergy_utf8_encode(bergy_buffer *out, uint32_t code_point);
bool bergy_utf8_is_valid(bergy_bytes bytes);

/** The candidate that `name` is most likely a misspelling of, or NULL if none is close. */
const char *bergy_text_nearest(const char *name, const char *const *candidates, size_t count);

/** Add `; did you mean "NEAREST"?` to the error, if a candidate is close. Returns its code. */
#define bergy_suggest(err, name, candidates, count) \
    (bergy_error_suggest(err, name, candidates, count), bergy_failure(err))
void bergy_error_suggest(bergy_error *err, const char *name, const char *const *candidates,
                         size_t count);

#endif
