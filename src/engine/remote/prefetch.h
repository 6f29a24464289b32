/*
 * Fetching a scan's pieces in order, ahead of their readers. It runs as many pieces ahead as have
 * been read, up to a bound, so a query that stops early has fetched little.
 */
#ifndef BERGY_ENGINE_REMOTE_PREFETCH_H
#define BERGY_ENGINE_REMOTE_PREFETCH_H

#include "engine/remote/file.h"

typedef struct bergy_prefetch bergy_prefetch;

/** A piece that can be read. */
typedef struct bergy_fetched {
    size_t task; /* An index into the scan's. */
    size_t piece;
    const bergy_remote_file *file; /* NULL after the last piece. */
    const char *path;
} bergy_fetched;

/** It lives in `arena`, which it uses no further, and borrows the other arguments. */
bergy_prefetch *bergy_prefetch_new(bergy_arena *arena, const bergy_file_request *request,
                                   const bergy_name_mapping *mapping, const bergy_task_list *tasks);

/** Wait for the next piece. Errors name the file. Thread-safe, as is finishing. */
bergy_status bergy_prefetch_take(bergy_fetched *out, bergy_prefetch *self, bergy_error *err);
/** Say that a piece has been read. */
void bergy_prefetch_finish(bergy_prefetch *self, const bergy_fetched *fetched);

/** End its threads, and give up every piece. It then borrows nothing. It may be called again. */
void bergy_prefetch_stop(bergy_prefetch *self);

#endif
