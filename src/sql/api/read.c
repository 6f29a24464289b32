/* A scan's rows. Each stream has an engine of its own, so that any number can be read at once. */
#include "bergy/sql.h"
#include "catalog/api/scan.h"
#include "engine/predicate.h"
#include "engine/quote.h"
#include "engine/scan.h"
#include "sql/api/stream.h"

typedef struct reading {
    bergy_handle handle;
    bergy_engine *engine;
    bergy_arrow_export *export;
} reading;

static bergy_status read_schema(struct ArrowSchema *out, void *context, bergy_error *err)
{
    const reading *self = context;
    return bergy_arrow_export_schema(out, self->export, err);
}

static bergy_status read_next(struct ArrowArray *out, void *context, bergy_error *err)
{
    const reading *self = context;
    return bergy_arrow_export_next(out, self->export, err);
}

static const bergy_stream_source SOURCE = {read_schema, read_next};

/* What a stream reads. */
typedef struct selection {
    bergy_buffer list;
    bergy_expression_ids column_ids;
    unsigned metadata_columns;
} selection;

static void add_field(selection *out, const bergy_type *root, const bergy_field *field)
{
    bergy_arena *arena = out->list.arena;
    const char *name = bergy_type_sql_field_name(arena, root, (size_t)(field - root->fields));
    bergy_quote(&out->list, "%s%I AS %I", out->list.size ? ", " : "", name, field->name);
    BERGY_PUSH(arena, &out->column_ids, field->id);
}

static bergy_status add_columns(selection *out, const bergy_schema *schema,
                                const char *const *columns, bergy_error *err)
{
    const bergy_type *root = schema->root;
    for (size_t i = 0; !columns && i < root->field_count; i++)
        add_field(out, root, &root->fields[i]);
    for (; columns && *columns; columns++) {
        unsigned flag = bergy_scan_column_named(*columns);
        if (flag && !bergy_type_field_named(root, *columns)) {
            out->metadata_columns |= flag;
            bergy_quote(&out->list, "%s%I", out->list.size ? ", " : "",
                        bergy_scan_column_name(flag));
            continue;
        }
        const bergy_field *field;
        BERGY_TRY(bergy_schema_resolve(&field, schema, columns, 1, err));
        add_field(out, root, field);
    }
    if (out->list.size == 0)
        return bergy_fail(err, BERGY_INVALID, "there are no columns to read");
    return BERGY_OK;
}

static void add_filtered_columns(selection *out, const bergy_scan *scan)
{
    bergy_arena *arena = out->list.arena;
    bergy_expression_ids named = bergy_expression_field_ids(arena, scan->filter);
    for (size_t i = 0; i < named.count; i++) {
        bergy_field_path path = bergy_schema_path(arena, scan->schema, named.items[i]);
        BERGY_PUSH(arena, &out->column_ids, path.items[0]->id);
    }
}

static bergy_status select_rows(const char **out, reading *self, const bergy_scan *scan,
                                const char *const *columns, bergy_error *err)
{
    static const int32_t no_ids[1]; /* NULL would ask for every column. */
    bergy_arena *arena = &self->handle.arena;
    const bergy_table *table = scan->table;
    selection selected = {.list.arena = arena};
    BERGY_TRY(add_columns(&selected, scan->schema, columns, err));
    add_filtered_columns(&selected, scan);
    bergy_plan *plan = BERGY_NEW(arena, bergy_plan);
    BERGY_TRY(bergy_plan_scan(plan, arena, table->io, table->metadata, scan->snapshot,
                              &(bergy_plan_options){.filter = scan->filter}, err));
    bergy_scan_options options = {
        .metadata = table->metadata,
        .column_ids = selected.column_ids.count > 0 ? selected.column_ids.items : no_ids,
        .column_id_count = selected.column_ids.count,
        .metadata_columns = selected.metadata_columns,
    };
    const char *relation;
    BERGY_TRY(bergy_engine_scan(&relation, arena, self->engine, table->io, scan->schema, plan,
                                &options, err));
    *out =
        bergy_quote_text(arena, "SELECT %s FROM (%s) WHERE %s", bergy_buffer_text(&selected.list),
                         relation, bergy_predicate_sql(arena, scan->filter, scan->schema));
    return BERGY_OK;
}

static void free_engine(void *engine)
{
    bergy_engine_free(engine);
}

static void free_rows(void *rows)
{
    bergy_rows_free(rows);
}

static bergy_status start(reading *self, bergy_scan *scan, const char *const *columns,
                          bergy_error *err)
{
    bergy_arena *arena = &self->handle.arena;
    bergy_handle_keep(arena, scan);
    self->engine = bergy_engine_new(NULL);
    bergy_arena_defer(arena, free_engine, self->engine);
    const char *sql;
    bergy_rows *rows;
    BERGY_TRY(select_rows(&sql, self, scan, columns, err));
    BERGY_TRY(bergy_engine_query(&rows, self->engine, sql, err));
    bergy_arena_defer(arena, free_rows, rows);
    return bergy_arrow_export_open(&self->export, self->engine, rows, err);
}

bergy_status bergy_scan_read(struct ArrowArrayStream *out, bergy_scan *scan,
                             const char *const *columns, const char *const *options,
                             bergy_error *err)
{
    BERGY_REQUIRE(out);
    *out = (struct ArrowArrayStream){0};
    BERGY_REQUIRE(scan);
    BERGY_TRY(bergy_options_read(NULL, NULL, 0, options, err));
    reading *self = bergy_handle_new(sizeof *self);
    bergy_status status = start(self, scan, columns, err);
    if (status == BERGY_OK)
        *out = bergy_stream_new(&SOURCE, self);
    else
        bergy_handle_release(self);
    return status;
}
