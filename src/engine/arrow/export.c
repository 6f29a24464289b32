#include "engine/arrow/export.h"

#include "engine/native.h"

struct bergy_arrow_export {
    bergy_rows *rows; /* Of a query. */
    duckdb_arrow_options options;
    duckdb_logical_type *types;
    const char **names;
    size_t column_count;
};

static void close_export(void *resource)
{
    bergy_arrow_export *export = resource;
    for (size_t i = 0; i < export->column_count; i++)
        duckdb_destroy_logical_type(&export->types[i]);
    duckdb_destroy_arrow_options(&export->options);
}

static void free_rows(void *rows)
{
    bergy_rows_free(rows);
}

bergy_status bergy_arrow_export_open(bergy_arrow_export **out, bergy_engine *engine,
                                     bergy_rows *rows, bergy_error *err)
{
    *out = NULL;
    bergy_arena *arena = bergy_rows_arena(rows);
    bergy_columns columns = bergy_rows_columns(rows);
    const bergy_values *values = bergy_rows_values(rows);
    if (values) {
        BERGY_TRY(bergy_engine_query(&rows, engine, bergy_values_sql(values), err));
        bergy_arena_defer(arena, free_rows, rows);
    }
    duckdb_result *result = bergy_rows_result(rows);
    bergy_arrow_export *export = BERGY_NEW(arena, bergy_arrow_export);
    *export = (bergy_arrow_export){
        .rows = rows,
        .options = duckdb_result_get_arrow_options(result),
        .types = BERGY_NEW_ARRAY(arena, duckdb_logical_type, columns.count),
        .names = BERGY_NEW_ARRAY(arena, const char *, columns.count),
        .column_count = columns.count,
    };
    for (size_t i = 0; i < columns.count; i++) {
        export->types[i] = duckdb_column_logical_type(result, i);
        export->names[i] = columns.items[i].name;
    }
    bergy_arena_defer(arena, close_export, export);

    struct ArrowSchema schema;
    BERGY_TRY(bergy_arrow_export_schema(&schema, export, err));
    schema.release(&schema);
    *out = export;
    return BERGY_OK;
}

bergy_status bergy_arrow_export_schema(struct ArrowSchema *out, bergy_arrow_export *export,
                                       bergy_error *err)
{
    *out = (struct ArrowSchema){0};
    return bergy_native_check(duckdb_to_arrow_schema(export->options, export->types, export->names,
                                                     export->column_count, out),
                              "cannot give the columns as Arrow", err);
}

bergy_status bergy_arrow_export_next(struct ArrowArray *out, bergy_arrow_export *export,
                                     bergy_error *err)
{
    *out = (struct ArrowArray){0};
    duckdb_data_chunk chunk;
    BERGY_TRY(bergy_rows_next_chunk(&chunk, export->rows, err));
    if (!chunk)
        return BERGY_OK;
    return bergy_native_check(duckdb_data_chunk_to_arrow(export->options, chunk, out),
                              "cannot give the rows as Arrow", err);
}

static void release_empty_schema(struct ArrowSchema *schema)
{
    schema->release = NULL;
}

struct ArrowSchema bergy_arrow_empty_schema(void)
{
    return (struct ArrowSchema){.format = "+s", .name = "", .release = release_empty_schema};
}
