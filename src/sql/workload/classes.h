/* The workload classes: their limits, and which of them a statement runs in. */
#ifndef BERGY_SQL_WORKLOAD_CLASSES_H
#define BERGY_SQL_WORKLOAD_CLASSES_H

#include "base/json.h"
#include "base/text.h"
#include "sql/parser.h"

/** Of running and queued queries together. Each holds a connection, and the catalog needs some. */
#define BERGY_WORKLOAD_QUERIES_MAX 800

typedef enum bergy_class_id {
    BERGY_CLASS_S,
    BERGY_CLASS_M,
    BERGY_CLASS_L,
    BERGY_CLASS_CONTROL, /* For showing and killing queries while the others are full. */
    BERGY_CLASS_COUNT,
} bergy_class_id;

typedef struct bergy_class {
    const char *name;
    bergy_strings roles; /* In lower case. */
    int32_t running_max;
    int32_t queued_max;
    int32_t memory_mb; /* The rest are for each query. */
    int32_t threads;
    int32_t time_limit_s;
    int32_t niceness;
} bergy_class;

typedef struct bergy_classes {
    bergy_class items[BERGY_CLASS_COUNT];
    bergy_class_id fallback;
} bergy_classes;

/** `settings` is "workloads" of bergy.json, or NULL. */
bergy_status bergy_classes_read(bergy_classes *out, bergy_arena *arena, const bergy_json *settings,
                                bergy_error *err);

/** The largest class that names one of the roles. */
bergy_class_id bergy_classes_choose(const bergy_classes *classes, bergy_strings roles);

/** Whether a statement does no more than read system.queries, or kill a query. */
bool bergy_class_is_control(const bergy_parser *statement);

#endif
