/* expire_snapshots and remove_orphan_files, with Spark's arguments or with Trino's. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/system.h"
#include "catalog/collect/collect.h"
#include "sql/procedures/procedure.h"
#include "storage/location.h"

#define ORPHAN_AGE_MS_DEFAULT (3 * BERGY_DAY_MS)

enum {
    TABLE,
    OLDER_THAN,
    RETAIN_LAST,
    EXPIRY_CONCURRENCY,
    EXPIRY_STREAM_RESULTS,
    SNAPSHOT_IDS,
    CLEAN_EXPIRED_METADATA,
    EXPIRY_DRY_RUN,
};

enum {
    LOCATION = 2,
    ORPHANS_DRY_RUN,
    ORPHANS_CONCURRENCY,
    FILE_LIST_VIEW,
    EQUAL_SCHEMES,
    EQUAL_AUTHORITIES,
    PREFIX_MISMATCH_MODE,
};

enum {
    THRESHOLD = 1,
    TRINO_RETAIN_LAST,
};

static bergy_status show_progress(double done, void *context, bergy_error *err)
{
    bergy_statement_set_progress(context, done, 0);
    return bergy_statement_check_cancelled(context, err);
}

static bergy_status start(bergy_collect_options *out, const bergy_invocation *call, bool is_dry_run,
                          bergy_error *err)
{
    bergy_statement *statement = call->statement;
    *out = (bergy_collect_options){
        .is_dry_run = is_dry_run, .progress = show_progress, .context = statement};
    if (bergy_session_in_transaction(statement->session))
        return bergy_fail(err, BERGY_INVALID,
                          "files cannot be deleted in a transaction, which may be rolled back");
    return bergy_collect_check_enabled(statement->catalog, call->arguments[TABLE].metadata, err);
}

static void report(const bergy_invocation *call, const char *first, const bergy_collection *result,
                   bool is_dry_run)
{
    bergy_file_tally before = result->before;
    bergy_file_tally deleted = result->deleted;
    bergy_buffer text = {.arena = call->statement->arena};
    bergy_buffer_printf(&text,
                        "%s%s%" PRId64 " files deleted: %" PRId64 " files of %" PRId64
                        " bytes before, %" PRId64 " of %" PRId64 " after",
                        is_dry_run ? "dry run: " : "", first, deleted.files, before.files,
                        before.bytes, before.files - deleted.files, before.bytes - deleted.bytes);
    if (result->spared.files > 0)
        bergy_buffer_printf(&text, "; %" PRId64 " more are too young", result->spared.files);
    if (before.files == 0)
        bergy_buffer_print(&text, "; the table has no files in a location that this lake created");
    bergy_statement_report(call->statement, "%s", bergy_buffer_text(&text));
}

static bergy_status check_positive(const bergy_argument *argument, const char *name,
                                   bergy_error *err)
{
    if (argument->given && argument->integer < 1)
        return bergy_fail(err, BERGY_INVALID, "\"%s\" must be at least 1, not %" PRId64, name,
                          argument->integer);
    return BERGY_OK;
}

static bergy_status refuse(const bergy_argument *argument, const char *name, bergy_error *err)
{
    if (argument->given)
        return bergy_fail(err, BERGY_UNSUPPORTED, "the argument \"%s\" is not supported", name);
    return BERGY_OK;
}

/* Trino's durations, such as '7d' or '1.5 h', counted back from now. */
static bergy_status read_threshold(int64_t *out_ms, const char *text, bergy_error *err)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = {{"ns", 1e-6}, {"us", 1e-3}, {"ms", 1},    {"s", 1e3},
                 {"m", 6e4},   {"h", 3.6e6}, {"d", 8.64e7}};
    char *end;
    int64_t now_ms = bergy_clock_now_ms();
    double number = strtod(text, &end);
    while (*end == ' ')
        end++;
    for (size_t i = 0; i < BERGY_COUNT(units) && *text >= '0' && *text <= '9'; i++) {
        if (bergy_text_equal(end, units[i].name)) {
            *out_ms = now_ms - (int64_t)fmin(number * units[i].ms, (double)(now_ms - 1));
            return BERGY_OK;
        }
    }
    return bergy_fail(err, BERGY_INVALID,
                      "\"retention_threshold\" must be a duration such as '7d', not \"%s\"", text);
}

static bergy_status expire(const bergy_invocation *call, const bergy_expiry *expiry,
                           bool is_dry_run, bergy_error *err)
{
    static const bergy_garbage_kind columns[] = {
        BERGY_GARBAGE_DATA,     BERGY_GARBAGE_POSITION_DELETES, BERGY_GARBAGE_EQUALITY_DELETES,
        BERGY_GARBAGE_MANIFEST, BERGY_GARBAGE_MANIFEST_LIST,    BERGY_GARBAGE_STATISTICS};
    bergy_statement *statement = call->statement;
    bergy_collect_options options;
    bergy_collection result;
    BERGY_TRY(start(&options, call, is_dry_run, err));
    options.takes_dropped = true;
    BERGY_TRY(bergy_collect_expired(&result, statement->txn, statement->arena,
                                    call->arguments[TABLE].table, expiry, options, err));
    bergy_cell *row = bergy_invocation_add_row(call);
    for (size_t i = 0; i < BERGY_COUNT(columns); i++)
        row[i] = bergy_cell_integer(result.deleted_by_kind[columns[i]]);
    report(call,
           bergy_text_format(statement->arena, "%zu snapshots expired, ", result.expired_snapshots),
           &result, is_dry_run);
    return BERGY_OK;
}

static bergy_status expire_as_spark(const bergy_invocation *call, bergy_error *err)
{
    const bergy_argument *arguments = call->arguments;
    bergy_expiry expiry = {arguments[OLDER_THAN].given, arguments[OLDER_THAN].integer,
                           arguments[RETAIN_LAST].integer, arguments[SNAPSHOT_IDS].json};
    BERGY_TRY(check_positive(&arguments[RETAIN_LAST], "retain_last", err));
    BERGY_TRY(check_positive(&arguments[EXPIRY_CONCURRENCY], "max_concurrent_deletes", err));
    /* A stream reads its offset with the table's specs, even once the table has expired it. */
    if (arguments[CLEAN_EXPIRED_METADATA].integer)
        BERGY_TRY(refuse(&arguments[CLEAN_EXPIRED_METADATA], "clean_expired_metadata", err));
    return expire(call, &expiry, arguments[EXPIRY_DRY_RUN].integer, err);
}

static bergy_status expire_as_trino(const bergy_invocation *call, bergy_error *err)
{
    const bergy_argument *arguments = call->arguments;
    bergy_expiry expiry = {true, .retain_last = arguments[TRINO_RETAIN_LAST].integer};
    BERGY_TRY(check_positive(&arguments[TRINO_RETAIN_LAST], "retain_last", err));
    BERGY_TRY(read_threshold(&expiry.older_than_ms, arguments[THRESHOLD].text, err));
    return expire(call, &expiry, arguments[TRINO_RETAIN_LAST + 1].integer, err);
}

/* `older_than_ms` is NULL for the default. */
static bergy_status set_cutoff(bergy_collect_options *options, const bergy_metadata *table,
                               const int64_t *older_than_ms, bergy_error *err)
{
    int64_t grace_ms;
    int64_t now_ms = bergy_clock_now_ms();
    BERGY_TRY(bergy_collect_grace(&grace_ms, table->properties, err));
    if (older_than_ms && *older_than_ms > now_ms - grace_ms)
        return bergy_fail(err, BERGY_INVALID,
                          "the cut-off is inside the grace period of %" PRId64
                          " ms, so a running write could lose its files; see the table's "
                          "property \"" BERGY_GC_GRACE_MS "\"",
                          grace_ms);
    int64_t cutoff_ms = older_than_ms ? *older_than_ms : now_ms - ORPHAN_AGE_MS_DEFAULT;
    options->older_than_ms = cutoff_ms < 1 ? 1 : cutoff_ms;
    return BERGY_OK;
}

static bergy_status remove_orphans(const bergy_invocation *call, bergy_collect_options options,
                                   const int64_t *older_than_ms, bergy_error *err)
{
    bergy_statement *statement = call->statement;
    const bergy_argument *table = &call->arguments[TABLE];
    const bergy_object *object;
    bergy_collection result;
    BERGY_TRY(set_cutoff(&options, table->metadata, older_than_ms, err));
    BERGY_TRY(bergy_txn_resolve(&object, statement->txn, table->table, BERGY_OBJECT_TABLE, err));
    options.ids = &object->id;
    options.id_count = 1;
    options.takes_orphans = true;
    options.is_orphan_removal = true;
    BERGY_TRY(bergy_collect(&result, statement->catalog, statement->arena, options, err));
    for (size_t i = 0; i < result.locations.count; i++)
        *bergy_invocation_add_row(call) = bergy_cell_text(result.locations.items[i]);
    report(call, "", &result, options.is_dry_run);
    return BERGY_OK;
}

static bergy_status check_inside(bergy_arena *arena, const char *location,
                                 const bergy_metadata *table, bergy_error *err)
{
    const char *inner;
    const char *outer;
    BERGY_TRY(bergy_location_resolve(&inner, arena, location, err));
    BERGY_TRY(bergy_location_resolve(&outer, arena, table->location, err));
    if (!bergy_text_starts_with(bergy_location_join(arena, inner, ""),
                                bergy_location_join(arena, outer, "")))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is not in the table's location \"%s\"",
                          location, table->location);
    return BERGY_OK;
}

static bergy_status remove_orphans_as_spark(const bergy_invocation *call, bergy_error *err)
{
    const bergy_argument *arguments = call->arguments;
    const char *mode = arguments[PREFIX_MISMATCH_MODE].text;
    bergy_collect_options options;
    BERGY_TRY(start(&options, call, arguments[ORPHANS_DRY_RUN].integer, err));
    BERGY_TRY(check_positive(&arguments[ORPHANS_CONCURRENCY], "max_concurrent_deletes", err));
    BERGY_TRY(refuse(&arguments[FILE_LIST_VIEW], "file_list_view", err));
    BERGY_TRY(refuse(&arguments[EQUAL_SCHEMES], "equal_schemes", err));
    BERGY_TRY(refuse(&arguments[EQUAL_AUTHORITIES], "equal_authorities", err));
    options.ignores_mismatch = mode && bergy_text_equal_folded(mode, "IGNORE");
    if (mode && !options.ignores_mismatch && !bergy_text_equal_folded(mode, "ERROR"))
        return bergy_fail(err, BERGY_INVALID,
                          "\"prefix_mismatch_mode\" must be 'ERROR' or 'IGNORE', not \"%s\"", mode);
    options.under = arguments[LOCATION].text;
    if (options.under)
        BERGY_TRY(
            check_inside(call->statement->arena, options.under, arguments[TABLE].metadata, err));
    const bergy_argument *cutoff = &arguments[OLDER_THAN];
    return remove_orphans(call, options, cutoff->given ? &cutoff->integer : NULL, err);
}

static bergy_status remove_orphans_as_trino(const bergy_invocation *call, bergy_error *err)
{
    bergy_collect_options options;
    int64_t older_than_ms;
    BERGY_TRY(start(&options, call, call->arguments[THRESHOLD + 1].integer, err));
    BERGY_TRY(read_threshold(&older_than_ms, call->arguments[THRESHOLD].text, err));
    return remove_orphans(call, options, &older_than_ms, err);
}

#define EXPIRY_COLUMNS                                                \
    {                                                                 \
        {"deleted_data_files_count", BERGY_TYPE_LONG},                \
            {"deleted_position_delete_files_count", BERGY_TYPE_LONG}, \
            {"deleted_equality_delete_files_count", BERGY_TYPE_LONG}, \
            {"deleted_manifest_files_count", BERGY_TYPE_LONG},        \
            {"deleted_manifest_lists_count", BERGY_TYPE_LONG},        \
            {"deleted_statistics_files_count", BERGY_TYPE_LONG},      \
    }

static const bergy_procedure trino_expiry = {
    .name = "expire_snapshots",
    .run = expire_as_trino,
    .needs = BERGY_MAY_MAINTAIN,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"retention_threshold", BERGY_PARAMETER_STRING, true},
                   {"retain_last", BERGY_PARAMETER_INTEGER},
                   {"dry_run", BERGY_PARAMETER_BOOLEAN}},
    .columns = EXPIRY_COLUMNS,
};

const bergy_procedure bergy_procedure_expire_snapshots = {
    .name = "expire_snapshots",
    .run = expire_as_spark,
    .needs = BERGY_MAY_MAINTAIN,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"older_than", BERGY_PARAMETER_TIMESTAMP},
                   {"retain_last", BERGY_PARAMETER_INTEGER},
                   {"max_concurrent_deletes", BERGY_PARAMETER_INTEGER},
                   {"stream_results", BERGY_PARAMETER_BOOLEAN},
                   {"snapshot_ids", BERGY_PARAMETER_INTEGERS},
                   {"clean_expired_metadata", BERGY_PARAMETER_BOOLEAN},
                   {"dry_run", BERGY_PARAMETER_BOOLEAN}},
    .columns = EXPIRY_COLUMNS,
    .trino_form = &trino_expiry,
};

static const bergy_procedure trino_orphans = {
    .name = "remove_orphan_files",
    .run = remove_orphans_as_trino,
    .needs = BERGY_MAY_MAINTAIN,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"retention_threshold", BERGY_PARAMETER_STRING, true},
                   {"dry_run", BERGY_PARAMETER_BOOLEAN}},
    .columns = {{"orphan_file_location", BERGY_TYPE_STRING}},
};

const bergy_procedure bergy_procedure_remove_orphan_files = {
    .name = "remove_orphan_files",
    .run = remove_orphans_as_spark,
    .needs = BERGY_MAY_MAINTAIN,
    .parameters = {{"table", BERGY_PARAMETER_TABLE, true},
                   {"older_than", BERGY_PARAMETER_TIMESTAMP},
                   {"location", BERGY_PARAMETER_STRING},
                   {"dry_run", BERGY_PARAMETER_BOOLEAN},
                   {"max_concurrent_deletes", BERGY_PARAMETER_INTEGER},
                   {"file_list_view", BERGY_PARAMETER_STRING},
                   {"equal_schemes", BERGY_PARAMETER_MAP},
                   {"equal_authorities", BERGY_PARAMETER_MAP},
                   {"prefix_mismatch_mode", BERGY_PARAMETER_STRING},
                   {"prefix_listing", BERGY_PARAMETER_BOOLEAN},
                   {"stream_results", BERGY_PARAMETER_BOOLEAN}},
    .columns = {{"orphan_file_location", BERGY_TYPE_STRING}},
    .trino_form = &trino_orphans,
};
