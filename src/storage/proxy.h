/* Storage that passes through two hooks: for confinement, mapping paths and injecting faults. */
#ifndef BERGY_STORAGE_PROXY_H
#define BERGY_STORAGE_PROXY_H

#include "storage/io.h"

typedef enum bergy_io_call {
    BERGY_IO_CALL_READ,
    BERGY_IO_CALL_STAT,
    BERGY_IO_CALL_CREATE,
    BERGY_IO_CALL_LIST,
    BERGY_IO_CALL_REMOVE,
    BERGY_IO_CALL_LOCAL_PATH,
    BERGY_IO_CALL_STAGE,
    BERGY_IO_CALL_PUBLISH,
} bergy_io_call;

/** Either hook may be NULL. They run on the caller's thread. */
typedef struct bergy_io_hooks {
    /** May refuse the call, or point `*location` at another, allocated in `scratch`. */
    bergy_status (*before)(const char **location, bergy_io_call call, bergy_arena *scratch,
                           void *context, bergy_error *err);
    /** Runs after a call that succeeded, with the caller's location, and gives its result. */
    bergy_status (*after)(const char *location, bergy_io_call call, void *context,
                          bergy_error *err);
    void *context;
} bergy_io_hooks;

/** Callers see only their own spelling of a location, also in listings. */
bergy_io *bergy_io_proxy(bergy_arena *arena, bergy_io *inner, bergy_io_hooks hooks);

#endif
