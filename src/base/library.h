/* Shared libraries that are loaded on first use. cmake/Lazy.cmake describes each one. */
#ifndef BERGY_BASE_LIBRARY_H
#define BERGY_BASE_LIBRARY_H

#include <stdatomic.h>
#include <stddef.h>

#include "base/error.h"

typedef struct bergy_library {
    const char *file;
    size_t count;
    const char *const *names;
    void **functions; /* One for each name. NULL if this version lacks it. */
    atomic_bool is_loaded;
} bergy_library;

/** Load it for good, from any thread. Call this before its functions, since they cannot fail. */
bergy_status bergy_library_load(bergy_library *library, bergy_error *err);

/** Load it if need be. If it or the function is missing, print the cause and abort. */
void *bergy_library_require(bergy_library *library, size_t index);

/** As bergy_library_require(). Safe in a signal handler once the library is loaded. */
static inline void *bergy_library_function(bergy_library *library, size_t index)
{
    if (atomic_load(&library->is_loaded) && library->functions[index])
        return library->functions[index];
    return bergy_library_require(library, index);
}

#endif
