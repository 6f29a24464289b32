/* bergy serve */
#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "catalog/store/store.h"
#include "catalog/txn.h"
#include "cli/lake.h"
#include "cli/output.h"
#include "server/identity/authenticator.h"
#include "server/scheduler.h"
#include "server/server.h"
#include "sql/workload/workload.h"

#define DEFAULT_ADDRESS "127.0.0.1:8181"
#define DRAIN_S_MAX 86400

static void log_line(const char *line)
{
    bergy_output_status("%s", line);
}

static bergy_status read_pem(const char **out, bergy_call *call, const char *option,
                             bergy_error *err)
{
    const char *path = bergy_call_value(call, option);
    bergy_bytes text = {0};
    if (path && bergy_io_read(&text, bergy_io_local(), call->arena, path, err) != BERGY_OK)
        return bergy_wrap(err, "option --%s", option);
    *out = (const char *)text.data;
    return BERGY_OK;
}

static bergy_status read_options(bergy_server_options *out, bergy_call *call, bergy_error *err)
{
    const char *address = bergy_call_value(call, "listen");
    if (bergy_address_parse(&out->address, address ? address : DEFAULT_ADDRESS, err) != BERGY_OK)
        return bergy_call_fail(call, err, "option --listen: %s", err->message);
    if (bergy_call_has(call, "tls-cert") != bergy_call_has(call, "tls-key"))
        return bergy_call_fail(call, err, "options --tls-cert and --tls-key go together");
    out->allows_plain_http = bergy_call_has(call, "plain-http");
    out->has_public_metrics = bergy_call_has(call, "public-metrics");
    BERGY_TRY(read_pem(&out->certificate, call, "tls-cert", err));
    return read_pem(&out->key, call, "tls-key", err);
}

static bergy_status read_drain(int64_t *out, bergy_call *call, bergy_error *err)
{
    const char *text = bergy_call_value(call, "drain");
    *out = 0;
    if (text && (!bergy_text_to_int64(out, text) || *out < 0 || *out > DRAIN_S_MAX))
        return bergy_call_fail(call, err, "option --drain takes 0 to %d seconds", DRAIN_S_MAX);
    return BERGY_OK;
}

/* A lake that cannot be read should fail the start, not every request. */
static bergy_status open_service(bergy_service *out, bergy_call *call, bergy_error *err)
{
    bergy_txn *txn;
    BERGY_TRY(bergy_call_catalog(&out->catalog, call, err));
    BERGY_TRY(bergy_catalog_require_own(out->catalog, "bergy serve", err));
    out->allowed_locations = bergy_catalog_allowed_locations(out->catalog);
    BERGY_TRY(bergy_txn_begin(&txn, out->catalog, NULL, err));
    bergy_txn_free(txn);
    return bergy_authenticator_open(&out->authenticator, call->arena, out->catalog, err);
}

/* The usual soft limit, 1024, would leave a full server no files for its commits. */
static void raise_file_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/*
 * Each connection has a thread, and glibc would spread them over eight heaps a core, each of which
 * keeps its own free memory. Two a core are enough that threads seldom wait for one.
 */
static void limit_heaps(void)
{
    mallopt(M_ARENA_MAX, 2 * (int)sysconf(_SC_NPROCESSORS_ONLN));
}

static void print_settings(const bergy_catalog *catalog, const char *url)
{
    const char *name = bergy_catalog_name(catalog);
    bergy_output_status("# Spark: spark-defaults.conf");
    bergy_output_status("spark.sql.extensions="
                        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions");
    bergy_output_status("spark.sql.catalog.%s=org.apache.iceberg.spark.SparkCatalog", name);
    bergy_output_status("spark.sql.catalog.%s.type=rest", name);
    bergy_output_status("spark.sql.catalog.%s.uri=%s", name, url);
    bergy_output_status("%s", "");
    bergy_output_status("# Trino: etc/catalog/%s.properties", name);
    bergy_output_status("connector.name=iceberg");
    bergy_output_status("iceberg.catalog.type=rest");
    bergy_output_status("iceberg.rest-catalog.uri=%s", url);
    bergy_output_status("%s", "");
    bergy_output_status("# PyIceberg");
    bergy_output_status("catalog = pyiceberg.catalog.load_catalog(\"%s\", uri=\"%s\")", name, url);
    bergy_output_status("%s", "");
    bergy_output_status("serving \"%s\"; listening on %s", bergy_catalog_folder(catalog), url);
}

static const char *name_process(bergy_arena *arena)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    return bergy_text_format(arena, "%s:%d", host, (int)getpid());
}

static bergy_status run_serve(bergy_call *call, bergy_error *err)
{
    bergy_server_options options = {.routes = bergy_routes, .log = log_line};
    bergy_server *server;
    bergy_scheduler *scheduler;
    sigset_t signals;
    int received;
    int64_t drain_s;

    if (bergy_call_has(call, "ref"))
        return bergy_call_fail(call, err, "serve takes no --ref: it serves each at /iceberg/REF");
    limit_heaps();
    bergy_store_sqlite_stop_counting();
    BERGY_TRY(read_options(&options, call, err));
    BERGY_TRY(read_drain(&drain_s, call, err));
    BERGY_TRY(open_service(&options.service, call, err));
    raise_file_limit();
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    BERGY_TRY(bergy_workload_open(&options.service.workload, call->arena,
                                  bergy_catalog_workload_settings(options.service.catalog), err));
    BERGY_TRY(bergy_server_start(&server, &options, err));
    print_settings(options.service.catalog, bergy_server_url(server));
    if (bergy_scheduler_start(&scheduler, options.service.catalog, name_process(call->arena),
                              log_line, err) != BERGY_OK) {
        bergy_server_stop(server);
        return bergy_failure(err);
    }

    sigwait(&signals, &received);
    /* A second signal ends the process at once. */
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    bergy_output_status("stopping");
    bergy_scheduler_stop(scheduler);
    if (drain_s > 0)
        bergy_server_drain(server, drain_s);
    bergy_server_stop(server);
    return BERGY_OK;
}

static const bergy_option OPTIONS[] = {
    {"listen", "HOST:PORT", "default: " DEFAULT_ADDRESS "; port 0 picks a free one"},
    {"tls-cert", "FILE", "serve HTTPS with this PEM certificate chain"},
    {"tls-key", "FILE", "its PEM private key"},
    {"plain-http", NULL, "listen beyond loopback without TLS, as behind a proxy that has it"},
    {"public-metrics", NULL, "let anyone read /metrics, without a login"},
    {"drain", "SECONDS", "when stopped, give open SQL queries and transactions this long to end"},
    {NULL},
};

const bergy_command bergy_command_serve = {
    .name = "serve",
    .summary = "serve the lake to other engines, as an Iceberg REST catalog",
    .options = OPTIONS,
    .run = run_serve,
};
