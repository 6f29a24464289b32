/* bergy scan and bergy plan: a table by its path, with no catalog. */
#include <string.h>

#include "catalog/config.h"
#include "cli/lake.h"
#include "cli/output.h"
#include "sql/metadata/tables.h"
#include "sql/plain_filter.h"
#include "sql/where.h"
#include "storage/location.h"
#include "table/plan.h"
#include "table/standalone.h"

/** What the command line asks to read. */
typedef struct target {
    bergy_io *io;
    const bergy_metadata *metadata;
    const bergy_snapshot *snapshot;
    const bergy_schema *schema;
    bergy_engine *engine;    /* DuckDB starts only when it is used. */
    const bergy_span *where; /* Or NULL. */
} target;

static void free_engine(void *engine)
{
    bergy_engine_free(engine);
}

static bergy_status parse_where(const bergy_span **out, bergy_call *call, bergy_error *err)
{
    const char *text = bergy_call_value(call, "where");
    if (!text)
        return BERGY_OK;
    bergy_parser *parser = BERGY_NEW(call->arena, bergy_parser);
    BERGY_TRY(bergy_parser_open_text(parser, call->arena, text, err));
    bergy_span span = bergy_parser_rest(parser);
    *out = bergy_arena_copy(call->arena, &span, sizeof span);
    return BERGY_OK;
}

/* The lake lends a remote table its storage settings, and nothing else. */
static bergy_status open_storage(bergy_io **out, const bergy_call *call, bergy_error *err)
{
    const char *path = call->operands.items[0];
    bergy_config config = {0};
    if (bergy_location_scheme(path) != BERGY_SCHEME_OTHER) {
        const char *lake;
        BERGY_TRY(bergy_location_resolve(&lake, call->arena, bergy_call_lake(call), err));
        BERGY_TRY(bergy_location_to_path(&lake, lake, err));
        BERGY_TRY(bergy_config_read(&config, call->arena, lake, err));
    }
    *out = bergy_standalone_io(call->arena, path, config.storage);
    return BERGY_OK;
}

static bergy_status open_target(target *out, bergy_call *call, bergy_error *err)
{
    const char *snapshot = bergy_call_value(call, "snapshot");
    int64_t id = 0;
    if (snapshot && !bergy_text_to_int64(&id, snapshot))
        return bergy_call_fail(call, err, "option --snapshot needs an id, not \"%s\"", snapshot);

    *out = (target){.engine = bergy_engine_new(NULL)};
    bergy_arena_defer(call->arena, free_engine, out->engine);
    BERGY_TRY(open_storage(&out->io, call, err));
    BERGY_TRY(parse_where(&out->where, call, err));
    BERGY_TRY(
        bergy_standalone_open(&out->metadata, call->arena, out->io, call->operands.items[0], err));
    if (bergy_call_has(call, "moved"))
        BERGY_TRY(bergy_standalone_moved(&out->io, call->arena, out->io, out->metadata, err));
    out->snapshot = out->metadata->current_snapshot;
    out->schema = out->metadata->schema;
    if (snapshot) {
        BERGY_TRY(bergy_metadata_find_snapshot(&out->snapshot, out->metadata, id, err));
        out->schema = bergy_metadata_snapshot_schema(out->metadata, out->snapshot);
    }
    return BERGY_OK;
}

static bergy_status suggest_moved(bergy_status status, const bergy_call *call, bergy_error *err)
{
    bool is_elsewhere = status == BERGY_NOT_FOUND ||
                        (status == BERGY_UNSUPPORTED && strstr(err->message, "storage scheme"));
    if (is_elsewhere && !bergy_call_has(call, "moved"))
        return bergy_fail(err, status, "%s; if the table was copied, add --moved", err->message);
    return status;
}

static bergy_status print_rows(const bergy_call *call, bergy_rows *rows, bergy_error *err)
{
    bergy_status status = bergy_output_rows(NULL, call, rows, err);
    bergy_rows_free(rows);
    return status;
}

static bergy_status run_scan(bergy_call *call, bergy_error *err)
{
    target table;
    bergy_rows *rows;
    BERGY_TRY(open_target(&table, call, err));
    bergy_status status =
        bergy_where_select(&rows, call->arena, table.engine, table.io, table.metadata,
                           table.snapshot, table.schema, table.where, err);
    if (status != BERGY_OK)
        return suggest_moved(status, call, err);
    for (size_t i = 0; i < table.schema->root->field_count; i++)
        bergy_rows_rename(rows, i, table.schema->root->fields[i].name);
    return print_rows(call, rows, err);
}

/* As a folder would spell it: "day=2026-01-02/kind=a". */
static bergy_cell partition_cell(bergy_arena *arena, const bergy_task *task)
{
    bergy_buffer text = {.arena = arena};
    for (size_t i = 0; i < task->file.partition_count; i++) {
        const bergy_partition_field *field = &task->spec->fields[i];
        bergy_buffer_printf(&text, "%s%s=", i ? "/" : "", field->name);
        bergy_transform_print_value(&text, field->transform, task->partition_type->fields[i].type,
                                    &task->file.partition[i]);
    }
    return bergy_cell_bytes(bergy_buffer_bytes(&text));
}

static bergy_values *list_files(bergy_arena *arena, const bergy_plan *plan)
{
    const bergy_field columns[] = {
        BERGY_COLUMN("file_path", STRING),  BERGY_COLUMN("file_format", STRING),
        BERGY_COLUMN("spec_id", INT),       BERGY_COLUMN("partition", STRING),
        BERGY_COLUMN("record_count", LONG), BERGY_COLUMN("file_size_in_bytes", LONG),
        BERGY_COLUMN("delete_files", LONG),
    };
    bergy_values *values = bergy_values_new(arena, columns, BERGY_COUNT(columns));
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const bergy_task *task = &plan->tasks.items[i];
        const bergy_cell cells[] = {
            bergy_cell_text(task->file.path),
            bergy_cell_text(bergy_file_format_name(task->file.format)),
            bergy_cell_integer(task->file.spec_id),
            partition_cell(arena, task),
            bergy_cell_integer(task->file.record_count),
            bergy_cell_integer(task->file.size_bytes),
            bergy_cell_integer((int64_t)task->delete_count),
        };
        bergy_values_add(values, cells);
    }
    return values;
}

static bergy_values *summarise(bergy_arena *arena, const bergy_plan *plan)
{
    const bergy_field columns[] = {
        BERGY_COLUMN("data_files", LONG),     BERGY_COLUMN("delete_files", LONG),
        BERGY_COLUMN("record_count", LONG),   BERGY_COLUMN("size_in_bytes", LONG),
        BERGY_COLUMN("manifests_read", LONG), BERGY_COLUMN("manifests_skipped", LONG),
    };
    const bergy_cell cells[] = {
        bergy_cell_integer((int64_t)plan->data_files),
        bergy_cell_integer((int64_t)plan->delete_files),
        bergy_cell_integer(plan->record_count),
        bergy_cell_integer(plan->size_bytes),
        bergy_cell_integer((int64_t)plan->manifests_read),
        bergy_cell_integer((int64_t)plan->manifests_skipped),
    };
    bergy_values *values = bergy_values_new(arena, columns, BERGY_COUNT(columns));
    bergy_values_add(values, cells);
    return values;
}

/* Starting DuckDB takes longer than planning most tables. */
static bergy_status read_filter(const bergy_expression **out, bergy_arena *arena,
                                const target *table, bergy_error *err)
{
    bergy_where where = {bergy_plain_filter(*table->where, table->schema)};
    if (!where.filter)
        BERGY_TRY(bergy_where_read(&where, arena, table->engine, table->schema, NULL, *table->where,
                                   err));
    *out = where.filter;
    return BERGY_OK;
}

static bergy_status run_plan(bergy_call *call, bergy_error *err)
{
    target table;
    bergy_plan_options options = {0};
    BERGY_TRY(open_target(&table, call, err));
    if (table.where)
        BERGY_TRY(read_filter(&options.filter, call->arena, &table, err));
    bergy_plan plan;
    bool is_summary = bergy_call_has(call, "summary");
    bergy_status status = is_summary ? bergy_plan_stream(&plan, table.io, table.metadata,
                                                         table.snapshot, &options, NULL, NULL, err)
                                     : bergy_plan_scan(&plan, call->arena, table.io, table.metadata,
                                                       table.snapshot, &options, err);
    if (status != BERGY_OK)
        return suggest_moved(status, call, err);
    bergy_values *values =
        is_summary ? summarise(call->arena, &plan) : list_files(call->arena, &plan);
    return print_rows(call, bergy_rows_from_values(values), err);
}

/* `scan` takes all but the first. */
static const bergy_option options[] = {
    {"summary", NULL, "print one row of totals"},
    {"where", "EXPR", "only the rows for which this SQL expression is true"},
    {"snapshot", "ID", "read that snapshot, with the schema that it was written with"},
    {"moved", NULL, "the table was copied: find its files in the folder above metadata/"},
    {NULL},
};

const bergy_command bergy_command_scan = {
    .name = "scan",
    .operands = "PATH",
    .summary = "print the rows of a table, given its metadata file or folder",
    .min_operands = 1,
    .max_operands = 1,
    .options = &options[1],
    .run = run_scan,
};

const bergy_command bergy_command_plan = {
    .name = "plan",
    .operands = "PATH",
    .summary = "print the data files that such a scan would read",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run_plan,
};
