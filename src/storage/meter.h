/* What this process has asked of storage since it started. */
#ifndef BERGY_STORAGE_METER_H
#define BERGY_STORAGE_METER_H

#include "base/counter.h"
#include "storage/io.h"
#include "storage/location.h"

typedef enum bergy_io_call {
    BERGY_IO_CALL_READ,
    BERGY_IO_CALL_STAT,
    BERGY_IO_CALL_WRITE,
    BERGY_IO_CALL_LIST,
    BERGY_IO_CALL_REMOVE,
    BERGY_IO_CALL_COUNT,
} bergy_io_call;

typedef struct bergy_io_meter {
    const char *backend;
    bergy_counter calls[BERGY_IO_CALL_COUNT];
    bergy_counter errors[BERGY_IO_CALL_COUNT];
    bergy_counter retries; /* The backend counts these itself. */
    bergy_counter read_bytes;
    bergy_counter written_bytes;
} bergy_io_meter;

/** By scheme. */
extern bergy_io_meter bergy_io_meters[BERGY_SCHEME_HDFS + 1];

/** In the cache of remote files. Its readers count, since they know what they needed. */
extern bergy_lookups bergy_read_cache_lookups;

/** `inner`, with its calls counted. */
bergy_io *bergy_io_metered(bergy_arena *arena, bergy_io *inner, bergy_io_meter *meter);

#endif
