/* What the public handles share: a counted lifetime, and the checks of their arguments. */
#ifndef BERGY_CATALOG_API_HANDLE_H
#define BERGY_CATALOG_API_HANDLE_H

#include <stdatomic.h>

#include "base/text.h"
#include "bergy/bergy.h"

/** The first member of every public handle. */
typedef struct bergy_handle {
    bergy_arena arena; /* Which holds the handle too. */
    atomic_size_t references;
} bergy_handle;

/** A zeroed handle of `size` bytes, with one reference. */
void *bergy_handle_new(size_t size) __attribute__((returns_nonnull));
/** Drop a reference. The last one releases the arena. Takes NULL. */
void bergy_handle_release(void *handle);
/** Keep `handle` alive as long as `arena`. */
void bergy_handle_keep(bergy_arena *arena, void *handle);

/** Return BERGY_INVALID from the enclosing function, which has `err`, if `argument` is NULL. */
#define BERGY_REQUIRE(argument)                                                              \
    do {                                                                                     \
        if (!(argument))                                                                     \
            return bergy_fail(err, BERGY_INVALID, "the argument \"%s\" is NULL", #argument); \
    } while (0)

/** The strings before the NULL that ends `list`, which may itself be NULL. */
size_t bergy_list_count(const char *const *list);

/** Set `values[i]` to the value of `keys[i]`, or NULL. Any other key in `options` is an error. */
bergy_status bergy_options_read(const char **values, const char *const *keys, size_t count,
                                const char *const *options, bergy_error *err);

#endif
