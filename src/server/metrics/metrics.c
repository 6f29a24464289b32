/* GET /metrics */
#include "catalog/meter.h"
#include "server/metrics/exposition.h"
#include "server/request.h"
#include "server/scheduler.h"
#include "server/server.h"
#include "sql/schedule/run.h"
#include "sql/workload/workload.h"
#include "storage/meter.h"

static const char *const CALLS[BERGY_IO_CALL_COUNT] = {
    [BERGY_IO_CALL_READ] = "read",     [BERGY_IO_CALL_STAT] = "stat",
    [BERGY_IO_CALL_WRITE] = "write",   [BERGY_IO_CALL_LIST] = "list",
    [BERGY_IO_CALL_REMOVE] = "remove",
};

static bergy_metric begin_counter(bergy_buffer *out, const char *name, const char *help)
{
    return bergy_metric_begin(out, name, "counter", help);
}

static void print_count(bergy_metric metric, const char *const *labels, bergy_counter *counter)
{
    bergy_metric_sample(metric, labels, bergy_counter_read(counter));
}

static void print_build(bergy_buffer *out)
{
    bergy_metric metric = bergy_metric_begin(out, "bergy_build_info", "gauge", "Always 1.");
    bergy_metric_sample(metric, BERGY_LABELS("version", BERGY_VERSION), 1);
}

static void print_commits(bergy_buffer *out)
{
    print_count(begin_counter(out, "bergy_commits_total", "Catalog commits made."), NULL,
                &bergy_commits_made);
    print_count(begin_counter(out, "bergy_commit_conflicts_total",
                              "Changes that another commit made fail or run again."),
                NULL, &bergy_commit_conflicts);
}

/* Each of these two prints the member of every backend's meter that is at `offset`. */
static void print_by_backend(bergy_metric metric, size_t offset)
{
    for (size_t i = 0; i < BERGY_COUNT(bergy_io_meters); i++) {
        bergy_io_meter *meter = &bergy_io_meters[i];
        print_count(metric, BERGY_LABELS("backend", meter->backend),
                    (bergy_counter *)((char *)meter + offset));
    }
}

static void print_by_call(bergy_metric metric, size_t offset)
{
    for (size_t i = 0; i < BERGY_COUNT(bergy_io_meters); i++) {
        bergy_io_meter *meter = &bergy_io_meters[i];
        bergy_counter *counters = (bergy_counter *)((char *)meter + offset);
        for (size_t call = 0; call < BERGY_IO_CALL_COUNT; call++)
            print_count(metric, BERGY_LABELS("backend", meter->backend, "call", CALLS[call]),
                        &counters[call]);
    }
}

static void print_storage(bergy_buffer *out)
{
    print_by_call(begin_counter(out, "bergy_storage_calls_total", "Calls to storage."),
                  offsetof(bergy_io_meter, calls));
    print_by_call(begin_counter(out, "bergy_storage_errors_total", "Calls that failed for good."),
                  offsetof(bergy_io_meter, errors));
    print_by_backend(begin_counter(out, "bergy_storage_retries_total", "Requests sent again."),
                     offsetof(bergy_io_meter, retries));
    print_by_backend(begin_counter(out, "bergy_storage_read_bytes_total", "Bytes read."),
                     offsetof(bergy_io_meter, read_bytes));
    print_by_backend(begin_counter(out, "bergy_storage_written_bytes_total", "Bytes written."),
                     offsetof(bergy_io_meter, written_bytes));
}

static void print_caches(bergy_buffer *out)
{
    bergy_metric hits = begin_counter(out, "bergy_cache_hits_total", "Reads from a cache.");
    print_count(hits, BERGY_LABELS("cache", "metadata"), &bergy_metadata_cache_lookups.hits);
    print_count(hits, BERGY_LABELS("cache", "read"), &bergy_read_cache_lookups.hits);
    bergy_metric misses = begin_counter(out, "bergy_cache_misses_total", "Reads past a cache.");
    print_count(misses, BERGY_LABELS("cache", "metadata"), &bergy_metadata_cache_lookups.misses);
    print_count(misses, BERGY_LABELS("cache", "read"), &bergy_read_cache_lookups.misses);
}

static void print_maintenance(bergy_buffer *out)
{
    bergy_run_counts *runs = &bergy_scheduler_runs;
    bergy_metric metric =
        begin_counter(out, "bergy_maintenance_runs_total", "Runs of schedules that have ended.");
    print_count(metric, BERGY_LABELS("status", BERGY_RUN_SUCCEEDED), &runs->succeeded);
    print_count(metric, BERGY_LABELS("status", BERGY_RUN_FAILED), &runs->failed);
    print_count(metric, BERGY_LABELS("status", BERGY_RUN_INTERRUPTED), &runs->interrupted);
}

static void print_queries(bergy_buffer *out, bergy_workload *workload)
{
    bergy_class_loads loads = bergy_workload_loads(out->arena, workload);
    bergy_metric metric =
        bergy_metric_begin(out, "bergy_queries_running", "gauge", "Statements that hold a turn.");
    for (size_t i = 0; i < loads.count; i++)
        bergy_metric_sample(metric, BERGY_LABELS("class", loads.items[i].class_name),
                            loads.items[i].running);
    metric = bergy_metric_begin(out, "bergy_queries_queued", "gauge",
                                "Statements that wait for a turn.");
    for (size_t i = 0; i < loads.count; i++)
        bergy_metric_sample(metric, BERGY_LABELS("class", loads.items[i].class_name),
                            loads.items[i].queued);
}

static void handle_metrics(bergy_response *response, bergy_request *request, void *state)
{
    (void)state;
    if (!bergy_request_require_get(response, request))
        return;
    bergy_buffer *out = &response->body;
    response->content_type = BERGY_EXPOSITION_TYPE;
    print_build(out);
    bergy_traffic_print(out);
    print_commits(out);
    print_storage(out);
    print_caches(out);
    print_maintenance(out);
    print_queries(out, request->service->workload);
}

const bergy_api bergy_api_metrics = {.handle = handle_metrics};
