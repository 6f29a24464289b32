/* Storage in memory, where no location names anything real. */
#ifndef BERGY_TESTS_FUZZ_MEMORY_IO_H
#define BERGY_TESTS_FUZZ_MEMORY_IO_H

#include "base/map.h"
#include "storage/io.h"

/** Threads may read at once, but not while one writes. */
typedef struct fuzz_memory_io {
    bergy_io io;
    bergy_map files; /* Of `bergy_bytes *`, which is NULL once a file is removed. */
    bool has_changed;
} fuzz_memory_io;

/** It starts with the files of `base`, which it borrows, and which may be NULL. */
fuzz_memory_io *fuzz_memory_io_new(bergy_arena *arena, const fuzz_memory_io *base);

#endif
