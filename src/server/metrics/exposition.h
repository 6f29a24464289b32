/* Prometheus's text format, version 0.0.4. */
#ifndef BERGY_SERVER_METRICS_EXPOSITION_H
#define BERGY_SERVER_METRICS_EXPOSITION_H

#include "base/buffer.h"

#define BERGY_EXPOSITION_TYPE "text/plain; version=0.0.4; charset=utf-8"

/** Names and values by turns. */
#define BERGY_LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct bergy_metric {
    bergy_buffer *out;
    const char *name;
} bergy_metric;

/** All its samples must follow before the next one begins. `help` is one plain line. */
bergy_metric bergy_metric_begin(bergy_buffer *out, const char *name, const char *type,
                                const char *help);

/** `labels` is from BERGY_LABELS(), or NULL. */
void bergy_metric_sample(bergy_metric metric, const char *const *labels, uint64_t value);

/** A sample of a histogram, whose name ends in `suffix`. Its value and line break are yours. */
void bergy_metric_series(bergy_metric metric, const char *suffix, const char *const *labels);

#endif
