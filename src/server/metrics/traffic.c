#include "server/metrics/traffic.h"

#include <assert.h>
#include <inttypes.h>

#include "base/counter.h"
#include "base/text.h"
#include "server/metrics/exposition.h"

enum {
    STATUS_END = 600,
    US_PER_S = 1000000,
};

static const char *const APIS[BERGY_TRAFFIC_COUNT] = {
    [BERGY_TRAFFIC_OTHER] = "other",
    [BERGY_TRAFFIC_CONSOLE] = "console",
    [BERGY_TRAFFIC_HEALTH] = "health",
    [BERGY_TRAFFIC_ICEBERG] = "iceberg",
    [BERGY_TRAFFIC_METRICS] = "metrics",
    [BERGY_TRAFFIC_NESSIE] = "nessie",
    [BERGY_TRAFFIC_OAUTH] = "oauth",
    [BERGY_TRAFFIC_SQL] = "sql",
    [BERGY_TRAFFIC_TRINO_RULES] = "trino_rules",
};

static const struct {
    int64_t limit_us;
    const char *label;
} BUCKETS[] = {
    {500, "0.0005"},  {1000, "0.001"},  {2500, "0.0025"}, {5000, "0.005"},     {10000, "0.01"},
    {25000, "0.025"}, {50000, "0.05"},  {100000, "0.1"},  {250000, "0.25"},    {500000, "0.5"},
    {1000000, "1"},   {2500000, "2.5"}, {10000000, "10"}, {INT64_MAX, "+Inf"},
};

static struct {
    bergy_counter by_status[STATUS_END];
    bergy_counter by_bucket[BERGY_COUNT(BUCKETS)]; /* A request is in one only. */
    bergy_counter duration_us;
} tallies[BERGY_TRAFFIC_COUNT];

void bergy_traffic_count(bergy_traffic traffic, int status, int64_t duration_us)
{
    assert(status >= 0 && status < STATUS_END);
    size_t bucket = 0;
    while (duration_us > BUCKETS[bucket].limit_us)
        bucket++;
    bergy_counter_add(&tallies[traffic].by_status[status], 1);
    bergy_counter_add(&tallies[traffic].by_bucket[bucket], 1);
    bergy_counter_add(&tallies[traffic].duration_us, (uint64_t)duration_us);
}

static void print_statuses(bergy_metric metric, size_t traffic)
{
    for (int status = 0; status < STATUS_END; status++) {
        uint64_t count = bergy_counter_read(&tallies[traffic].by_status[status]);
        if (count == 0)
            continue;
        const char *code = bergy_text_format(metric.out->arena, "%d", status);
        bergy_metric_sample(metric, BERGY_LABELS("api", APIS[traffic], "status", code), count);
    }
}

/* The count is the sum of the buckets as they were read, so it agrees with them under load. */
static void print_durations(bergy_metric metric, size_t traffic)
{
    const char *api = APIS[traffic];
    uint64_t count = 0;
    for (size_t i = 0; i < BERGY_COUNT(BUCKETS); i++) {
        count += bergy_counter_read(&tallies[traffic].by_bucket[i]);
        bergy_metric_series(metric, "_bucket", BERGY_LABELS("api", api, "le", BUCKETS[i].label));
        bergy_buffer_printf(metric.out, "%" PRIu64 "\n", count);
    }
    uint64_t sum_us = bergy_counter_read(&tallies[traffic].duration_us);
    bergy_metric_series(metric, "_sum", BERGY_LABELS("api", api));
    bergy_buffer_printf(metric.out, "%" PRIu64 ".%06" PRIu64 "\n", sum_us / US_PER_S,
                        sum_us % US_PER_S);
    bergy_metric_series(metric, "_count", BERGY_LABELS("api", api));
    bergy_buffer_printf(metric.out, "%" PRIu64 "\n", count);
}

void bergy_traffic_print(bergy_buffer *out)
{
    bergy_metric metric =
        bergy_metric_begin(out, "bergy_requests_total", "counter", "HTTP requests answered.");
    for (size_t traffic = 0; traffic < BERGY_TRAFFIC_COUNT; traffic++)
        print_statuses(metric, traffic);
    metric = bergy_metric_begin(out, "bergy_request_duration_seconds", "histogram",
                                "Time from a request's first line until its answer was ready.");
    for (size_t traffic = 0; traffic < BERGY_TRAFFIC_COUNT; traffic++)
        print_durations(metric, traffic);
}
