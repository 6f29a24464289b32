/* The requests that this process has answered, by API. */
#ifndef BERGY_SERVER_METRICS_TRAFFIC_H
#define BERGY_SERVER_METRICS_TRAFFIC_H

#include "base/buffer.h"

typedef enum bergy_traffic {
    BERGY_TRAFFIC_OTHER,
    BERGY_TRAFFIC_CONSOLE,
    BERGY_TRAFFIC_HEALTH,
    BERGY_TRAFFIC_ICEBERG,
    BERGY_TRAFFIC_METRICS,
    BERGY_TRAFFIC_NESSIE,
    BERGY_TRAFFIC_OAUTH,
    BERGY_TRAFFIC_SQL,
    BERGY_TRAFFIC_TRINO_RULES,
    BERGY_TRAFFIC_COUNT,
} bergy_traffic;

/** `status` is HTTP's. Thread-safe. */
void bergy_traffic_count(bergy_traffic traffic, int status, int64_t duration_us);

/** As Prometheus metrics. */
void bergy_traffic_print(bergy_buffer *out);

#endif
