#include "catalog/api/scan.h"

enum {
    SNAPSHOT_ID,
    REF,
    AS_OF,
    OPTION_COUNT
};

static const char *const OPTIONS[OPTION_COUNT] = {"snapshot-id", "ref", "as-of-timestamp-ms"};

static bergy_status choose_ref(bergy_scan *scan, const char *name, bergy_error *err)
{
    const bergy_metadata *metadata = scan->table->metadata;
    if (bergy_text_equal(name, BERGY_MAIN_BRANCH))
        return BERGY_OK;
    const bergy_snapshot_ref *ref;
    BERGY_TRY(bergy_metadata_find_ref(&ref, metadata, name, err));
    BERGY_TRY(bergy_metadata_find_snapshot(&scan->snapshot, metadata, ref->snapshot_id, err));
    if (!ref->is_branch)
        scan->schema = bergy_metadata_snapshot_schema(metadata, scan->snapshot);
    return BERGY_OK;
}

static bergy_status choose_snapshot(bergy_scan *scan, const char *const *options, bergy_error *err)
{
    const bergy_metadata *metadata = scan->table->metadata;
    const char *values[OPTION_COUNT];
    BERGY_TRY(bergy_options_read(values, OPTIONS, OPTION_COUNT, options, err));
    if (!!values[SNAPSHOT_ID] + !!values[REF] + !!values[AS_OF] > 1)
        return bergy_fail(err, BERGY_INVALID, "give only one of the options %s, %s and %s",
                          OPTIONS[SNAPSHOT_ID], OPTIONS[REF], OPTIONS[AS_OF]);
    scan->snapshot = metadata->current_snapshot;
    scan->schema = metadata->schema;
    if (values[REF])
        return choose_ref(scan, values[REF], err);

    int option = values[AS_OF] ? AS_OF : SNAPSHOT_ID;
    int64_t number;
    if (!values[option])
        return BERGY_OK;
    if (!bergy_text_to_int64(&number, values[option]))
        return bergy_fail(err, BERGY_INVALID, "option \"%s\" must be an integer, not \"%s\"",
                          OPTIONS[option], values[option]);
    BERGY_TRY(option == AS_OF
                  ? bergy_metadata_find_as_of(&scan->snapshot, metadata, number, err)
                  : bergy_metadata_find_snapshot(&scan->snapshot, metadata, number, err));
    scan->schema = bergy_metadata_snapshot_schema(metadata, scan->snapshot);
    return BERGY_OK;
}

static bergy_status set_up(bergy_scan *scan, bergy_filter *filter, const char *const *options,
                           bergy_error *err)
{
    bergy_arena *arena = &scan->handle.arena;
    BERGY_TRY(choose_snapshot(scan, options, err));
    scan->schema_json = bergy_json_text(arena, bergy_schema_to_json(arena, scan->schema));
    scan->filter = bergy_expression_constant(true);
    if (!filter)
        return BERGY_OK;
    bergy_handle_keep(arena, filter);
    return bergy_expression_bind(&scan->filter, arena, filter->unbound, scan->schema, err);
}

static void release_arena(void *arena)
{
    bergy_arena_release(arena);
}

bergy_status bergy_scan_new(bergy_scan **out, bergy_table *table, bergy_filter *filter,
                            const char *const *options, bergy_error *err)
{
    BERGY_REQUIRE(out);
    *out = NULL;
    BERGY_REQUIRE(table);
    bergy_scan *scan = bergy_handle_new(sizeof *scan);
    scan->table = table;
    bergy_handle_keep(&scan->handle.arena, table);
    bergy_arena_init(&scan->file_arena);
    bergy_arena_defer(&scan->handle.arena, release_arena, &scan->file_arena);
    bergy_status status = set_up(scan, filter, options, err);
    if (status == BERGY_OK)
        *out = scan;
    else
        bergy_scan_free(scan);
    return status;
}

void bergy_scan_free(bergy_scan *scan)
{
    bergy_handle_release(scan);
}

const char *bergy_scan_schema_json(const bergy_scan *scan)
{
    return scan->schema_json;
}

static bergy_status next_task(const bergy_task **out, bergy_scan *scan, bergy_error *err)
{
    bergy_plan_options options = {.filter = scan->filter, .parts = BERGY_READ_SPLIT_OFFSETS};
    if (!scan->planner)
        BERGY_TRY(bergy_planner_open(&scan->planner, &scan->handle.arena, scan->table->io,
                                     scan->table->metadata, scan->snapshot, &options, err));
    return bergy_planner_next(out, scan->planner, err);
}

bergy_status bergy_scan_next(const bergy_file **out, bergy_scan *scan, bergy_error *err)
{
    BERGY_REQUIRE(out);
    *out = NULL;
    BERGY_REQUIRE(scan);
    bergy_arena_release(&scan->file_arena);
    const bergy_task *task = NULL;
    if (scan->failure.code == BERGY_OK)
        scan->failure.code = next_task(&task, scan, &scan->failure);
    if (scan->failure.code != BERGY_OK) {
        *err = scan->failure;
        return err->code;
    }
    if (task)
        *out = bergy_file_of_task(&scan->file_arena, scan->table->metadata, task);
    return BERGY_OK;
}
